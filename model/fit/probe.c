#include "model/fit/probe.h"

#include "base/memory.h"
#include "model/fit/probe_code.h"
#include "model/timing/kernel_listing.h"

static bool is_power_of_two(uint32_t value)
{
    return (value & (value - 1)) == 0;
}

static bool has_sound_tiles(const struct wg_probe *p)
{
    if (p->kind != WG_PROBE_TILE)
        return p->block_x == 0;
    return p->block_x > 0 && p->threads % p->block_x == 0 && p->grid_x > 0 &&
           p->blocks % p->grid_x == 0 &&
           p->load_window_bytes + p->store_window_bytes + p->run_bytes == 0 &&
           wg_probe_columns(p) < 1 << 24 && wg_probe_rows(p) < 1 << 24 && p->load_stride_bytes &&
           p->load_pitch_bytes && p->store_stride_bytes && p->store_pitch_bytes &&
           (p->rounds == 1 || (p->load_advance_bytes && p->store_advance_bytes));
}

bool wg_probe_is_sound(const struct wg_probe *p)
{
    enum { MOST_THREADS = 1024, MOST_ROUNDS = 4096, MOST_REPEATS = 64, MOST_WORK = 4096 };
    uint32_t random_window =
        p->kind == WG_PROBE_GATHER ? p->load_window_bytes : p->store_window_bytes;
    return p->kind < WG_PROBE_KIND_COUNT && p->blocks > 0 && p->repeats > 0 &&
           p->repeats <= MOST_REPEATS && p->threads > 0 && p->threads <= MOST_THREADS &&
           p->threads % WG_LANES == 0 && p->resident_blocks > 0 && p->resident_blocks <= 64 &&
           (p->rounds > 0 || p->loads + p->stores == 0) &&
           (p->rounds > 0 || p->kind == WG_PROBE_EMPTY) && p->rounds <= MOST_ROUNDS &&
           p->width_bytes <= 16 && p->loads <= WG_PROBE_MOST_ACCESSES &&
           p->stores <= WG_PROBE_MOST_ACCESSES && is_power_of_two(p->run_bytes) &&
           p->run_bytes <= random_window && p->work <= MOST_WORK && p->barrier <= 1 &&
           (p->width_bytes > 0 || p->kind == WG_PROBE_EMPTY) &&
           (p->kind != WG_PROBE_LOCAL || p->loads + p->stores == 0) && has_sound_tiles(p);
}

struct wg_demand wg_probe_demand(const struct wg_probe *probe,
                                 const struct wg_calibration *calibration)
{
    enum { BUDGET = 16 << 10 }; /* Probes are regular, so a short simulation shows enough. */
    const struct wg_device *device = &calibration->device;
    struct wg_trace trace = wg_probe_trace(probe, device);
    /* A probe is timed back to back, so what came before it is itself. */
    bool keeps_to_its_sm = probe->blocks <= device->sm_count && probe->load_shift_bytes == 0;
    struct wg_recent_span itself = {0, UINT64_MAX, wg_trace_footprint_bytes(&trace, 0, UINT64_MAX),
                                    0, probe->in_place && !keeps_to_its_sm};
    struct wg_kernel kernel = {
        .geometry = {.grid = {probe->blocks, probe->repeats, 1},
                     .block = {probe->threads, 1, 1},
                     .carveout_bytes = probe->carveout_bytes},
        .trace = &trace,
        .history = &itself,
        .history_count = 1,
    };
    struct wg_count *counts = wg_probe_count(probe, &calibration->code, &trace, &kernel);
    struct wg_divergence *divergences = wg_probe_diverge(probe, &kernel);
    bool is_held = (probe->resident_blocks + 1) * probe->threads <= device->warps_per_sm * WG_LANES;
    struct wg_listing listing = wg_listing_create(&kernel);
    WG_AUTO_FREE struct wg_site_usage *sites = wg_allocate(trace.site_count, sizeof *sites);
    struct wg_demand demand = wg_demand_create(
        &kernel, &listing, device, calibration->parameters,
        (struct wg_demand_limits){device->warps_per_sm,
                                  is_held ? probe->resident_blocks : device->blocks_per_sm, BUDGET},
        sites);
    demand.is_queued = !probe->alone;
    wg_trace_clear(&trace);
    free(listing.steps);
    free(counts);
    free(divergences);
    return demand;
}
