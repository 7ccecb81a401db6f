#include "analyzer/formats/json/document.h"

#include "analyzer/actions/actions.h"
#include "analyzer/sentences.h"
#include "base/memory.h"

json_t *wg_json_cures(uint32_t cures)
{
    json_t *list = json_array();
    /* A layout is named before the cures that go with it. */
    for (int is_layout = 1; is_layout >= 0; is_layout--)
        for (int cure = 0; cure < WG_CURES; cure++)
            if (cures & WG_CURE_BIT(cure) &&
                !!(WG_CURE_BIT(cure) & WG_TRIAL_LAYOUT_BITS) == is_layout)
                json_array_append_new(list, json_string(wg_cure_name(cure)));
    return list;
}

static json_t *kernels_json(const struct wg_action *action)
{
    json_t *list = json_array();
    for (const struct wg_changed_kernel *kernel = action->kernels;
         kernel < action->kernels + action->kernel_count; kernel++)
        json_array_append_new(list, json_pack("{s:o, s:o, s:o, s:o, s:o, s:s}", "name",
                                              wg_json_text(kernel->name), "label",
                                              wg_json_text(kernel->label), "launches",
                                              wg_json_count((double)kernel->launches), "before_us",
                                              wg_json_number(kernel->before_us), "after_us",
                                              wg_json_number(kernel->after_us), "evidence",
                                              wg_evidence_name(kernel->evidence)));
    return list;
}

json_t *wg_json_action(const struct wg_report *report, const struct wg_action *action)
{
    json_t *json = json_object(), *locations = json_array();
    for (size_t i = 0; i < action->location_count; i++)
        json_array_append_new(locations, wg_json_place(&action->locations[i]));
    WG_AUTO_FREE char *advice = wg_action_advice(action);
    json_object_set_new(json, "title", wg_json_text(action->title));
    json_object_set_new(json, "cures", wg_json_cures(action->cures));
    json_object_set_new(json, "arrays", wg_json_notes(&action->arrays));
    json_object_set_new(json, "evidence", json_string(wg_evidence_name(action->evidence)));
    json_object_set_new(json, "saved_us", wg_json_number(action->saved_us));
    json_object_set_new(json, "saved_run_share",
                        wg_json_number(action->saved_us / wg_run_us(report)));
    json_object_set_new(json, "headline", json_boolean(action->is_in_headline));
    json_object_set_new(json, "kernels", kernels_json(action));
    json_object_set_new(json, "advice", wg_json_text(advice));
    json_object_set_new(json, "edit", wg_json_text(action->advice));
    json_object_set_new(json, "steps", wg_json_notes(&action->steps));
    json_object_set_new(json, "conditions", wg_json_notes(&action->conditions));
    json_object_set_new(json, "locations", locations);
    json_object_set_new(json, "notes", wg_json_notes(&action->notes));
    return json;
}
