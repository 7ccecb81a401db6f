#include "analyzer/study.h"

#include <math.h>

#include "analyzer/accesses/counted.h"
#include "base/memory.h"

static char *predict(struct wg_study *study)
{
    if (!study->subject->recorded->traced)
        return wg_format("its addresses were not traced");
    if (!study->calibration)
        return wg_format("the profile has no calibration; give one with --calibration or --gpu");
    struct wg_error *error =
        wg_predict(study->kernel, study->calibration, &study->prediction, study->traffic);
    if (error) {
        char *reason = wg_format("%s", error->message);
        wg_error_destroy(error);
        return reason;
    }
    if (!isfinite(study->prediction.time_us) || study->prediction.time_us <= 0)
        return wg_format("the recording or the calibration is implausible");
    study->is_predicted = true;
    if (study->prediction.unmodelled)
        return wg_format("the kernel uses %s, which the model leaves out",
                         study->prediction.unmodelled);
    if (study->subject->recorded->has_unseen_accesses)
        return wg_format("some of the kernel's accesses were not seen");
    return NULL;
}

void wg_study_begin(const struct wg_profile *profile, const struct wg_subject *subject,
                    const struct wg_calibration *calibration, struct wg_study *study)
{
    *study = (struct wg_study){
        .profile = profile,
        .subject = subject,
        .kernel = &subject->kernel,
        .geometry = &subject->kernel.geometry,
        .trace = &subject->recording.trace,
        .calibration = calibration,
        .ranking.scale = 1,
    };
    if (subject->recorded->traced) {
        study->arrays = wg_arrays_find(&subject->recording);
    } else {
        study->counted = wg_counted_sites(study->kernel);
        study->trace = &study->counted;
        study->arrays.of_site = wg_allocate(study->counted.site_count, sizeof(size_t));
        for (size_t site = 0; site < study->counted.site_count; site++)
            study->arrays.of_site[site] = WG_NO_ARRAY;
    }
    study->visits = wg_visits_index(study->geometry, study->trace);
    study->walks = wg_walks_measure(study->geometry, study->trace, &study->visits);
    study->families = wg_families_find(study->trace, &study->arrays, study->walks);
    study->traffic = wg_allocate(study->trace->site_count, sizeof *study->traffic);
    study->unpriced = predict(study);
}

void wg_study_clear(struct wg_study *study)
{
    wg_trace_clear(&study->counted);
    wg_arrays_clear(&study->arrays);
    wg_visits_clear(&study->visits);
    free(study->walks);
    wg_families_clear(&study->families);
    free(study->traffic);
    free(study->unpriced);
    free(study->ranking.shapes);
    *study = (struct wg_study){0};
}

double wg_study_predict(const struct wg_study *study, const struct wg_kernel *variant)
{
    if (study->unpriced)
        return NAN;
    struct wg_prediction prediction;
    struct wg_error *error = wg_predict(variant, study->calibration, &prediction, NULL);
    double time_us = error ? NAN : prediction.time_us;
    wg_error_destroy(error);
    return time_us;
}
