#include "analyzer/findings/finding.h"

#include <math.h>

#include "analyzer/findings/locations.h"
#include "base/memory.h"

size_t wg_worst_site(const struct wg_kernel_analysis *analysis, struct wg_sites sites)
{
    size_t worst = sites.items[0];
    double most = -1;
    for (size_t i = 0; i < sites.count; i++) {
        double weight = wg_site_weight(analysis, sites.items[i]);
        if (weight > most) {
            most = weight;
            worst = sites.items[i];
        }
    }
    return worst;
}

struct wg_finding *wg_finding_add(const struct wg_kernel_analysis *analysis, const char *pattern,
                                  const char *summary, struct wg_sites sites,
                                  struct wg_kernel_report *kernel)
{
    struct wg_finding *finding = WG_APPEND(kernel->findings, kernel->finding_count);
    *finding = (struct wg_finding){
        .pattern = pattern,
        .summary = summary,
        .verdict = WG_VERDICT_UNKNOWN,
        .element_bytes = NAN,
        .stride_bytes = NAN,
        .pitch_bytes = NAN,
        .use = WG_NO_ARRAY,
        .saved_us = NAN,
        .saved_share = NAN,
        .predicted_share = NAN,
        .saved_program_share = NAN,
    };
    if (sites.count > 0) {
        const struct wg_site *worst = &analysis->trace->sites[wg_worst_site(analysis, sites)];
        finding->access = worst->access;
        finding->element_bytes = analysis->recorded->class->traced ? worst->width_bytes : NAN;
    }
    wg_finding_locate(analysis, sites.items, sites.count, finding);
    return finding;
}

void wg_finding_clear(struct wg_finding *finding)
{
    free(finding->array);
    free(finding->array_label);
    free(finding->description);
    free(finding->advice);
    free(finding->cure_advice);
    wg_locations_destroy(finding->locations, finding->location_count);
    wg_notes_clear(&finding->notes);
}

void wg_finding_set_array(const struct wg_kernel_analysis *analysis, size_t index,
                          struct wg_finding *finding)
{
    const struct wg_array *array = &analysis->arrays.items[index];
    finding->use = index;
    finding->array = wg_format("%s", array->name);
    finding->array_label = wg_format("%s", array->label);
}

void wg_finding_wish(struct wg_layout layout, struct wg_finding *finding)
{
    finding->wants_layout = layout.cure == WG_TRIAL_PAD ||
                            (layout.field_bytes > 0 && layout.record_bytes > layout.field_bytes &&
                             layout.record_bytes % layout.field_bytes == 0);
    finding->layout = layout;
}

double wg_saved_share(const struct wg_kernel_analysis *analysis, double cured_us)
{
    return isnan(cured_us) ? NAN : 1 - cured_us / analysis->prediction.time_us;
}

double wg_least_share(const struct wg_kernel_analysis *analysis, double share)
{
    return fmax(share, WG_RESOLUTION_US / analysis->prediction.time_us);
}

void wg_finding_price(const struct wg_kernel_analysis *analysis, double cured_us,
                      struct wg_finding *finding)
{
    if (isnan(cured_us)) {
        wg_notes_add(&finding->notes, "Not priced: %s.",
                     analysis->unpriced ? analysis->unpriced
                                        : "the sample does not allow the cure to be replayed");
        return;
    }
    finding->saved_us = analysis->prediction.time_us - cured_us;
    finding->saved_share = finding->predicted_share = wg_saved_share(analysis, cured_us);
    finding->verdict = wg_saved_share(analysis, cured_us) >= WG_WORTHWHILE_SHARE
                           ? WG_VERDICT_FIX
                           : WG_VERDICT_HARMLESS;
}

void wg_finding_dissuade(struct wg_finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *reason = wg_vformat(format, arguments);
    va_end(arguments);
    finding->cure_advice = finding->advice;
    finding->advice = wg_format("%s Should that change: %s", reason, finding->cure_advice);
}

void wg_finding_restore_advice(struct wg_finding *finding)
{
    if (!finding->cure_advice)
        return;
    free(finding->advice);
    finding->advice = finding->cure_advice;
    finding->cure_advice = NULL;
}

void wg_finding_leave(const char *reason, const char *twin, struct wg_finding *finding)
{
    const double least_loss = 0.005;
    bool loses = finding->saved_share <= -least_loss;
    wg_finding_dissuade(finding, "Leave it%s%s: %s, and the cure would %s %.1f%%.",
                        twin ? ", unless it must have the layout of " : "", twin ? twin : "",
                        reason,
                        loses                      ? "slow the kernel by"
                        : finding->saving_is_bound ? "save at most"
                                                   : "save",
                        100 * (loses ? -finding->saved_share : fmax(finding->saved_share, 0)));
}

char *wg_describe_accesses(const struct wg_kernel_analysis *analysis, struct wg_sites sites)
{
    bool has[WG_ACCESS_BARRIER + 1] = {0};
    for (size_t i = 0; i < sites.count; i++)
        has[analysis->trace->sites[sites.items[i]].access] = true;
    bool loads = has[WG_ACCESS_LOAD] || has[WG_ACCESS_ASYNC];
    const char *kind = has[WG_ACCESS_ATOMIC]           ? "atomics on"
                       : loads && has[WG_ACCESS_STORE] ? "loads and stores of"
                       : loads                         ? "loads from"
                                                       : "stores to";
    size_t array = analysis->arrays.of_site[sites.items[0]];
    if (array != WG_NO_ARRAY)
        return wg_format("%s %s", kind, analysis->arrays.items[array].label);
    enum wg_space space = analysis->trace->sites[sites.items[0]].space;
    return wg_format("%s %s memory", kind,
                     space == WG_SPACE_SHARED  ? "shared"
                     : space == WG_SPACE_LOCAL ? "local"
                                               : "global");
}
