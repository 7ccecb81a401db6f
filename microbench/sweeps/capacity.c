/* How much L2 keeps: the same data again and again, within a launch and between launches. */
#include "microbench/sweep.h"

static void add_curve(struct wg_sweep_plan *plan, struct wg_probe probe, uint32_t repeats)
{
    probe.repeats = repeats;
    WG_FOR (percent, 10, 20, 30, 40, 45, 50, 55, 60, 65, 70, 80, 90, 100, 120, 150, 200, 400)
        wg_sweep_plan_add(
            plan, wg_probe_spanning(plan, probe, plan->device->l2_bytes / 100ULL * percent));
}

void wg_sweep_capacity(struct wg_sweep_plan *plan)
{
    struct wg_probe update = wg_probe_stream(2, 2, 16);
    update.in_place = 1;
    WG_FOR (repeats, 16, 1) {
        plan->sweep = repeats > 1 ? "capacity" : "capacity-relaunch";
        add_curve(plan, wg_probe_stream(4, 0, 16), repeats);
        add_curve(plan, wg_probe_stream(2, 2, 16), repeats);
        add_curve(plan, wg_probe_stream(0, 4, 16), repeats);
        add_curve(plan, update, repeats);
        add_curve(plan, wg_probe_stream(1, 1, 4), repeats);
    }
}
