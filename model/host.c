#include "model/host.h"

/* As microbench/host.c measured them on an H100 80GB HBM3, with a PCIe 5.0 x16 link. */
static const struct wg_host_costs REFERENCE = {
    .to_device_bytes_per_us = 40500,
    .to_host_bytes_per_us = 54800,
    .mapped_read_bytes_per_us = 41700,
    .mapped_write_bytes_per_us = 51800,
    .launch_call_us = 3.89,
    .waited_launch_us = 10.1,
    .queued_launch_us = 1.95,
    .graph_launch_us = 0.96,
};

const char *wg_host_costs_caveat(const struct wg_calibration *calibration)
{
    if (calibration && calibration->host.launch_call_us > 0)
        return NULL;
    return "The calibration has no costs of the host, so those of an H100 on PCIe 5.0 stand in, "
           "with the link halved for each generation before it. 'warpgauge calibrate' measures "
           "them.";
}

struct wg_host_costs wg_host_costs_of(const struct wg_calibration *calibration,
                                      const struct wg_device *device)
{
    if (!wg_host_costs_caveat(calibration))
        return calibration->host;
    struct wg_host_costs costs = REFERENCE;
    double link_share = device->architecture >= 90 ? 1 : device->architecture >= 80 ? 0.5 : 0.25;
    costs.to_device_bytes_per_us *= link_share;
    costs.to_host_bytes_per_us *= link_share;
    costs.mapped_read_bytes_per_us *= link_share;
    costs.mapped_write_bytes_per_us *= link_share;
    return costs;
}
