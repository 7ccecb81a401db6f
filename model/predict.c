#include "model/predict.h"

#include <math.h>

#include "base/memory.h"
#include "base/occupancy.h"
#include "model/host.h"
#include "model/timing/kernel_listing.h"
#include "model/timing/stalls.h"
#include "model/traffic/l2_tally.h"

enum { BUDGET = 256 << 10 }; /* Instructions to simulate. */

const char *wg_resource_name(enum wg_resource resource)
{
    static const char *const names[WG_RESOURCE_COUNT] = {
        [WG_RESOURCE_DRAM] = "dram",
        [WG_RESOURCE_L2] = "l2",
        [WG_RESOURCE_L1] = "l1",
        [WG_RESOURCE_SHARED] = "shared",
        [WG_RESOURCE_ATOMIC] = "atomic",
        [WG_RESOURCE_ISSUE] = "issue",
        [WG_RESOURCE_FP64] = "fp64",
        [WG_RESOURCE_SPECIAL] = "special",
        [WG_RESOURCE_DISPATCH] = "dispatch",
        [WG_RESOURCE_LATENCY] = "latency",
        [WG_RESOURCE_LAUNCH] = "launch",
        [WG_RESOURCE_CONSTANT] = "constant",
        [WG_RESOURCE_LINK] = "link",
    };
    return names[resource];
}

static void rank_resources(struct wg_prediction *prediction)
{
    const double *us = prediction->resource_us;
    prediction->bound = prediction->next_bound = WG_RESOURCE_LAUNCH;
    for (enum wg_resource i = 0; i < WG_RESOURCE_COUNT; i++)
        if (us[i] > us[prediction->bound])
            prediction->bound = i;
    if (prediction->bound == WG_RESOURCE_LAUNCH)
        prediction->next_bound = WG_RESOURCE_LATENCY;
    for (enum wg_resource i = 0; i < WG_RESOURCE_COUNT; i++)
        if (i != prediction->bound && us[i] > us[prediction->next_bound])
            prediction->next_bound = i;
}

static struct wg_traffic traffic_of(const struct wg_trace *trace, const struct wg_demand *demand)
{
    const struct wg_flow *flow = &demand->flow;
    struct wg_traffic traffic = {
        .l2_read_sectors = flow->l2_read_sectors,
        .l2_write_sectors =
            flow->l2_write_sectors + flow->local_write_sectors + flow->atomic_sectors,
        .dram_read_bytes = flow->dram_read_bytes,
        .dram_write_bytes = flow->dram_write_sectors * WG_SECTOR_BYTES,
        .footprint_bytes = demand->footprint_bytes,
    };
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        bool writes = wg_site_writes(site);
        if (site->space == WG_SPACE_GLOBAL)
            *(writes ? &traffic.l1_write_sectors : &traffic.l1_read_sectors) += site->sectors;
    }
    return traffic;
}

static struct wg_site_traffic site_traffic_of(const struct wg_flow *flow)
{
    return (struct wg_site_traffic){
        .l2_sectors = flow->l2_read_sectors + flow->l2_write_sectors + flow->local_write_sectors +
                      flow->atomic_sectors,
        .dram_bytes = wg_flow_dram_bytes(flow),
        .first_touch_bytes = flow->first_touch_bytes,
    };
}

/* Whether the DRAM traffic that the line sample may have missed would change the time. A little
 * memory mostly stays in L2. */
static bool lacks_line_sample(const struct wg_trace *trace,
                              const struct wg_calibration *calibration, double time_us)
{
    const double telling_share = 0.2;
    const struct wg_device *device = &calibration->device;
    double bytes = wg_unsampled_bytes(trace);
    double cycles =
        bytes / WG_DRAM_FETCH_BYTES * calibration->parameters->dram_read_cycles / device->sm_count;
    return bytes > device->l2_bytes / 8.0 &&
           cycles * 1e3 / device->clock_khz > telling_share * time_us;
}

