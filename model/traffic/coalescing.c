#include "model/traffic/coalescing.h"

enum { WORD_BYTES = 4, BANKS = 32, SECTORS_PER_LINE = WG_LINE_BYTES / WG_SECTOR_BYTES };

uint32_t wg_words_sectors(uint32_t words)
{
    /* The top bit of each byte tells whether the byte is not 0; the product gathers the four. */
    uint32_t tops = (((words & 0x7f7f7f7f) + 0x7f7f7f7f) | words) & 0x80808080;
    return tops * 0x00204081 >> 28;
}

uint32_t wg_words_whole_sectors(uint32_t words)
{
    return ~wg_words_sectors(~words) & ((1U << SECTORS_PER_LINE) - 1);
}

static uint32_t words_of(uint64_t address, uint32_t width_bytes)
{
    uint32_t count =
        width_bytes < WG_LINE_BYTES ? (width_bytes + WORD_BYTES - 1) / WORD_BYTES : BANKS;
    return (uint32_t)(((1ULL << count) - 1) << address % WG_LINE_BYTES / WORD_BYTES);
}

/* Lines must come in rising order. */
static void add_use(struct wg_coalescing *coalescing, uint64_t line, uint32_t words)
{
    if (coalescing->line_count == 0 || coalescing->lines[coalescing->line_count - 1].line != line)
        coalescing->lines[coalescing->line_count++] = (struct wg_line_use){line, 0};
    coalescing->lines[coalescing->line_count - 1].words |= words;
}

static uint32_t sort_active(const uint64_t addresses[WG_LANES], uint32_t mask,
                            uint64_t sorted[WG_LANES])
{
    uint32_t count = 0;
    for (; mask; mask &= mask - 1) {
        uint64_t address = addresses[__builtin_ctz(mask)];
        uint32_t at = count++;
        for (; at > 0 && sorted[at - 1] > address; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = address;
    }
    return count;
}

/* A bank gives one word per pass, so each further line that needs the bank costs another. */
static uint32_t count_wavefronts(const struct wg_coalescing *coalescing)
{
    if (coalescing->line_count < 2)
        return coalescing->line_count;
    uint8_t depth[BANKS] = {0};
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < coalescing->line_count; i++) {
        for (uint32_t words = coalescing->lines[i].words; words; words &= words - 1) {
            uint32_t reached = ++depth[__builtin_ctz(words)];
            deepest = reached > deepest ? reached : deepest;
        }
    }
    return deepest;
}

/* Wide accesses pass half or a quarter of a warp at a time, and conflict only within that. */
static uint32_t count_wide_wavefronts(const uint64_t addresses[WG_LANES], uint32_t mask,
                                      uint32_t width_bytes)
{
    uint32_t group = WG_LINE_BYTES / width_bytes, wavefronts = 0;
    for (uint32_t first = 0; first < WG_LANES; first += group) {
        uint64_t sorted[WG_LANES];
        uint8_t depth[BANKS] = {0}, deepest = 0;
        uint32_t count = sort_active(addresses, mask & ((1U << group) - 1) << first, sorted);
        for (uint32_t i = 0; i < count; i++) {
            uint8_t *own = &depth[sorted[i] % WG_LINE_BYTES / width_bytes];
            *own += i == 0 || sorted[i] != sorted[i - 1];
            deepest = *own > deepest ? *own : deepest;
        }
        wavefronts += deepest;
    }
    return wavefronts;
}

void wg_coalesce_lanes(const uint64_t addresses[WG_LANES], uint32_t mask, uint32_t width_bytes,
                       struct wg_coalescing *coalescing)
{
    uint64_t sorted[WG_LANES];
    uint32_t count = sort_active(addresses, mask, sorted);
    uint32_t distinct = 0, repeats = 0;
    coalescing->line_count = coalescing->sectors = coalescing->most_lanes_on_one_address = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || sorted[i] != sorted[i - 1]) {
            add_use(coalescing, sorted[i] / WG_LINE_BYTES, words_of(sorted[i], width_bytes));
            distinct++;
            repeats = 0;
        }
        if (++repeats > coalescing->most_lanes_on_one_address)
            coalescing->most_lanes_on_one_address = repeats;
    }
    for (uint32_t i = 0; i < coalescing->line_count; i++)
        coalescing->sectors += __builtin_popcount(wg_words_sectors(coalescing->lines[i].words));
    coalescing->ideal_sectors = (distinct * width_bytes + WG_SECTOR_BYTES - 1) / WG_SECTOR_BYTES;
    coalescing->wavefronts = count_wavefronts(coalescing);
    coalescing->ideal_wavefronts = (distinct * width_bytes + WG_LINE_BYTES - 1) / WG_LINE_BYTES;
    if ((width_bytes == 8 || width_bytes == 16) &&
        coalescing->wavefronts > coalescing->ideal_wavefronts && distinct > WG_LANES / 2)
        coalescing->wavefronts = count_wide_wavefronts(addresses, mask, width_bytes);
}

void wg_coalesce_request(const struct wg_trace *trace, const struct wg_request *request,
                         struct wg_coalescing *coalescing)
{
    uint64_t addresses[WG_LANES];
    for (unsigned lane = 0; lane < WG_LANES; lane++)
        addresses[lane] = wg_request_address(trace, request, lane);
    wg_coalesce_lanes(addresses, request->mask, trace->sites[request->site].width_bytes,
                      coalescing);
}
