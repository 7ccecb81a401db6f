#include "model/traffic/recency.h"

#include <math.h>

#include "base/memory.h"

struct wg_recency wg_recency_create(size_t uses, size_t keys)
{
    size_t slots = 16;
    while (slots < keys + keys / 4 + 1)
        slots *= 2;
    return (struct wg_recency){
        .slots = wg_allocate(slots, sizeof(struct wg_recency_slot)),
        .slot_mask = slots - 1,
        .used_at = wg_allocate(uses, sizeof(uint32_t)),
        .bytes = wg_allocate(uses, sizeof(uint32_t)),
        .sums = wg_allocate(uses + 1, sizeof(uint32_t)),
        .capacity = uses,
    };
}

void wg_recency_destroy(struct wg_recency *recency)
{
    free(recency->slots);
    free(recency->used_at);
    free(recency->bytes);
    free(recency->sums);
}

uint32_t wg_recency_entry(struct wg_recency *recency, uint64_t key)
{
    size_t at = (key ^ key >> 29) * 0x9e3779b97f4a7c15ULL >> 40;
    for (;; at++) {
        struct wg_recency_slot *slot = &recency->slots[at & recency->slot_mask];
        if (!slot->entry)
            *slot = (struct wg_recency_slot){key, ++recency->entry_count};
        if (slot->key == key)
            return slot->entry - 1;
    }
}

static void add_at(struct wg_recency *recency, uint32_t time, uint32_t bytes)
{
    recency->total_bytes += bytes;
    for (; time <= recency->capacity; time += time & -time)
        recency->sums[time] += bytes;
}

double wg_recency_distance(const struct wg_recency *recency, uint32_t entry)
{
    uint32_t time = recency->used_at[entry], older_bytes = 0;
    if (time == 0)
        return -1;
    for (; time > 0; time &= time - 1)
        older_bytes += recency->sums[time];
    return recency->total_bytes - older_bytes;
}

void wg_recency_use(struct wg_recency *recency, uint32_t entry, uint32_t bytes)
{
    if (recency->used_at[entry])
        add_at(recency, recency->used_at[entry], -recency->bytes[entry]);
    recency->used_at[entry] = ++recency->now;
    recency->bytes[entry] = bytes;
    add_at(recency, recency->now, bytes);
}

double wg_survival(double distance_bytes, double capacity_bytes, double sharpness)
{
    if (distance_bytes < 0.25 * capacity_bytes)
        return 1;
    return 1 / (1 + pow(distance_bytes / capacity_bytes, sharpness));
}
