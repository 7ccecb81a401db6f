#include "analyzer/formats/text/short.h"

#include "analyzer/formats/source.h"
#include "analyzer/formats/text/sections.h"
#include "base/memory.h"

void wg_text_write_short(const struct wg_report *report, const struct wg_write_options *options,
                         FILE *out)
{
    WG_AUTO_FREE char *root = wg_source_root(report, options->source_root);
    WG_CLEANUP(wg_todo_list_clear) struct wg_todo_list todo = wg_todo_list_make(report);
    struct wg_page page = {.out = out, .colour = options->colour, .root = root};
    wg_text_summary(&page, report, &todo);
    for (size_t i = 0; i < todo.task_count && i < options->top; i++) {
        const struct wg_task *task = &todo.tasks[i];
        if (task->verdict == WG_VERDICT_HARMLESS)
            break;
        wg_page_gap(&page);
        wg_text_task_title(&page, task, i + 1);
        wg_text_headline(&page, task->items, WG_STYLE_WARNING, "warning");
        if (task->item_count > 1)
            wg_page_put(&page, WG_STYLE_DIM, " and %zu more", task->item_count - 1);
    }
    wg_text_gaps(&page, report);
    wg_page_end_line(&page);
}
