#include <math.h>
#include <string.h>

#include "analyzer/diff/pair.h"
#include "analyzer/formats/source.h"
#include "analyzer/formats/text/sections.h"
#include "base/memory.h"

enum { MOST_REGRESSIONS = 5 };

struct roots {
    const char *before, *after;
};

static const char *const headings[] = {
    [WG_PAIR_WORSE] = "Worse",
    [WG_PAIR_BETTER] = "Better",
    [WG_PAIR_ADDED] = "Only in the second profile",
    [WG_PAIR_REMOVED] = "Only in the first profile",
    [WG_PAIR_UNKNOWN] = "Only timed, so not judged",
    [WG_PAIR_SAME] = "The same in counts and predicted time",
};

static void write_change(struct wg_page *page, const char *topic,
                         struct wg_quantity (*quantity)(double), double before, double after)
{
    if (!isfinite(before) && !isfinite(after))
        return;
    wg_page_topic(page, topic);
    wg_page_put(page, WG_STYLE_PLAIN, "%s -> %s", quantity(before).text, quantity(after).text);
    if (isfinite(after / before))
        wg_page_put(page, WG_STYLE_PLAIN, " (%s)", wg_quantity_change(after / before - 1).text);
}

static void write_findings(struct wg_page *page, const struct wg_kernel_report *kernel,
                           const struct wg_finding_list *list, enum wg_style style,
                           const char *fate)
{
    size_t originals = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct wg_finding *finding = list->items[i];
        if (wg_finding_original(list->items, i) != i || originals++ >= page->top)
            continue;
        wg_text_headline(page, &(struct wg_task_item){kernel, finding}, style, fate);
        if (finding->verdict != WG_VERDICT_FIX)
            wg_page_put(page, WG_STYLE_DIM, " (%s)", wg_verdict_name(finding->verdict));
        wg_text_echoes(page, list->items, list->count, i);
    }
    wg_page_more(page, originals, "finding");
}

static void write_name(struct wg_page *page, const struct wg_kernel_report *kernel, bool with_label)
{
    if (with_label)
        wg_page_put(page, WG_STYLE_BOLD, "%s ", kernel->label);
    wg_page_put(page, WG_STYLE_PLAIN, "<<<%s, %s>>>",
                wg_quantity_shape(kernel->recorded->geometry.grid).text,
                wg_quantity_shape(kernel->recorded->geometry.block).text);
}

static void write_comparison(struct wg_page *page, const struct wg_pair *pair)
{
    const struct wg_kernel_report *before = pair->before, *after = pair->after;
    if (pair->match != WG_MATCH_LAUNCH) {
        wg_page_put(page, WG_STYLE_PLAIN, " -> ");
        write_name(page, after, strcmp(before->name, after->name) != 0);
    }
    if (pair->match == WG_MATCH_VARIANT || pair->match == WG_MATCH_WORK) {
        wg_page_topic(page, "paired");
        wg_page_put(page, WG_STYLE_PLAIN, "by similar %s; --match OLD=NEW pairs them otherwise",
                    pair->match == WG_MATCH_WORK ? "work" : "names");
    }
    if (isfinite(pair->promised_gain)) {
        wg_page_topic(page, "gain");
        wg_page_put(page, WG_STYLE_BOLD, "promised %s, achieved %s",
                    wg_quantity_share(pair->promised_gain).text,
                    wg_quantity_share(pair->achieved_gain).text);
    }
    write_change(page, "measured", wg_quantity_time, before->measured_us, after->measured_us);
    write_change(page, "predicted", wg_quantity_time, wg_predicted_us(before),
                 wg_predicted_us(after));
    if (before->sectors != after->sectors)
        write_change(page, "sectors", wg_quantity_count, before->sectors, after->sectors);
    if (before->recorded->launches != after->recorded->launches)
        write_change(page, "launches", wg_quantity_count, before->recorded->launches,
                     after->recorded->launches);
}

static void write_pair(struct wg_page *page, const struct wg_pair *pair, struct roots roots)
{
    const struct wg_kernel_report *first = pair->before ? pair->before : pair->after;
    wg_page_line(page, 0, 4);
    write_name(page, first, true);
    if (pair->before && pair->after) {
        write_comparison(page, pair);
    } else {
        wg_page_topic(page, "measured");
        wg_page_put(page, WG_STYLE_PLAIN, "%s a launch, %s in all",
                    wg_quantity_time(first->measured_us).text,
                    wg_quantity_time(first->total_us).text);
    }
    page->root = roots.before;
    write_findings(page, pair->before, &pair->gone, WG_STYLE_GOOD, "gone");
    page->root = roots.after;
    write_findings(page, pair->after, &pair->fresh, WG_STYLE_WARNING, "new");
    if (pair->outcome != WG_PAIR_SAME)
        write_findings(page, pair->after, &pair->kept, WG_STYLE_NOTE, "remains");
}

