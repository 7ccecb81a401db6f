#include "analyzer/formats/text/short.h"

#include "analyzer/formats/commands.h"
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
    bool has_actions = wg_text_actions_briefly(&page, report, options->top) > 0;
    for (size_t i = 0; !has_actions && i < todo.task_count && i < options->top; i++) {
        const struct wg_task *task = &todo.tasks[i];
        if (task->verdict == WG_VERDICT_HARMLESS)
            break;
        wg_page_gap(&page);
        wg_text_task_title(&page, report, task);
        wg_text_headline(&page, task->items, WG_STYLE_WARNING, "warning");
        if (task->item_count > 1)
            wg_page_put(&page, WG_STYLE_DIM, " and %zu more", task->item_count - 1);
    }
    wg_text_gaps(&page, report);
    WG_AUTO_FREE char *command = wg_report_command(report);
    wg_text_command(&page, "For the cures and the whole account:", command);
    wg_text_invite_trials(&page, report);
}
