#include "model/traffic/local_memory.h"

#include <math.h>

#include "model/traffic/recency.h"

/* Local memory is interleaved: one line holds the same word of all 32 lanes. */
void wg_coalesce_local(const struct wg_trace *trace, const struct wg_request *request,
                       uint32_t warp, struct wg_coalescing *coalescing)
{
    uint64_t addresses[WG_LANES], window = ~0ULL << 56 | (uint64_t)warp << 32;
    for (unsigned lane = 0; lane < WG_LANES; lane++) {
        uint64_t word = wg_request_address(trace, request, lane) / 4 % (1U << 24);
        addresses[lane] = window + word * WG_LINE_BYTES + lane * 4;
    }
    wg_coalesce_lanes(addresses, request->mask, 4, coalescing);
    uint32_t words = trace->sites[request->site].width_bytes / 4, lines = coalescing->line_count;
    for (uint32_t i = lines; i < words * lines && i < WG_LANES; i++) {
        coalescing->lines[i] = coalescing->lines[i - lines];
        coalescing->lines[coalescing->line_count++].line++;
    }
    coalescing->sectors *= words > 1 ? words : 1;
}

double wg_local_miss_share(const struct wg_cache_sim *sim, double l1_bytes)
{
    const struct wg_geometry *geometry = &sim->kernel->geometry;
    double blocks = fmin(sim->resident_blocks,
                         ceil((double)wg_geometry_blocks(geometry) / sim->device->sm_count));
    double bytes = blocks * wg_geometry_threads(geometry) * geometry->local_bytes;
    return fmax(0, 1 - l1_bytes / fmax(bytes, 1));
}

static double l2_loss(const struct wg_cache_sim *sim, double distance_bytes)
{
    return 1 - wg_survival(distance_bytes,
                           sim->device->l2_bytes * sim->parameters->l2_capacity_share,
                           sim->parameters->l2_edge_sharpness);
}

/* Lanes with indices of their own touch lone sectors, and one that is written in part is read
 * first. */
static void count_dram(double lost, double written, struct wg_flow *flow)
{
    double fills = lost * flow->l2_write_partial_lines;
    double lone_reads = lost * fmax(0, 2 * flow->l2_read_lines - flow->l2_read_sectors);
    flow->dram_read_fetches = lost * flow->l2_read_pairs + fills;
    flow->dram_read_lone_fetches = lone_reads + fills;
    flow->dram_read_bytes = flow->dram_read_fetches * WG_DRAM_FETCH_BYTES;
    flow->dram_write_sectors = written * flow->local_write_sectors;
    flow->dram_write_gaps = written * fmax(0, 3 * flow->l2_write_lines - flow->local_write_sectors);
    flow->dram_write_lone_lines =
        written * fmax(0, 2 * flow->l2_write_lines - flow->local_write_sectors);
}

/* A block reuses its own past that of the other resident
 * blocks. The next block overwrites it only after a wave's global memory has passed too. */
void wg_local_spill_to_dram(const struct wg_cache_sim *sim, double footprint_bytes,
                            struct wg_site_usage *sites)
{
    const struct wg_kernel *kernel = sim->kernel;
    double blocks = wg_geometry_blocks(&kernel->geometry);
    double waves = fmax(1, blocks / sim->resident_blocks / sim->device->sm_count);
    double bytes = blocks * wg_geometry_threads(&kernel->geometry) * kernel->geometry.local_bytes;
    double stored_bytes = 0;
    for (size_t i = 0; i < kernel->trace->site_count; i++)
        stored_bytes += sites[i].flow.local_write_sectors * WG_SECTOR_BYTES;
    if (stored_bytes == 0)
        return;
    bytes = fmin(bytes, stored_bytes);
    double capacity = sim->device->l2_bytes * sim->parameters->l2_capacity_share;
    double lost = fmax(0, 1 - capacity * waves / bytes), last = bytes / stored_bytes;
    double written = (1 - last) * l2_loss(sim, bytes / waves) +
                     last * l2_loss(sim, (bytes + footprint_bytes) / waves);
    for (size_t i = 0; i < kernel->trace->site_count; i++) {
        if (kernel->trace->sites[i].space != WG_SPACE_LOCAL)
            continue;
        count_dram(lost, written, &sites[i].flow);
        sites[i].dram_share = lost * sites[i].l2_share;
    }
}
