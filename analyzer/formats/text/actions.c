/* The list of actions. */
#include <math.h>

#include "analyzer/actions/actions.h"
#include "analyzer/formats/commands.h"
#include "analyzer/formats/text/sections.h"
#include "base/memory.h"
#include "base/terminal.h"

enum { TITLE_HANG = 3, BODY = 8, MOST_KERNELS = 8 };

static void write_title(struct wg_page *page, const struct wg_report *report,
                        const struct wg_action *action, size_t number)
{
    WG_AUTO_FREE char *cures = wg_cure_names(action->cures, ", ");
    wg_page_line(page, 0, TITLE_HANG);
    wg_page_put(page, WG_STYLE_BOLD, "%zu. %s ", number, action->title);
    wg_page_put(page, WG_STYLE_DIM, "[%s]", cures);
    wg_page_line(page, TITLE_HANG, TITLE_HANG);
    wg_page_put(
        page, action->evidence == WG_BOUND ? WG_STYLE_PLAIN : WG_STYLE_GOOD, "saves %s%s, %s of %s",
        action->evidence == WG_BOUND ? "at most " : "", wg_quantity_time(action->saved_us).text,
        wg_quantity_share(action->saved_us / wg_run_us(report)).text, wg_text_run_name(report));
    if (action->evidence != WG_BOUND)
        wg_page_put(page, WG_STYLE_BOLD, " (%s)", wg_evidence_name(action->evidence));
}

static void write_kernels(struct wg_page *page, const struct wg_action *action, size_t most)
{
    for (size_t i = 0; i < action->kernel_count; i++) {
        const struct wg_changed_kernel *kernel = &action->kernels[i];
        /* The last is the one that loses most. */
        bool is_left_out =
            i >= most && !(i + 1 == action->kernel_count && kernel->after_us > kernel->before_us);
        if (is_left_out && i == most)
            wg_page_put(page, WG_STYLE_DIM, " ... of %zu kernels", action->kernel_count);
        if (is_left_out)
            continue;
        wg_page_line(page, TITLE_HANG, BODY);
        wg_page_put(page, WG_STYLE_PLAIN, "%s: %s -> %s a launch", kernel->label,
                    wg_quantity_time(kernel->before_us).text,
                    wg_quantity_time(kernel->after_us).text);
        if (kernel->evidence != action->evidence)
            wg_page_put(page, WG_STYLE_DIM, " (%s)", wg_evidence_name(kernel->evidence));
    }
}

static void write_body(struct wg_page *page, const struct wg_action *action)
{
    write_kernels(page, action, MOST_KERNELS);
    wg_text_places(page, action->kernel_count ? action->kernels->label : "", action->locations,
                   action->location_count);
    wg_text_remark(page);
    wg_page_put(page, WG_STYLE_GOOD, "%s", action->advice);
    for (size_t i = 0; i < action->steps.count; i++) {
        wg_text_remark(page);
        wg_page_put(page, WG_STYLE_GOOD, "%s", action->steps.items[i]);
    }
    for (size_t i = 0; i < action->conditions.count; i++) {
        wg_text_remark(page);
        wg_page_put(page, WG_STYLE_BOLD, "Must stay true: ");
        wg_page_put(page, WG_STYLE_PLAIN, "%s", action->conditions.items[i]);
    }
    wg_page_notes(page, BODY, &action->notes);
}

void wg_text_actions(struct wg_page *page, const struct wg_report *report)
{
    size_t number = 0;
    bool was_in_headline = false;
    for (const struct wg_action *action = report->actions;
         action < report->actions + report->action_count; action++) {
        if (!wg_report_shows(report, action) || number++ >= page->top)
            continue;
        if (number == 1 || action->is_in_headline != was_in_headline)
            wg_page_heading(page, action->is_in_headline
                                      ? "Do, in this order"
                                      : "Small gains and bounds, not counted above");
        else
            wg_page_gap(page);
        was_in_headline = action->is_in_headline;
        write_title(page, report, action, number);
        write_body(page, action);
    }
    wg_page_more(page, number, "action");
}

size_t wg_text_actions_briefly(struct wg_page *page, const struct wg_report *report, size_t most)
{
    size_t count = 0;
    for (; count < report->action_count && count < most; count++) {
        const struct wg_action *action = &report->actions[count];
        wg_page_gap(page);
        write_title(page, report, action, count + 1);
        write_kernels(page, action, 1);
        wg_text_places(page, action->kernel_count ? action->kernels->label : "", action->locations,
                       action->location_count > 0);
    }
    return count;
}

void wg_text_command(struct wg_page *page, const char *purpose, const char *command)
{
    WG_AUTO_FREE char *safe = wg_terminal_text(command);
    wg_page_gap(page);
    wg_page_line(page, 0, 0);
    wg_page_put(page, WG_STYLE_PLAIN, "%s", purpose);
    wg_page_end_line(page);
    fprintf(page->out, "  %s\n", safe); /* Whole, so that it can be pasted. */
}

void wg_text_invite_trials(struct wg_page *page, const struct wg_report *report)
{
    WG_AUTO_FREE char *command = wg_prove_command(report);
    if (command)
        wg_text_command(page, "No saving here is measured. To try the cures on the GPU:", command);
}
