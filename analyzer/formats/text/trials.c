/* What `prove` tried on one kernel. */
#include "analyzer/actions/edits.h"
#include "analyzer/formats/text/sections.h"
#include "base/compare.h"
#include "base/memory.h"

static void write_trial(struct wg_page *page, const struct wg_kernel_report *kernel,
                        const struct wg_trial *trial)
{
    WG_AUTO_FREE char *name = wg_trial_name(kernel, &trial->edit);
    wg_page_put(page, WG_STYLE_PLAIN, "%s: ", name);
    if (wg_trial_accepted(trial))
        wg_page_put(page, WG_STYLE_PLAIN, "%s -> %s, %s", wg_quantity_time(trial->baseline_us).text,
                    wg_quantity_time(trial->us).text, wg_trial_result_name(trial->result));
    else
        wg_page_put(page, WG_STYLE_WARNING, "%s%s%s", wg_trial_result_name(trial->result),
                    *trial->reason ? ", as " : "", trial->reason);
}

static int compare_trials(const void *left, const void *right)
{
    const struct wg_trial *a = *(const struct wg_trial *const *)left;
    const struct wg_trial *b = *(const struct wg_trial *const *)right;
    if (wg_trial_accepted(a) != wg_trial_accepted(b))
        return wg_trial_accepted(a) ? -1 : 1;
    int order = wg_trial_accepted(a) ? WG_COMPARE(a->us / a->baseline_us, b->us / b->baseline_us)
                                     : WG_COMPARE(a->result, b->result);
    return order ? order : WG_COMPARE(a, b);
}

/* The fastest few, and all that went wrong. */
void wg_text_trials(struct wg_page *page, const struct wg_kernel_report *kernel)
{
    enum { FASTEST_SHOWN = 4 };
    const struct wg_class *class = kernel->recorded;
    WG_AUTO_FREE const struct wg_trial **trials =
        wg_allocate(class->trial_count, sizeof(const struct wg_trial *));
    size_t count = 0, hidden = 0;
    for (size_t i = 0; i < class->trial_count; i++)
        if (class->trials[i].result != WG_TRIAL_UNTRIED)
            trials[count++] = &class->trials[i];
    qsort(trials, count, sizeof(const struct wg_trial *), compare_trials);
    for (size_t i = 0; i < count; i++) {
        if (i >= FASTEST_SHOWN && wg_trial_accepted(trials[i]) && page->top != SIZE_MAX) {
            hidden++;
            continue;
        }
        wg_page_topic(page, i == 0 ? "trials" : "");
        write_trial(page, kernel, trials[i]);
    }
    if (hidden > 0) {
        wg_page_topic(page, "");
        wg_page_put(page, WG_STYLE_DIM, "and %zu slower; --top all shows them", hidden);
    }
}