static bool is_quiet(const struct wg_pair *pair)
{
    return pair->outcome == WG_PAIR_SAME && pair->match == WG_MATCH_LAUNCH && !pair->is_slower &&
           pair->gone.count + pair->fresh.count == 0;
}

static void write_outcome(struct wg_page *page, const struct wg_diff *diff,
                          enum wg_pair_outcome outcome, struct roots roots)
{
    size_t count = 0, quiet = 0;
    for (const struct wg_pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++) {
        if (pair->outcome != outcome)
            continue;
        if (count + quiet == 0)
            wg_page_heading(page, headings[outcome]);
        if (is_quiet(pair)) {
            quiet++;
        } else if (count++ < page->top) {
            if (count > 1)
                wg_page_gap(page);
            write_pair(page, pair, roots);
        }
    }
    wg_page_more(page, count, "kernel");
    if (quiet > 0) {
        wg_page_line(page, 0, 0);
        wg_page_put(page, WG_STYLE_PLAIN, "%zu %skernel%s with unchanged findings.", quiet,
                    count ? "other " : "", wg_plural(quiet));
    }
}

static void write_command(struct wg_page *page, const char *topic, const struct wg_report *report)
{
    wg_page_topic(page, topic);
    wg_page_clip(page, WG_STYLE_BOLD, report->profile->command ? report->profile->command : "");
}

static void write_alarms(struct wg_page *page, const struct wg_notes *alarms, enum wg_style style,
                         const char *kind)
{
    for (size_t i = 0; i < alarms->count && i < MOST_REGRESSIONS; i++) {
        wg_page_line(page, 0, 4);
        wg_page_put(page, style, "%s: ", kind);
        wg_page_put(page, WG_STYLE_PLAIN, "%s", alarms->items[i]);
    }
    wg_page_line(page, 0, 0);
    if (alarms->count > MOST_REGRESSIONS)
        wg_page_put(page, style, "... and %zu more.", alarms->count - MOST_REGRESSIONS);
}

static void write_gate(struct wg_page *page, const struct wg_diff *diff)
{
    write_alarms(page, &diff->regressions, WG_STYLE_BAD, "regression");
    if (!diff->is_judged && diff->regressions.count == 0)
        wg_page_put(page, WG_STYLE_WARNING,
                    "Not judged: the profiles have no counts or predictions to compare.");
    else if (diff->regressions.count == 0)
        wg_page_put(page, WG_STYLE_GOOD, "No regression above %s in counts or predicted time.",
                    wg_quantity_share(diff->tolerance).text);
    if (diff->slowdowns.count > 0 && !diff->fails_on_slowdown) {
        write_alarms(page, &diff->slowdowns, WG_STYLE_WARNING, "slowdown");
        wg_page_line(page, 0, 0);
        wg_page_put(page, WG_STYLE_PLAIN,
                    "A busy machine can cause a slowdown too, so it fails a build only with "
                    "--fail-on-slowdown.");
    }
    wg_page_notes(page, 0, &diff->notes);
}

void wg_text_diff(struct wg_page *page, const struct wg_diff *diff, const char *wanted_root)
{
    WG_AUTO_FREE char *before_root = wg_source_root(diff->before, wanted_root);
    WG_AUTO_FREE char *after_root = wg_source_root(diff->after, wanted_root);
    wg_page_put(page, WG_STYLE_BOLD, "GPU time of all launches");
    write_command(page, "before", diff->before);
    write_command(page, "after", diff->after);
    write_change(page, "measured", wg_quantity_time, diff->before->total_us, diff->after->total_us);
    write_change(page, "predicted", wg_quantity_time, diff->predicted_before_us,
                 diff->predicted_after_us);
    write_change(page, "wall", wg_quantity_time, diff->before->time.wall_us,
                 diff->after->time.wall_us);
    write_gate(page, diff);
    wg_text_actions_taken(page, diff);
    for (enum wg_pair_outcome outcome = WG_PAIR_WORSE; outcome <= WG_PAIR_SAME; outcome++)
        write_outcome(page, diff, outcome, (struct roots){before_root, after_root});
    page->root = NULL;
}
