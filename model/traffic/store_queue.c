#include "model/traffic/store_queue.h"

enum { ROOM_SECTORS = WG_LANES, ROOM_LINES = ROOM_SECTORS / 2 };

static int sector_count(uint32_t words)
{
    return __builtin_popcount(wg_words_sectors(words));
}

void wg_store_queue_flush(struct wg_store_queue *queue)
{
    for (const struct wg_queued_store *store = queue->stores; store < queue->stores + queue->count;
         store++) {
        uint32_t words = store->use.words;
        bool is_partial = wg_words_sectors(words) != wg_words_whole_sectors(words);
        store->flow->l2_write_sectors += store->weight * sector_count(words);
        store->flow->l2_write_lines += store->weight;
        store->flow->l2_write_partial_lines += store->weight * is_partial;
    }
    queue->count = queue->sectors = 0;
}

static uint32_t place_of(const struct wg_store_queue *queue, uint64_t line)
{
    uint32_t at = 0;
    while (at < queue->count && queue->stores[at].use.line != line)
        at++;
    return at;
}

/* How many sectors the request would add. */
static uint32_t growth(const struct wg_store_queue *queue, const struct wg_coalescing *coalescing)
{
    uint32_t sectors = 0;
    for (const struct wg_line_use *use = coalescing->lines;
         use < coalescing->lines + coalescing->line_count; use++) {
        uint32_t at = place_of(queue, use->line),
                 words = at < queue->count ? queue->stores[at].use.words : 0;
        sectors += sector_count(words | use->words) - sector_count(words);
    }
    return sectors;
}

void wg_store_queue_add(struct wg_store_queue *queue, const struct wg_coalescing *coalescing,
                        struct wg_flow *flow, double weight)
{
    uint32_t added = growth(queue, coalescing);
    if (added == coalescing->sectors || queue->sectors + added > ROOM_SECTORS ||
        queue->count > ROOM_LINES) {
        wg_store_queue_flush(queue);
        added = coalescing->sectors;
    }
    queue->sectors += added;
    for (const struct wg_line_use *use = coalescing->lines;
         use < coalescing->lines + coalescing->line_count; use++) {
        uint32_t at = place_of(queue, use->line);
        if (at == queue->count)
            queue->stores[queue->count++] = (struct wg_queued_store){*use, flow, weight};
        queue->stores[at].use.words |= use->words;
    }
}

void wg_store_queue_intrude(struct wg_store_queue *queue, double chance)
{
    if (chance < 2.0 * queue->sectors / ROOM_SECTORS - 1)
        wg_store_queue_flush(queue);
}
