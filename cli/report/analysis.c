#include "cli/report/analysis.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/refit.h"
#include "db/calibration.h"

struct wg_error *wg_analysis_open(struct wg_analysis *analysis, const char *const *paths,
                                  size_t path_count, const struct wg_card *target)
{
    WG_TRY(wg_profile_open(paths, path_count, &analysis->profile));
    if (!target->calibration_path && !target->gpu)
        return NULL;
    const struct wg_profile *profile = analysis->profile;
    return wg_calibration_choose(target->calibration_path, target->gpu,
                                 profile->device_count ? profile->devices : &(struct wg_device){0},
                                 &analysis->chosen);
}

bool wg_analysis_is_calibrated(const struct wg_analysis *analysis)
{
    bool is_calibrated = analysis->chosen;
    for (size_t i = 0; i < analysis->profile->device_count; i++)
        is_calibrated |= analysis->profile->calibrations[i] != NULL;
    return is_calibrated;
}

/* A slice of a card may have the card's name. */
static bool is_same_model(const struct wg_device *a, const struct wg_device *b)
{
    return !strcmp(a->name, b->name) && a->sm_count == b->sm_count && a->l2_bytes == b->l2_bytes;
}

/* NULL if there is none. The report then asks for --gpu, which names any fault of the store. */
static struct wg_calibration *borrow_calibration(const struct wg_device *device)
{
    struct wg_calibration *found;
    wg_error_destroy(wg_calibration_choose(NULL, device->name, device, &found));
    if (!found || !is_same_model(&found->device, device)) {
        wg_calibration_destroy(found);
        return NULL;
    }
    wg_notes_add(&found->notes,
                 "The profile has none, so a stored or built-in one of the same model of card (%s) "
                 "stands in.",
                 device->name);
    return found;
}

void wg_analysis_borrow_calibrations(struct wg_analysis *analysis)
{
    struct wg_profile *profile = analysis->profile;
    for (size_t i = 0; i < profile->device_count && !analysis->chosen; i++)
        if (!profile->calibrations[i])
            profile->calibrations[i] = borrow_calibration(&profile->devices[i]);
}

/* Only the calibrations that the report will use. */
static struct wg_error *refit(struct wg_analysis *analysis)
{
    for (size_t i = 0; i < analysis->profile->device_count && !analysis->chosen; i++)
        WG_TRY(wg_refit_if_needed(analysis->profile->calibrations[i]));
    return wg_refit_if_needed(analysis->chosen);
}

struct wg_error *wg_analysis_run(struct wg_analysis *analysis,
                                 const struct wg_calibration *calibration)
{
    if (!calibration)
        WG_TRY(refit(analysis));
    int shown = 0;
    if (isatty(STDERR_FILENO))
        shown = fprintf(stderr, "Predicting kernels and pricing cures (%zu to do)...",
                        analysis->profile->class_count);
    struct wg_error *error = wg_report_create(
        analysis->profile, calibration ? calibration : analysis->chosen, &analysis->report);
    if (shown > 0)
        fprintf(stderr, "\r%*s\r", shown, "");
    return error;
}

void wg_analysis_clear(struct wg_analysis *analysis)
{
    wg_report_destroy(analysis->report);
    wg_calibration_destroy(analysis->chosen);
    wg_profile_close(analysis->profile);
    *analysis = (struct wg_analysis){0};
}
