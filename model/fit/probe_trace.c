/* The addresses of base/sample.h, as a collector would have sampled them. */
#include <math.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/mix.h"
#include "model/fit/probe.h"
#include "model/fit/probe_addresses.h"
#include "model/traffic/coalescing.h"

enum { MOST_REQUESTS = 2048 };

static void add_request(struct wg_trace *trace, const uint64_t addresses[WG_LANES], uint32_t site,
                        uint32_t order)
{
    *WG_APPEND(trace->requests, trace->request_count) = (struct wg_request){
        .base = addresses[0], .list = trace->list_count, .mask = ~0U, .site = site, .order = order};
    struct wg_lane_offsets *list = WG_APPEND(trace->lists, trace->list_count);
    for (uint32_t lane = 0; lane < WG_LANES; lane++)
        list->lane[lane] = (int64_t)(addresses[lane] - addresses[0]);
    struct wg_coalescing coalescing;
    wg_coalesce_lanes(addresses, ~0U, trace->sites[site].width_bytes, &coalescing);
    trace->sites[site].requests++;
    trace->sites[site].sectors += coalescing.sectors;
    trace->sites[site].ideal_sectors += coalescing.ideal_sectors;
    trace->sites[site].lines += coalescing.line_count;
}

/* The last site of a reduction runs once, after all the rounds. */
static uint32_t closing_sites(const struct wg_probe *probe)
{
    return probe->kind == WG_PROBE_REDUCTION && probe->loads > 0 && probe->stores > 0;
}

static void sample_warps(const struct wg_probe *probe, const struct wg_probe_side sides[2],
                         uint32_t sm_count, struct wg_trace *trace)
{
    uint32_t warps = probe->threads / WG_LANES, closing = closing_sites(probe),
             sites = trace->site_count - closing;
    uint32_t groups = (probe->blocks + sm_count - 1) / sm_count,
             resident = fmin(probe->resident_blocks, groups);
    uint32_t rounds = MIN(probe->rounds, MAX(2, MOST_REQUESTS / (resident * warps * sites)));
    uint32_t waves = MIN(8, MAX(1, MOST_REQUESTS / (resident * warps * sites * rounds)));
    for (uint32_t group = 0; group < resident * waves && group < groups; group++) {
        uint64_t block = (group * sm_count + wg_mix32(group) % sm_count) % probe->blocks;
        for (uint32_t warp = 0; warp < warps; warp++) {
            *WG_APPEND(trace->warps, trace->warp_count) =
                (struct wg_warp){block,
                                 warp,
                                 0,
                                 trace->request_count,
                                 rounds * sites + closing,
                                 probe->rounds * sites + closing};
            for (uint32_t order = 0; order < rounds * sites + closing; order++) {
                uint64_t addresses[WG_LANES];
                /* A local array is written before it is read. */
                uint32_t site =
                    order == rounds * sites
                        ? sites
                        : (order + (probe->kind == WG_PROBE_LOCAL ? sides[0].count : 0)) % sites;
                wg_probe_address_lanes(probe, sides, site, block * warps + warp, order / sites,
                                       addresses);
                add_request(trace, addresses, site, order);
            }
        }
    }
}

struct wg_trace wg_probe_trace(const struct wg_probe *probe, const struct wg_device *device)
{
    struct wg_probe_side sides[2];
    wg_probe_sides(probe, sides);
    bool adds = probe->kind == WG_PROBE_ATOMIC || probe->kind == WG_PROBE_SCATTER_ATOMIC ||
                closing_sites(probe);
    struct wg_trace trace = {0};
    for (uint32_t i = 0; i < sides[0].count + sides[1].count; i++)
        *WG_APPEND(trace.sites, trace.site_count) = (struct wg_site){
            .space = probe->kind == WG_PROBE_LOCAL ? WG_SPACE_LOCAL : WG_SPACE_GLOBAL,
            .access = i < sides[0].count ? WG_ACCESS_LOAD
                      : adds             ? WG_ACCESS_ATOMIC
                                         : WG_ACCESS_STORE,
            .width_bytes = probe->width_bytes,
        };
    if (trace.site_count == 0)
        return trace;
    for (uint32_t i = 0; sides[1].window > 0 && i < sides[1].count; i++) {
        struct wg_site *site = &trace.sites[sides[0].count + i];
        site->lowest_address = sides[1].base + (sides[1].run ? 0 : sides[1].offsets[i]);
        site->highest_address = site->lowest_address + sides[1].window - 1;
    }
    sample_warps(probe, sides, device->sm_count, &trace);
    uint64_t warps = (uint64_t)probe->blocks * probe->repeats * (probe->threads / WG_LANES);
    for (size_t i = 0; i < trace.site_count; i++) {
        struct wg_site *site = &trace.sites[i];
        uint64_t requests =
            warps * (i < trace.site_count - closing_sites(probe) ? probe->rounds : 1);
        site->sectors = (double)site->sectors / site->requests * requests;
        site->ideal_sectors = (double)site->ideal_sectors / site->requests * requests;
        site->lines = (double)site->lines / site->requests * requests;
        site->requests = requests;
    }
    if (probe->kind != WG_PROBE_LOCAL)
        wg_probe_sample_lines(probe, device->l2_bytes, &trace);
    return trace;
}
