#include "analyzer/formats/json/document.h"

static json_t *index_json(const struct wg_report *report, const struct wg_kernel_report *kernel)
{
    return kernel ? json_integer(kernel - report->kernels) : json_null();
}

static json_t *findings_json(const struct wg_finding_list *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings->count; i++)
        json_array_append_new(list, wg_json_finding(findings->items[i]));
    return list;
}

static json_t *pair_json(const struct wg_diff *diff, const struct wg_pair *pair)
{
    json_t *json = json_object();
    json_object_set_new(json, "name",
                        wg_json_text((pair->after ? pair->after : pair->before)->name));
    json_object_set_new(json, "before", index_json(diff->before, pair->before));
    json_object_set_new(json, "after", index_json(diff->after, pair->after));
    json_object_set_new(json, "matched_by", wg_json_text(wg_match_name(pair->match)));
    json_object_set_new(json, "outcome", wg_json_text(wg_pair_outcome_name(pair->outcome)));
    json_object_set_new(json, "reason", wg_json_text(pair->reason));
    json_object_set_new(json, "fused", json_boolean(pair->is_fused));
    json_object_set_new(json, "slowdown", json_boolean(pair->is_slower));
    json_object_set_new(json, "promised_gain", wg_json_number(pair->promised_gain));
    json_object_set_new(json, "achieved_gain", wg_json_number(pair->achieved_gain));
    json_object_set_new(json, "predicted_gain", wg_json_number(pair->predicted_gain));
    json_object_set_new(json, "findings_gone", findings_json(&pair->gone));
    json_object_set_new(json, "findings_new", findings_json(&pair->fresh));
    json_object_set_new(json, "findings_kept", findings_json(&pair->kept));
    return json;
}

static json_t *actions_json(const struct wg_diff *diff)
{
    json_t *list = json_array();
    for (const struct wg_action_uptake *taken = diff->actions;
         taken < diff->actions + diff->action_count; taken++)
        json_array_append_new(list, json_pack("{s:o, s:o, s:s, s:s, s:o, s:o}", "title",
                                              wg_json_text(taken->action->title), "cures",
                                              wg_json_cures(taken->action->cures), "evidence",
                                              wg_evidence_name(taken->action->evidence), "taken",
                                              wg_uptake_name(taken->uptake), "promised_us",
                                              wg_json_number(taken->action->saved_us),
                                              "achieved_us", wg_json_number(taken->achieved_us)));
    return list;
}

json_t *wg_json_diff(const struct wg_diff *diff)
{
    json_t *json = json_object(), *pairs = json_array();
    for (size_t i = 0; i < diff->pair_count; i++)
        json_array_append_new(pairs, pair_json(diff, &diff->pairs[i]));
    json_object_set_new(json, "format", json_integer(WG_JSON_FORMAT));
    json_object_set_new(json, "judged", json_boolean(diff->is_judged));
    json_object_set_new(json, "regression", json_boolean(diff->regressions.count > 0));
    json_object_set_new(json, "regressions", wg_json_notes(&diff->regressions));
    json_object_set_new(json, "slowdowns", wg_json_notes(&diff->slowdowns));
    json_object_set_new(json, "tolerance", wg_json_number(diff->tolerance));
    json_object_set_new(json, "predicted_before_us", wg_json_number(diff->predicted_before_us));
    json_object_set_new(json, "predicted_after_us", wg_json_number(diff->predicted_after_us));
    json_object_set_new(json, "notes", wg_json_notes(&diff->notes));
    json_object_set_new(json, "actions", actions_json(diff));
    json_object_set_new(json, "kernels", pairs);
    json_object_set_new(json, "before", wg_json_report(diff->before));
    json_object_set_new(json, "after", wg_json_report(diff->after));
    return json;
}
