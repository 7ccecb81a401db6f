#include "analyzer/formats/reporter.h"
#include "analyzer/formats/source.h"
#include "analyzer/formats/text/sections.h"
#include "base/memory.h"

static void write_root(struct wg_page *page, const struct wg_report *report,
                       const struct wg_todo_list *todo)
{
    bool has_paths = false;
    for (size_t i = 0; i < report->action_count; i++)
        has_paths |= report->actions[i].location_count > 0 && report->actions[i].locations->at.file;
    for (size_t i = 0; i < todo->task_count; i++) {
        const struct wg_finding *finding = todo->tasks[i].items->finding;
        has_paths |= finding->location_count > 0 && finding->locations->at.file;
    }
    if (has_paths) {
        wg_page_gap(page);
        wg_page_line(page, 0, 2);
        wg_page_put(page, WG_STYLE_DIM, "Paths are relative to %s", page->root);
    }
}

static struct wg_error *write_report(const struct wg_report *report,
                                     const struct wg_write_options *options, FILE *out)
{
    WG_AUTO_FREE char *root = wg_source_root(report, options->source_root);
    WG_CLEANUP(wg_todo_list_clear) struct wg_todo_list todo = wg_todo_list_make(report);
    struct wg_page page = {
        .out = out, .colour = options->colour, .top = options->top, .root = root};
    wg_text_summary(&page, report, &todo);
    wg_text_actions(&page, report);
    wg_text_todo_list(&page, report, &todo);
    wg_text_gaps(&page, report);
    wg_text_calls(&page, &report->time);
    wg_text_ranges(&page, &report->time);
    wg_text_ranks(&page, report);
    wg_text_kernels(&page, report);
    write_root(&page, report, &todo);
    wg_text_invite_trials(&page, report);
    wg_page_end_line(&page);
    return NULL;
}

static void write_diff(const struct wg_diff *diff, const struct wg_write_options *options,
                       FILE *out)
{
    struct wg_page page = {.out = out, .colour = options->colour, .top = options->top};
    wg_text_diff(&page, diff, options->source_root);
    wg_page_end_line(&page);
}

const struct wg_reporter wg_reporter_text = {"text", ".txt", write_report, write_diff};
