#include "analyzer/kernel_analysis.h"

#include <math.h>

#include "analyzer/accesses/counted.h"
#include "analyzer/cubin/names.h"
#include "analyzer/dataflow/divergence.h"
#include "analyzer/findings/locations.h"
#include "base/memory.h"

static char *predict(struct wg_kernel_analysis *analysis, const struct wg_prediction *known)
{
    if (!analysis->recorded->class->traced)
        return wg_format("its addresses were not traced");
    if (!analysis->calibration)
        return wg_format("the profile has no calibration; give one with --calibration or --gpu");
    if (known)
        analysis->prediction = *known;
    struct wg_error *error = known ? NULL
                                   : wg_predict(analysis->kernel, analysis->calibration,
                                                &analysis->prediction, analysis->traffic);
    if (error) {
        char *reason = wg_format("%s", error->message);
        wg_error_destroy(error);
        return reason;
    }
    if (!isfinite(analysis->prediction.time_us) || analysis->prediction.time_us <= 0)
        return wg_format("the recording or the calibration is implausible");
    analysis->is_predicted = true;
    if (analysis->prediction.unmodelled)
        return wg_format("the kernel uses %s, which the model leaves out",
                         analysis->prediction.unmodelled);
    if (analysis->recorded->class->has_unseen_accesses)
        return wg_format("some of the kernel's accesses were not seen");
    return NULL;
}

static void label_arrays(struct wg_kernel_analysis *analysis)
{
    const struct wg_recorded_kernel *recorded = analysis->recorded;
    const struct wg_source *source = wg_source_find(analysis->profile, analysis->definition.file);
    if (!source)
        return;
    WG_AUTO_FREE char *kernel = wg_demangle(recorded->class->name);
    analysis->parameters = wg_parameter_list_find(source->text, kernel, analysis->definition.line,
                                                  recorded->recording.arguments.count);
    for (struct wg_array *array = analysis->arrays.items;
         array < analysis->arrays.items + analysis->arrays.count; array++) {
        WG_AUTO_FREE char *name = array->argument_offset < 0
                                      ? NULL
                                      : wg_parameter_name(&analysis->parameters, array->argument);
        if (name)
            wg_array_relabel(array, name);
    }
}

/* Triton leaves out the integers that it has specialised, so only pointers that come first are
 * sure. */
static bool follows_pointers_alone(const struct wg_arguments *arguments, size_t argument)
{
    for (size_t i = 0; i < argument; i++)
        if (arguments->layout[i].size != sizeof(void *))
            return false;
    return true;
}

static void label_python_arrays(struct wg_kernel_analysis *analysis)
{
    const struct wg_arguments *arguments = &analysis->recorded->recording.arguments;
    const struct wg_source *source = wg_source_find(analysis->profile, analysis->definition.file);
    for (size_t i = 0; i < analysis->arrays.count; i++) {
        struct wg_array *array = &analysis->arrays.items[i];
        if (array->argument_offset < 0)
            continue;
        if (analysis->language == WG_NUMBA)
            wg_array_renumber(array, wg_numba_parameter(arguments, array->argument));
        else if (!follows_pointers_alone(arguments, array->argument))
            continue;
        WG_AUTO_FREE char *name =
            source
                ? wg_python_parameter_name(source->text, analysis->definition.line, array->argument)
                : NULL;
        if (name)
            wg_array_relabel(array, name);
    }
}

static void complete_kernel(struct wg_kernel_analysis *analysis)
{
    analysis->completed.divergences = analysis->divergences =
        wg_divergences_find(analysis, &analysis->completed.divergence_count);
    analysis->host_sites = wg_allocate(analysis->trace->site_count, sizeof(bool));
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        size_t array = analysis->arrays.of_site[site];
        const struct wg_region *region =
            array == WG_NO_ARRAY ? NULL : analysis->arrays.items[array].region;
        analysis->host_sites[site] = region && region->is_on_host;
    }
    analysis->completed.host_sites = analysis->host_sites;
}

void wg_kernel_analysis_init(const struct wg_profile *profile,
                             const struct wg_recorded_kernel *recorded,
                             const struct wg_calibration *calibration,
                             const struct wg_prediction *known, struct wg_kernel_analysis *analysis)
{
    *analysis = (struct wg_kernel_analysis){
        .profile = profile,
        .recorded = recorded,
        .kernel = &analysis->completed,
        .completed = recorded->kernel,
        .geometry = &recorded->kernel.geometry,
        .trace = &recorded->recording.trace,
        .calibration = calibration,
        .ranking.scale = 1,
    };
    if (recorded->class->traced) {
        analysis->arrays = wg_arrays_find(&recorded->recording);
    } else {
        analysis->counted = wg_counted_sites(analysis->kernel);
        analysis->trace = &analysis->counted;
        analysis->arrays.of_site = wg_allocate(analysis->counted.site_count, sizeof(size_t));
        for (size_t site = 0; site < analysis->counted.site_count; site++)
            analysis->arrays.of_site[site] = WG_NO_ARRAY;
    }
    analysis->by_site = wg_request_index_create(analysis->geometry, analysis->trace);
    analysis->walks = wg_walks_measure(analysis->geometry, analysis->trace, &analysis->by_site);
    analysis->groups = wg_access_groups_find(analysis->trace, &analysis->arrays, analysis->walks);
    analysis->traffic = wg_allocate(analysis->trace->site_count, sizeof *analysis->traffic);
    complete_kernel(analysis);
    analysis->unpriced = predict(analysis, known);
    analysis->definition = wg_frame_at(analysis, 0);
    analysis->language = wg_language_of(recorded->class->name, &analysis->definition);
    if (analysis->language == WG_CUDA)
        label_arrays(analysis);
    else
        label_python_arrays(analysis);
}

void wg_kernel_analysis_clear(struct wg_kernel_analysis *analysis)
{
    wg_trace_clear(&analysis->counted);
    wg_arrays_clear(&analysis->arrays);
    wg_request_index_clear(&analysis->by_site);
    free(analysis->walks);
    wg_access_groups_clear(&analysis->groups);
    free(analysis->traffic);
    wg_frame_clear(&analysis->definition);
    free(analysis->parameters.items);
    free(analysis->host_sites);
    free(analysis->divergences);
    free(analysis->unpriced);
    *analysis = (struct wg_kernel_analysis){0};
}

double wg_predict_variant(const struct wg_kernel_analysis *analysis, const struct wg_kernel *kernel)
{
    if (analysis->unpriced)
        return NAN;
    struct wg_prediction prediction;
    struct wg_error *error = wg_predict(kernel, analysis->calibration, &prediction, NULL);
    double time_us = error ? NAN : prediction.time_us;
    wg_error_destroy(error);
    return time_us;
}
