#include "analyzer/formats/json/document.h"

#include <math.h>

#include "analyzer/actions/edits.h"
#include "analyzer/findings/evidence.h"
#include "base/memory.h"

static json_t *trial_json(const struct wg_kernel_report *kernel, const struct wg_trial *trial)
{
    bool is_timed = wg_trial_accepted(trial);
    WG_AUTO_FREE char *name = wg_trial_name(kernel, &trial->edit);
    json_t *json = json_object();
    json_object_set_new(json, "cures", wg_json_cures(trial->edit.cures));
    json_object_set_new(json, "name", wg_json_text(name));
    json_object_set_new(json, "result", json_string(wg_trial_result_name(trial->result)));
    json_object_set_new(json, "baseline_us",
                        wg_json_number(trial->baseline_us > 0 ? trial->baseline_us : NAN));
    json_object_set_new(json, "us", wg_json_number(is_timed ? trial->us : NAN));
    json_object_set_new(json, "noise_us", wg_json_number(is_timed ? trial->noise_us : NAN));
    const double *predictions = kernel->trial_predictions;
    json_object_set_new(
        json, "predicted_saved_share",
        wg_json_number(predictions ? predictions[trial - kernel->recorded->trials] : NAN));
    json_object_set_new(json, "grid", wg_json_triple(trial->edit.grid));
    json_object_set_new(json, "block", wg_json_triple(trial->edit.block));
    json_object_set_new(json, "registers", json_integer(trial->registers));
    json_object_set_new(json, "reason", wg_json_text(*trial->reason ? trial->reason : NULL));
    return json;
}

void wg_json_add_trials(json_t *json, const struct wg_kernel_report *kernel)
{
    const struct wg_class *class = kernel->recorded;
    const struct wg_trial *fastest = wg_fastest_trial(class);
    json_t *trials = json_array(), *untried = json_array();
    for (const struct wg_trial *trial = class->trials; trial < class->trials + class->trial_count;
         trial++) {
        if (trial->result != WG_TRIAL_UNTRIED)
            json_array_append_new(trials, trial_json(kernel, trial));
        else
            json_array_append_new(untried,
                                  json_pack("{s:o, s:o}", "cures", wg_json_cures(trial->edit.cures),
                                            "reason", wg_json_text(trial->reason)));
    }
    json_object_set_new(json, "proven_us", wg_json_number(fastest ? fastest->us : NAN));
    json_object_set_new(json, "proven_cures", wg_json_cures(fastest ? fastest->edit.cures : 0));
    json_object_set_new(json, "trials", trials);
    json_object_set_new(json, "untried", untried);
}
