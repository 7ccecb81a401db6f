#include "tune/explanation.h"

#include <math.h>
#include <string.h>

#include "analyzer/quantity.h"

/* Smaller changes, and changes to a resource with less load, are not worth a sentence. */
static const double notable_ratio = 1.15, notable_load = 0.1;

static void add_kernel(struct wg_tune_totals *totals, const struct wg_kernel_report *kernel)
{
    const struct wg_prediction *prediction = &kernel->prediction;
    const struct wg_traffic *traffic = &prediction->traffic;
    double launches = kernel->recorded->launches;
    totals->is_predicted &= kernel->is_predicted;
    totals->predicted_us += launches * prediction->time_us;
    for (int i = 0; i < WG_RESOURCE_COUNT; i++)
        totals->resource_us[i] += launches * prediction->resource_us[i];
    totals->blocks += launches * wg_geometry_blocks(&kernel->recorded->geometry);
    totals->requests += launches * kernel->requests;
    totals->sectors += launches * kernel->sectors;
    totals->l2_sectors += launches * (traffic->l2_read_sectors + traffic->l2_write_sectors);
    totals->dram_bytes += launches * (traffic->dram_read_bytes + traffic->dram_write_bytes);
    totals->resident_warps += kernel->program_share * prediction->resident_warps;
}

static struct wg_tune_totals totals_of(const struct wg_report *report)
{
    struct wg_tune_totals totals = {.is_predicted = report->kernel_count > 0,
                                    .measured_us = report->total_us};
    for (size_t i = 0; i < report->kernel_count; i++)
        add_kernel(&totals, &report->kernels[i]);
    for (int i = 0; i < WG_RESOURCE_COUNT; i++)
        if (totals.resource_us[i] > totals.resource_us[totals.bound])
            totals.bound = i;
    return totals;
}

static void explain_bound(struct wg_explanation *explanation)
{
    const struct wg_tune_totals *before = &explanation->baseline, *after = &explanation->winner;
    wg_notes_add(&explanation->sentences,
                 "The baseline is bound by %s, whose load is %s there and %s in the winner.",
                 wg_resource_name(before->bound),
                 wg_quantity_time(before->resource_us[before->bound]).text,
                 wg_quantity_time(after->resource_us[before->bound]).text);
    if (after->bound != before->bound)
        wg_notes_add(&explanation->sentences, "The winner is bound by %s instead.",
                     wg_resource_name(after->bound));
}

static void explain_change(struct wg_notes *sentences, const char *what, double before,
                           double after, struct wg_quantity (*quantity)(double))
{
    if (before > notable_ratio * after || after > notable_ratio * before)
        wg_notes_add(sentences, "%s %s from %s to %s.", what, after < before ? "fall" : "rise",
                     quantity(before).text, quantity(after).text);
}

static void explain_changes(struct wg_explanation *explanation)
{
    const struct wg_tune_totals *a = &explanation->baseline, *b = &explanation->winner;
    struct wg_notes *out = &explanation->sentences;
    if (fmax(a->resource_us[WG_RESOURCE_DRAM], b->resource_us[WG_RESOURCE_DRAM]) >
        notable_load * b->predicted_us)
        explain_change(out, "DRAM bytes", a->dram_bytes, b->dram_bytes, wg_quantity_bytes);
    explain_change(out, "L2 sectors", a->l2_sectors, b->l2_sectors, wg_quantity_count);
    explain_change(out, "L1 sectors", a->sectors, b->sectors, wg_quantity_count);
    explain_change(out, "Requests", a->requests, b->requests, wg_quantity_count);
    explain_change(out, "Warps on each SM", a->resident_warps, b->resident_warps,
                   wg_quantity_count);
    explain_change(out, "Blocks", a->blocks, b->blocks, wg_quantity_count);
}

static bool has_to_fix(const struct wg_report *report, const char *pattern)
{
    for (size_t k = 0; k < report->kernel_count; k++)
        for (size_t f = 0; f < report->kernels[k].finding_count; f++) {
            const struct wg_finding *finding = &report->kernels[k].findings[f];
            if (finding->verdict == WG_VERDICT_FIX && strcmp(finding->pattern, pattern) == 0)
                return true;
        }
    return false;
}

static void explain_findings(struct wg_notes *sentences, const struct wg_report *baseline,
                             const struct wg_report *winner)
{
    for (size_t k = 0; k < baseline->kernel_count; k++)
        for (size_t f = 0; f < baseline->kernels[k].finding_count; f++) {
            const struct wg_finding *finding = &baseline->kernels[k].findings[f];
            if (finding->verdict == WG_VERDICT_FIX && !has_to_fix(winner, finding->pattern))
                wg_notes_add(sentences, "The baseline's finding '%s' no longer needs a fix.",
                             finding->pattern);
        }
}

static void explain_gain(struct wg_explanation *explanation)
{
    const struct wg_tune_totals *before = &explanation->baseline, *after = &explanation->winner;
    double expected = after->predicted_us / before->predicted_us - 1;
    double measured = after->measured_us / before->measured_us - 1;
    wg_notes_add(&explanation->sentences, "The model expects %s in time, and %s was measured.",
                 wg_quantity_change(expected).text, wg_quantity_change(measured).text);
    if (fabs(expected - measured) > fmax(0.05, fabs(measured) / 2))
        wg_notes_add(&explanation->sentences,
                     "So the model does not explain this win; trust the measurement.");
}

struct wg_explanation wg_explain(const struct wg_report *baseline, const struct wg_report *winner)
{
    struct wg_explanation explanation = {totals_of(baseline), totals_of(winner), {0}};
    if (!explanation.baseline.is_predicted || !explanation.winner.is_predicted) {
        wg_notes_add(&explanation.sentences, "The model could not predict every kernel; 'warpgauge "
                                             "report' on the two profiles says why.");
        return explanation;
    }
    explain_bound(&explanation);
    explain_changes(&explanation);
    explain_findings(&explanation.sentences, baseline, winner);
    explain_gain(&explanation);
    return explanation;
}
