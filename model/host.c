#include "model/host.h"

#include <string.h>

/* As microbench/host.c measured them on an H100 80GB HBM3, with a PCIe 5.0 x16 link. */
static const struct wg_host_costs REFERENCE = {
    .to_device_bytes_per_us = 55400,
    .to_host_bytes_per_us = 55400,
    .mapped_read_bytes_per_us = 51100,
    .mapped_write_bytes_per_us = 52600,
    .launch_call_us = 3.36,
    .waited_launch_us = 8.94,
    .queued_launch_us = 1.72,
    .graph_launch_us = 0.809,
    .to_device_us = 5.95,
    .to_host_us = 7.02,
    .pageable_to_device_bytes_per_us = 8560,
    .pageable_to_host_bytes_per_us = 13900,
    .register_us = 632,
    .register_bytes_per_us = 20400,
    .graph_build_us = 17.2,
    .node_build_us = 2.95,
    .graph_call_us = 1.89,
};

static double measured_or(double measured, double stand_in)
{
    return measured > 0 ? measured : stand_in;
}

struct wg_host_costs wg_host_costs_of(const struct wg_calibration *calibration,
                                      const struct wg_device *device)
{
    struct wg_host_costs costs = REFERENCE;
    double link_share = device->architecture >= 90 ? 1 : device->architecture >= 80 ? 0.5 : 0.25;
    costs.to_device_bytes_per_us *= link_share;
    costs.to_host_bytes_per_us *= link_share;
    costs.mapped_read_bytes_per_us *= link_share;
    costs.mapped_write_bytes_per_us *= link_share;
    if (!calibration)
        return costs;
#define TAKE_OWN(name, kin) costs.name = measured_or(calibration->host.name, costs.name);
    WG_HOST_COSTS(TAKE_OWN)
    return costs;
}

void wg_note_host_stand_ins(const struct wg_calibration *calibration, const char *kin,
                            struct wg_notes *notes)
{
    struct wg_host_costs own = calibration ? calibration->host : (struct wg_host_costs){0};
#define DESCRIBE(name, its_kin) {its_kin, own.name},
    const struct {
        const char *kin;
        double value;
    } costs[] = {WG_HOST_COSTS(DESCRIBE)};
    for (size_t i = 0; i < sizeof costs / sizeof *costs; i++)
        if (!(costs[i].value > 0) && strcmp(costs[i].kin, kin) == 0)
            wg_notes_add(notes,
                         "The calibration lacks the costs of %s, so those of an H100 on PCIe 5.0 "
                         "stand in%s. 'warpgauge calibrate' measures them.",
                         kin,
                         strcmp(kin, "the link") ? "" : ", halved for each earlier generation");
}
