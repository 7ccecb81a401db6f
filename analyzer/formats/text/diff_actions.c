/* In a comparison: the first report's actions, and what came of them. */
#include "analyzer/formats/text/sections.h"

void wg_text_actions_taken(struct wg_page *page, const struct wg_diff *diff)
{
    static const char *const fates[] = {"not taken", "in part", "taken"};
    double run_us = wg_run_us(diff->before), promised_us = 0, achieved_us = 0;
    size_t taken_count = 0;
    for (size_t i = 0; i < diff->action_count && i < page->top; i++) {
        const struct wg_action_uptake *taken = &diff->actions[i];
        if (i == 0)
            wg_page_heading(page, "Actions of the first report");
        wg_page_topic(page, fates[taken->uptake]);
        wg_page_put(page, taken->uptake == WG_NOT_TAKEN ? WG_STYLE_DIM : WG_STYLE_BOLD, "%s",
                    taken->action->title);
        if (taken->uptake == WG_NOT_TAKEN)
            continue;
        wg_page_topic(page, "");
        wg_page_put(page, WG_STYLE_PLAIN, "promised %s of %s (%s), achieved %s",
                    wg_quantity_share(taken->action->saved_us / run_us).text,
                    wg_text_run_name(diff->before), wg_evidence_name(taken->action->evidence),
                    wg_quantity_share(taken->achieved_us / run_us).text);
        promised_us += taken->action->saved_us;
        achieved_us += taken->achieved_us;
        taken_count++;
    }
    wg_page_more(page, diff->action_count, "action");
    if (taken_count < 2)
        return;
    wg_page_topic(page, "together");
    wg_page_put(page, WG_STYLE_BOLD, "promised %s, achieved %s",
                wg_quantity_share(promised_us / run_us).text,
                wg_quantity_share(achieved_us / run_us).text);
}
