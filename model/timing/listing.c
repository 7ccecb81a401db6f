#include "model/timing/listing.h"

#include "base/memory.h"

struct wg_listing_step *wg_listing_add(struct wg_listing *listing, enum wg_unit unit, double count,
                                       unsigned stall_cycles)
{
    struct wg_listing_step *step = WG_APPEND(listing->steps, listing->count);
    *step = (struct wg_listing_step){
        .instruction = {.unit = unit,
                        .stall_cycles = stall_cycles,
                        .result_scoreboard = WG_NO_SCOREBOARD,
                        .operand_scoreboard = WG_NO_SCOREBOARD},
        .site = WG_NO_SITE,
        .witness = WG_NO_SITE,
        .count = count,
    };
    return step;
}

struct wg_listing_step *wg_listing_at(const struct wg_listing *listing, int64_t offset)
{
    bool inside = offset >= 0 && (uint64_t)offset / WG_INSTRUCTION_BYTES < listing->decoded;
    return inside ? &listing->steps[offset / WG_INSTRUCTION_BYTES] : NULL;
}
