#include <math.h>

#include "analyzer/formats/text/sections.h"
#include "base/memory.h"

enum { TITLE_HANG = 3 };

static const char *const headings[] = {
    [WG_VERDICT_FIX] = "Findings to fix, kernel by kernel",
    [WG_VERDICT_INHERENT] = "Costly, with no mechanical cure",
    [WG_VERDICT_UNKNOWN] = "Not priced",
    [WG_VERDICT_HARMLESS] = "Leave alone: the cure would save little",
};

void wg_text_task_title(struct wg_page *page, const struct wg_report *report,
                        const struct wg_task *task)
{
    wg_page_line(page, 0, TITLE_HANG);
    wg_page_put(page, WG_STYLE_BOLD, "%s: ", task->kernel->label);
    if (task->verdict == WG_VERDICT_FIX && isfinite(task->saving.share)) {
        double now_us = wg_time_today_us(report, task->kernel);
        wg_page_put(page, WG_STYLE_PLAIN, "%s -> %s a launch, ", wg_quantity_time(now_us).text,
                    wg_quantity_time(now_us * (1 - task->saving.share)).text);
        wg_page_put(page, WG_STYLE_GOOD, "saves %s%s of kernel time",
                    task->saving_is_bound ? "at most " : "",
                    wg_quantity_share(task->saved_program_share).text);
        if (!task->saving_is_bound)
            wg_page_put(page, WG_STYLE_PLAIN, " (%s)", wg_evidence_name(task->saving.evidence));
    } else {
        wg_page_put(page, WG_STYLE_PLAIN, "%s a launch, takes %s of kernel time",
                    wg_quantity_time(task->kernel->measured_us).text,
                    wg_quantity_share(task->program_share).text);
    }
    if (task->class_count > 1)
        wg_page_put(page, WG_STYLE_PLAIN, " over %zu launch shapes", task->class_count);
}

/* The first finding of the whole report gets the picture. */
static void write_task(struct wg_page *page, const struct wg_report *report,
                       const struct wg_task *task, size_t number)
{
    wg_text_task_title(page, report, task);
    WG_AUTO_FREE const struct wg_finding **findings =
        wg_allocate(task->item_count, sizeof(const struct wg_finding *));
    for (size_t i = 0; i < task->item_count; i++)
        findings[i] = task->items[i].finding;
    size_t originals = 0;
    for (size_t i = 0; i < task->item_count; i++) {
        if (wg_finding_original(findings, i) != i || originals++ >= page->top)
            continue;
        wg_text_finding(page, task->items[i].kernel, findings, task->item_count, i);
        if (number == 1 && i == 0)
            wg_text_lanes(page, findings[i]);
    }
    wg_page_more(page, originals, "finding");
    if (task->verdict == WG_VERDICT_FIX || task->verdict == WG_VERDICT_INHERENT)
        wg_page_notes(page, TITLE_HANG, &task->kernel->notes);
}

void wg_text_todo_list(struct wg_page *page, const struct wg_report *report,
                       const struct wg_todo_list *todo)
{
    size_t number = 0;
    for (size_t first = 0, count; first < todo->task_count; first += count) {
        const struct wg_task *tasks = &todo->tasks[first];
        for (count = 1; first + count < todo->task_count; count++)
            if (tasks[count].verdict != tasks->verdict)
                break;
        wg_page_heading(page, headings[tasks->verdict]);
        for (size_t i = 0; i < count && i < page->top; i++) {
            if (i > 0)
                wg_page_gap(page);
            write_task(page, report, &tasks[i], ++number);
        }
        wg_page_more(page, count, "kernel");
    }
}
