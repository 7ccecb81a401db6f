#include "model/parameters.h"

#include <string.h>

#define DESCRIPTION(name, start, unit, sweep, meaning) {#name, unit, sweep, meaning},
const struct wg_parameter_description wg_parameter_descriptions[WG_PARAMETER_COUNT] = {
    WG_PARAMETERS(DESCRIPTION)};

struct wg_parameters wg_parameters_start(const struct wg_device *device)
{
#define START(name, start, ...) .name = (start),
    struct wg_parameters start = {WG_PARAMETERS(START)};
    /* DRAM differs by an order of magnitude between cards, so start from the rated bandwidth. */
    double bytes_per_cycle =
        2.0 * device->memory_clock_khz * device->memory_bus_bits / 8 / device->clock_khz;
    if (bytes_per_cycle > 0) {
        double scale = 1.04 * 64.0 * device->sm_count / bytes_per_cycle / start.dram_read_cycles;
        for (size_t i = offsetof(struct wg_parameters, dram_read_cycles) / sizeof(double);
             i < WG_PARAMETER_COUNT; i++)
            start.all[i] *= strcmp(wg_parameter_descriptions[i].unit, "SM-cycles") == 0 ? scale : 1;
    }
    return start;
}
