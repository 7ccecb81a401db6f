#include "analyzer/actions/action.h"

#include <string.h>

#include "analyzer/sentences.h"
#include "base/memory.h"

enum { MOST_LOCATIONS = 32 };

void wg_action_clear(struct wg_action *action)
{
    free(action->title);
    free(action->advice);
    wg_notes_clear(&action->steps);
    wg_notes_clear(&action->conditions);
    wg_notes_clear(&action->arrays);
    wg_notes_clear(&action->notes);
    free(action->kernels);
    wg_locations_destroy(action->locations, action->location_count);
    *action = (struct wg_action){0};
}

void wg_action_locate(const struct wg_profile *profile, const char *file, uint32_t line,
                      int64_t offset, struct wg_action *action)
{
    for (size_t i = 0; i < action->location_count; i++) {
        const struct wg_frame *at = &action->locations[i].at;
        if (!file || (at->file && at->line == line && strcmp(at->file, file) == 0))
            return;
    }
    if (action->location_count < MOST_LOCATIONS)
        *WG_APPEND(action->locations, action->location_count) =
            (struct wg_location){wg_frame_create(profile, file, line), .offset = offset};
}

void wg_action_add_cures(uint32_t cures, struct wg_action *action)
{
    action->cures |= cures;
    for (int cure = 0; cure < WG_CURES; cure++)
        if (cures & WG_CURE_BIT(cure) && wg_cure_condition(cure))
            wg_notes_add(&action->conditions, "%s", wg_cure_condition(cure));
}

char *wg_action_advice(const struct wg_action *action)
{
    char *advice = wg_format("%s", action->advice);
    for (size_t i = 0; i < action->steps.count; i++)
        wg_sentence_add(&advice, "%s", action->steps.items[i]);
    for (size_t i = 0; i < action->conditions.count; i++)
        wg_sentence_add(&advice, "%s%s", i == 0 ? "Must stay true: " : "",
                        action->conditions.items[i]);
    return advice;
}
