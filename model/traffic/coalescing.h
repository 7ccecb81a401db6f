/* What one request asks of the memory system, judged by its addresses alone. */
#pragma once

#include "base/trace.h"

struct wg_line_use {
    uint64_t line;  /* Address / WG_LINE_BYTES. */
    uint32_t words; /* As in wg_line_access. */
};

struct wg_coalescing {
    struct wg_line_use lines[WG_LANES];
    uint32_t line_count;
    uint32_t sectors, ideal_sectors;
    uint32_t wavefronts, ideal_wavefronts; /* Passes over the 32 four-byte banks. */
    uint32_t most_lanes_on_one_address;
};

void wg_coalesce_lanes(const uint64_t addresses[WG_LANES], uint32_t mask, uint32_t width_bytes,
                       struct wg_coalescing *coalescing);
void wg_coalesce_request(const struct wg_trace *trace, const struct wg_request *request,
                         struct wg_coalescing *coalescing);

/* Bit i: sector i of the line has a touched word, or has only touched words. */
uint32_t wg_words_sectors(uint32_t words);
uint32_t wg_words_whole_sectors(uint32_t words);

/* Whether its sectors hold more 64-bit operands than L2 adds in one step. */
static inline bool wg_is_wide_atomic(const struct wg_coalescing *coalescing, uint32_t width_bytes)
{
    return width_bytes > 4 && coalescing->sectors < 2 * coalescing->ideal_sectors &&
           __builtin_popcount(coalescing->lines[0].words) > 2;
}