/* The link to the host works apart from all else, so it only sets a floor. */
static void add_link(const struct wg_kernel *kernel, const struct wg_calibration *calibration,
                     const struct wg_site_usage *usage, struct wg_prediction *prediction)
{
    const struct wg_device *device = &calibration->device;
    struct wg_host_costs host = wg_host_costs_of(calibration, device);
    double read_us = 0, write_us = 0;
    for (size_t i = 0; kernel->host_sites && i < kernel->trace->site_count; i++) {
        double bytes =
            kernel->host_sites[i] * site_traffic_of(&usage[i].flow).l2_sectors * WG_SECTOR_BYTES;
        if (wg_site_writes(&kernel->trace->sites[i]))
            write_us += bytes / host.mapped_write_bytes_per_us;
        else
            read_us += bytes / host.mapped_read_bytes_per_us;
    }
    prediction->resource_us[WG_RESOURCE_LINK] = fmax(read_us, write_us);
    prediction->time_us = fmax(prediction->time_us, fmax(read_us, write_us));
}

static void time_demand(const struct wg_listing *listing, const struct wg_demand *demand,
                        const struct wg_calibration *calibration, struct wg_prediction *prediction)
{
    const struct wg_device *device = &calibration->device;
    WG_AUTO_FREE struct wg_step_stalls *stalls = wg_allocate(listing->count, sizeof *stalls);
    struct wg_critical_paths paths =
        wg_settled_paths(demand, device, calibration->parameters, stalls, listing->count);
    struct wg_timing timing = wg_timing_along(&paths, demand, device, calibration->parameters);
    double us_per_cycle = 1e3 / device->clock_khz;
    prediction->time_us = timing.cycles * us_per_cycle;
    for (size_t i = 0; i < WG_RESOURCE_COUNT; i++)
        prediction->resource_us[i] = timing.resource_cycles[i] * us_per_cycle;
    wg_rank_stalls(listing, &timing, stalls, prediction);
}

struct wg_error *wg_predict(const struct wg_kernel *kernel,
                            const struct wg_calibration *calibration,
                            struct wg_prediction *prediction, struct wg_site_traffic *sites)
{
    if (calibration->needs_fit)
        return wg_error_create("the calibration has not been fitted to this version of the model");
    const struct wg_device *device = &calibration->device;
    uint32_t resident_blocks = wg_resident_blocks(device, &kernel->geometry);
    if (resident_blocks == 0 || wg_geometry_blocks(&kernel->geometry) == 0)
        return wg_error_create(
            "a block of %u threads, with %u registers each and %u bytes of shared "
            "memory, cannot run on the %s",
            wg_geometry_threads(&kernel->geometry), kernel->geometry.registers,
            kernel->geometry.shared_bytes, device->name);

    struct wg_listing listing = wg_listing_create(kernel);
    WG_AUTO_FREE struct wg_site_usage *usage =
        wg_allocate(kernel->trace->site_count, sizeof *usage);
    struct wg_demand demand = wg_demand_create(
        kernel, &listing, device, calibration->parameters,
        (struct wg_demand_limits){wg_warp_slots(device, &kernel->geometry),
                                  wg_block_slots(device, &kernel->geometry), BUDGET},
        usage);
    *prediction = (struct wg_prediction){
        .traffic = traffic_of(kernel->trace, &demand),
        .resident_warps = resident_blocks * demand.block_warps,
        .waves = demand.blocks / resident_blocks / device->sm_count,
        .unmodelled = listing.unmodelled,
    };
    time_demand(&listing, &demand, calibration, prediction);
    add_link(kernel, calibration, usage, prediction);
    rank_resources(prediction);
    if (!prediction->unmodelled &&
        lacks_line_sample(kernel->trace, calibration, prediction->time_us))
        prediction->unmodelled = "memory that the sample of cache lines missed";
    for (size_t i = 0; sites && i < kernel->trace->site_count; i++)
        sites[i] = site_traffic_of(&usage[i].flow);
    wg_demand_clear(&demand);
    free(listing.steps);
    return NULL;
}
