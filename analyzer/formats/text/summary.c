#include <inttypes.h>

#include "analyzer/actions/actions.h"
#include "analyzer/formats/ranks.h"
#include "analyzer/formats/text/sections.h"
#include "base/memory.h"
#include "model/calibration.h"

static void write_program(struct wg_page *page, const struct wg_report *report)
{
    const struct wg_profile *profile = report->profile;
    uint64_t launches = 0;
    for (size_t i = 0; i < profile->class_count; i++)
        launches += profile->classes[i].launches;
    wg_page_line(page, 0, 0);
    wg_page_clip(page, WG_STYLE_BOLD, profile->command ? profile->command : "");
    wg_page_line(page, 0, 0);
    wg_page_put(page, WG_STYLE_PLAIN, "%zu kernel%s, %" PRIu64 " launch%s, %s on %s; %s traced.",
                profile->class_count, wg_plural(profile->class_count), launches,
                launches == 1 ? "" : "es", wg_quantity_time(report->total_us).text,
                report->device ? report->device->name : "an unknown GPU",
                wg_quantity_share(report->traced_share).text);
    if (report->kernel_count < profile->class_count)
        wg_page_put(page, WG_STYLE_BOLD, " This report covers %zu of them.", report->kernel_count);
}

static void write_run_time(struct wg_page *page, const struct wg_report *report)
{
    const struct wg_run_time *time = &report->time;
    if (!(time->wall_us > 0))
        return;
    wg_page_line(page, 0, 2);
    wg_page_put(page, WG_STYLE_PLAIN,
                "The run took %s: %s in kernels, %s in copies, and %s with the GPU idle.",
                wg_quantity_time(time->wall_us).text,
                wg_quantity_share(report->total_us / time->wall_us).text,
                wg_quantity_share(time->copy_us / time->wall_us).text,
                wg_quantity_share(time->idle_us / time->wall_us).text);
}

const char *wg_text_run_name(const struct wg_report *report)
{
    return report->time.wall_us > 0 ? "the run" : "kernel time";
}

static void write_headline(struct wg_page *page, const struct wg_report *report,
                           struct wg_headline headline)
{
    double run_us = wg_run_us(report), predicted_us = headline.saved_us - headline.measured_us;
    wg_page_put(page, WG_STYLE_BOLD, "%zu action%s would save %s of %s", headline.action_count,
                wg_plural(headline.action_count),
                wg_quantity_share(headline.saved_us / run_us).text, wg_text_run_name(report));
    if (headline.measured_us > 0 && predicted_us > 0)
        wg_page_put(page, WG_STYLE_PLAIN, ": %s measured, %s predicted. ",
                    wg_quantity_share(headline.measured_us / run_us).text,
                    wg_quantity_share(predicted_us / run_us).text);
    else
        wg_page_put(page, WG_STYLE_PLAIN, " (%s). ",
                    headline.measured_us > 0 ? "measured" : "predicted");
}

static void write_no_headline(struct wg_page *page, const struct wg_report *report)
{
    const struct wg_action *bound = report->actions, *end = bound + report->action_count;
    while (bound < end && !(bound->evidence == WG_BOUND && wg_report_shows(report, bound)))
        bound++;
    wg_page_put(page, WG_STYLE_BOLD, "No action is known to save 1%% of %s. ",
                wg_text_run_name(report));
    if (bound < end)
        wg_page_put(page, WG_STYLE_BOLD, "One that has only a bound may save up to %s. ",
                    wg_quantity_share(bound->saved_us / wg_run_us(report)).text);
}

static void begin_warning(struct wg_page *page)
{
    wg_page_line(page, 0, 2);
    wg_page_put(page, WG_STYLE_WARNING, "warning: ");
}

static void write_caveats(struct wg_page *page, const struct wg_report *report)
{
    const double notable_imbalance = 0.1;
    if (!report->profile->complete) {
        begin_warning(page);
        wg_page_put(page, WG_STYLE_PLAIN,
                    "the profile is incomplete: the program died or records were lost.");
    }
    size_t count;
    WG_AUTO_FREE struct wg_rank_time *ranks = wg_ranks_total(report, &count);
    struct wg_balance balance = wg_ranks_balance(ranks, count);
    if (balance.imbalance >= notable_imbalance) {
        begin_warning(page);
        wg_page_put(page, WG_STYLE_PLAIN,
                    "rank %d needs %s more GPU time than the mean of %zu ranks.",
                    balance.slowest.rank, wg_quantity_share(balance.imbalance).text, count);
    }
    if (report->is_other_gpu && report->calibration) {
        wg_page_line(page, 0, 0);
        wg_page_put(page, WG_STYLE_NOTE, "Predictions and savings are for %s.",
                    report->calibration->device.name);
    }
}

static void write_verdict(struct wg_page *page, const struct wg_report *report,
                          const struct wg_todo_list *todo)
{
    size_t unpriced = 0, seen = 0;
    for (size_t i = 0; i < todo->task_count; i++)
        unpriced += todo->tasks[i].verdict == WG_VERDICT_UNKNOWN;
    for (size_t i = 0; i < report->kernel_count; i++)
        seen += report->kernels[i].coverage != WG_COVERAGE_TIMED;
    bool is_partial = !report->profile->complete || wg_text_has_gaps(report);
    wg_page_line(page, 0, 0);
    struct wg_headline headline = wg_headline_of(report);
    if (headline.action_count > 0)
        write_headline(page, report, headline);
    else if (todo->fix_count > 0 || report->action_count > 0)
        write_no_headline(page, report);
    else if (seen == 0)
        wg_page_put(page, WG_STYLE_BOLD, "No access was seen, so there is no advice. ");
    else if (unpriced == 0)
        wg_page_put(page, WG_STYLE_BOLD, "Nothing to fix%s. ",
                    is_partial ? " in what was seen, which is not everything" : "");
    if (unpriced > 0)
        wg_page_put(page, WG_STYLE_BOLD, "The findings in %zu kernel%s could not be priced.",
                    unpriced, wg_plural(unpriced));
}

void wg_text_summary(struct wg_page *page, const struct wg_report *report,
                     const struct wg_todo_list *todo)
{
    write_program(page, report);
    write_run_time(page, report);
    write_caveats(page, report);
    write_verdict(page, report, todo);
}
