/* The parts of the JSON report that are about the whole program. */
#include "analyzer/formats/json/document.h"

#include "analyzer/actions/actions.h"

static json_t *program_json(const struct wg_report *report)
{
    struct wg_headline headline = wg_headline_of(report);
    json_t *json = json_object();
    json_object_set_new(json, "runs", json_integer(report->profile->runs));
    json_object_set_new(json, "wall_us", wg_json_number(report->time.wall_us));
    json_object_set_new(json, "kernel_us", wg_json_number(report->total_us));
    json_object_set_new(json, "copy_us", wg_json_number(report->time.copy_us));
    json_object_set_new(json, "idle_us", wg_json_number(report->time.idle_us));
    json_object_set_new(json, "saved_us", wg_json_number(headline.saved_us));
    json_object_set_new(json, "measured_saved_us", wg_json_number(headline.measured_us));
    json_object_set_new(json, "has_trials", json_boolean(wg_report_has_trials(report)));
    return json;
}

static json_t *array_json(const struct wg_report *report, const struct wg_program_array *array)
{
    const struct wg_layout *layout =
        array->layout == WG_NO_LAYOUT ? NULL : &report->layouts[array->layout].layout;
    bool has_records =
        layout && layout->cure != WG_TRIAL_PAD && !report->layouts[array->layout].has_rows;
    return json_pack("{s:o, s:o, s:o, s:[]}", "name", wg_json_text(array->name), "bytes",
                     wg_json_count((double)(array->end - array->start)), "record_bytes",
                     has_records ? json_integer(layout->record_bytes) : json_null(), "uses");
}

/* By way of the kernels, since the report may show only some of them. */
static json_t *arrays_json(const struct wg_report *report)
{
    json_t *all = json_array(), *used = json_array(), *array;
    for (size_t i = 0; i < report->array_count; i++)
        json_array_append_new(all, array_json(report, &report->arrays[i]));
    for (size_t k = 0; k < report->kernel_count; k++) {
        const struct wg_kernel_report *kernel = &report->kernels[k];
        for (const struct wg_array_use *use = kernel->uses; use < kernel->uses + kernel->use_count;
             use++)
            json_array_append_new(json_object_get(json_array_get(all, use->array), "uses"),
                                  json_pack("{s:I, s:o, s:b, s:b}", "kernel", (json_int_t)k,
                                            "array", wg_json_text(use->name), "reads", use->is_read,
                                            "writes", use->is_written));
    }
    for (size_t i = 0; (array = json_array_get(all, i)); i++)
        if (json_array_size(json_object_get(array, "uses")) > 0)
            json_array_append(used, array);
    json_decref(all);
    return used;
}

static json_t *calls_json(const struct wg_run_time *time)
{
    json_t *list = json_array();
    for (const struct wg_call_total *total = time->calls; total < time->calls + time->call_count;
         total++)
        json_array_append_new(
            list,
            json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "kind",
                      wg_operation_name(total->kind), "api", wg_json_text(total->call->api), "file",
                      wg_json_text(total->call->file), "line",
                      total->call->file ? json_integer(total->call->line) : json_null(), "count",
                      wg_json_count((double)total->count), "pageable",
                      wg_json_count((double)total->pageable_count), "bytes",
                      wg_json_count(total->bytes), "total_us", wg_json_number(total->total_us)));
    return list;
}

static json_t *ranges_json(const struct wg_run_time *time)
{
    json_t *list = json_array();
    for (const struct wg_range_total *range = time->ranges;
         range < time->ranges + time->range_count; range++)
        json_array_append_new(list,
                              json_pack("{s:o, s:o, s:o, s:o}", "name", wg_json_text(range->name),
                                        "launches", wg_json_count((double)range->launches),
                                        "kernel_us", wg_json_number(range->kernel_us), "copy_us",
                                        wg_json_number(range->copy_us)));
    return list;
}

void wg_json_add_program(json_t *json, const struct wg_report *report)
{
    json_t *actions = json_array();
    for (size_t i = 0; i < report->action_count; i++)
        if (wg_report_shows(report, &report->actions[i]))
            json_array_append_new(actions, wg_json_action(report, &report->actions[i]));
    json_object_set_new(json, "program", program_json(report));
    json_object_set_new(json, "actions", actions);
    json_object_set_new(json, "arrays", arrays_json(report));
    json_object_set_new(json, "calls", calls_json(&report->time));
    json_object_set_new(json, "ranges", ranges_json(&report->time));
}
