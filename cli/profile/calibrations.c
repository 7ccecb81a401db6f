#include "cli/profile/calibrations.h"

#include "base/memory.h"
#include "cli/calibrating.h"
#include "cli/refit.h"
#include "db/calibration.h"
#include "db/plan.h"
#include "record/signals.h"

static struct wg_error *add_calibration(const char *path, const char *store,
                                        const struct wg_device *device, bool may_measure)
{
    struct wg_calibration *calibration = NULL;
    WG_TRY(may_measure ? wg_calibrate_if_needed(store, device, &calibration)
                       : wg_calibration_find(store, device, &calibration));
    if (!calibration)
        return NULL;
    /* A profile can carry a calibration that has no fit: `report` then makes one. */
    if (may_measure)
        wg_error_destroy(wg_refit_if_needed(calibration));
    wg_signals_hold();
    struct wg_writer *writer = wg_writer_extend(path);
    wg_write_calibration(writer, calibration);
    struct wg_error *error = wg_writer_publish(writer);
    wg_signals_release();
    wg_calibration_destroy(calibration);
    return error;
}

struct wg_error *wg_profile_add_calibrations(const char *path, const char *store, bool may_measure)
{
    WG_AUTO_FREE char *default_store = store ? NULL : wg_calibration_default_path();
    struct wg_plan plan;
    struct wg_error *error = wg_plan_read(path, &plan);
    for (size_t i = 0; i < plan.device_count && !error; i++)
        error = add_calibration(path, store ? store : default_store, &plan.devices[i], may_measure);
    wg_plan_clear(&plan);
    return error;
}
