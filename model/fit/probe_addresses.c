#include "model/fit/probe_addresses.h"

#include "base/mix.h"

void wg_probe_sides(const struct wg_probe *p, struct wg_probe_side sides[2])
{
    uint64_t in = 1ULL << 40, out = p->in_place ? in : 2 * in;
    bool gathers = p->kind == WG_PROBE_GATHER, is_local = p->kind == WG_PROBE_LOCAL;
    sides[0] = (struct wg_probe_side){in + p->load_shift_bytes,
                                      {0},
                                      p->loads,
                                      p->load_stride_bytes,
                                      p->load_pitch_bytes,
                                      p->load_advance_bytes,
                                      p->load_window_bytes,
                                      gathers ? p->run_bytes : 0};
    sides[1] = (struct wg_probe_side){out + p->store_shift_bytes,
                                      {0},
                                      p->stores,
                                      p->store_stride_bytes,
                                      p->store_pitch_bytes,
                                      p->store_advance_bytes,
                                      p->store_window_bytes,
                                      gathers ? 0 : p->run_bytes};
    if (is_local)
        sides[0] = sides[1] = (struct wg_probe_side){.count = WG_PROBE_LOCAL_WORDS};
    for (uint64_t k = 0; k < WG_PROBE_MOST_ACCESSES; k++) {
        sides[0].offsets[k] = is_local ? 4 * k : wg_probe_load_offset(p, k);
        sides[1].offsets[k] = k * (is_local ? 4 : p->store_step_bytes);
    }
}

static uint64_t thread_offset(const struct wg_probe *probe, const struct wg_probe_side *side,
                              uint64_t thread)
{
    if (!probe->block_x)
        return thread * side->stride;
    uint32_t block = thread / probe->threads, local = thread % probe->threads;
    uint64_t x = block % probe->grid_x * probe->block_x + local % probe->block_x;
    uint64_t y = block / probe->grid_x * (probe->threads / probe->block_x) + local / probe->block_x;
    return x * side->stride + y * side->pitch;
}

void wg_probe_address_lanes(const struct wg_probe *probe, const struct wg_probe_side sides[2],
                            uint32_t site, uint64_t warp, uint32_t round,
                            uint64_t addresses[WG_LANES])
{
    const struct wg_probe_side *side = &sides[site >= sides[0].count];
    uint32_t access = site >= sides[0].count ? site - sides[0].count : site;
    for (uint32_t lane = 0; lane < WG_LANES; lane++) {
        uint32_t offset = (uint32_t)(thread_offset(probe, side, warp * WG_LANES + lane) +
                                     (uint64_t)round * side->advance);
        if (side->run) {
            uint64_t hash = wg_mix32(offset / side->run * WG_PROBE_MOST_ACCESSES + access);
            addresses[lane] = side->base + (hash * (side->window / side->run) >> 32) * side->run +
                              offset % side->run;
        } else {
            addresses[lane] = side->base + side->offsets[access] + (offset & (side->window - 1));
        }
    }
}
