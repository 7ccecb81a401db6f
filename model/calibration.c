#include "model/calibration.h"

#include <math.h>
#include <stdlib.h>

#include "model/fit/probe.h"

/* It must never rise, or stored calibrations would stop opening. The priors hold whatever
 * constants their samples do not. */
enum { FEWEST_SAMPLES = 100 };

struct wg_error *wg_calibration_check(const struct wg_calibration *calibration)
{
    const struct wg_device *device = &calibration->device;
    if (device->sm_count == 0 || device->sm_count > 4096 || device->blocks_per_sm > 64 ||
        device->warps_per_sm > 256 || device->clock_khz == 0 || device->l2_bytes == 0)
        return wg_error_create("the description of the GPU is impossible");
    if (calibration->sample_count < FEWEST_SAMPLES)
        return wg_error_create("%zu samples are too few to fit", calibration->sample_count);
    for (size_t i = 0; i < calibration->sample_count; i++) {
        const struct wg_sample *sample = &calibration->samples[i];
        if (!wg_probe_is_sound(&sample->probe) ||
            sample->probe.threads > device->warps_per_sm * WG_LANES || !isfinite(sample->time_us) ||
            sample->time_us <= 0)
            return wg_error_create("sample %zu, of the sweep '%s', is impossible", i,
                                   sample->sweep);
    }
    return NULL;
}

void wg_calibration_destroy(struct wg_calibration *calibration)
{
    if (!calibration)
        return;
    free(calibration->samples);
    free(calibration->code.bytes);
    free(calibration->parameters);
    wg_notes_clear(&calibration->notes);
    free(calibration);
}
