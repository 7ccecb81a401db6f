#include "analyzer/formats/json/document.h"

#include <math.h>

#include "analyzer/formats/ranks.h"
#include "analyzer/formats/todo_list.h"
#include "base/memory.h"
#include "model/calibration.h"

static json_t *device_json(const struct wg_device *device)
{
    if (!device)
        return json_null();
    json_t *json = json_object();
    json_object_set_new(json, "name", wg_json_text(device->name));
    json_object_set_new(json, "architecture", json_integer(device->architecture));
    json_object_set_new(json, "sm_count", json_integer(device->sm_count));
    json_object_set_new(json, "warps_per_sm", json_integer(device->warps_per_sm));
    json_object_set_new(json, "l2_bytes", json_integer(device->l2_bytes));
    json_object_set_new(json, "memory_bytes", wg_json_count((double)device->memory_bytes));
    json_object_set_new(json, "driver_version", json_integer(device->driver_version));
    return json;
}

static json_t *calibration_json(const struct wg_report *report)
{
    if (!report->calibration)
        return json_null();
    json_t *json = json_object();
    json_object_set_new(json, "device", device_json(&report->calibration->device));
    json_object_set_new(json, "other_gpu", json_boolean(report->is_other_gpu));
    json_object_set_new(json, "created_unix_s", json_integer(report->calibration->created_unix_s));
    json_object_set_new(json, "notes", wg_json_notes(&report->calibration->notes));
    return json;
}

static json_t *task_json(const struct wg_report *report, const struct wg_task *task)
{
    json_t *json = json_object(), *items = json_array();
    for (const struct wg_task_item *item = task->items; item < task->items + task->item_count;
         item++)
        json_array_append_new(
            items, json_pack("{s:I, s:I}", "kernel", (json_int_t)(item->kernel - report->kernels),
                             "finding", (json_int_t)(item->finding - item->kernel->findings)));
    json_object_set_new(json, "verdict", wg_json_text(wg_verdict_name(task->verdict)));
    json_object_set_new(json, "kernel", json_integer(task->kernel - report->kernels));
    json_object_set_new(json, "classes", json_integer((json_int_t)task->class_count));
    json_object_set_new(json, "saved_us", wg_json_number(task->saving.us));
    json_object_set_new(json, "saved_share", wg_json_number(task->saving.share));
    json_object_set_new(json, "evidence", json_string(wg_evidence_name(task->saving.evidence)));
    json_object_set_new(json, "program_share", wg_json_number(task->program_share));
    json_object_set_new(json, "saved_program_share",
                        isfinite(task->saving.us) ? wg_json_number(task->saved_program_share)
                                                  : json_null());
    json_object_set_new(json, "saving_is_bound", json_boolean(task->saving_is_bound));
    json_object_set_new(json, "findings", items);
    return json;
}

static void add_todo_list(json_t *json, const struct wg_report *report)
{
    WG_CLEANUP(wg_todo_list_clear) struct wg_todo_list todo = wg_todo_list_make(report);
    json_t *tasks = json_array();
    for (size_t i = 0; i < todo.task_count; i++)
        json_array_append_new(tasks, task_json(report, &todo.tasks[i]));
    json_object_set_new(json, "saved_program_share", wg_json_number(todo.saved_program_share));
    json_object_set_new(json, "agenda", tasks);
}

json_t *wg_json_report(const struct wg_report *report)
{
    json_t *json = json_object(), *kernels = json_array();
    for (size_t i = 0; i < report->kernel_count; i++)
        json_array_append_new(kernels, wg_json_kernel(&report->kernels[i]));
    size_t rank_count;
    WG_AUTO_FREE struct wg_rank_time *ranks = wg_ranks_total(report, &rank_count);
    json_object_set_new(json, "format", json_integer(WG_JSON_FORMAT));
    json_object_set_new(json, "version", json_string(WG_VERSION));
    json_object_set_new(json, "command", wg_json_text(report->profile->command));
    json_object_set_new(json, "complete", json_boolean(report->profile->complete));
    json_object_set_new(json, "device", device_json(report->device));
    json_object_set_new(json, "calibration", calibration_json(report));
    json_object_set_new(json, "total_us", wg_json_number(report->total_us));
    json_object_set_new(json, "traced_share", wg_json_number(report->traced_share));
    json_object_set_new(json, "notes", wg_json_notes(&report->notes));
    wg_json_add_ranks(json, ranks, rank_count);
    wg_json_add_program(json, report);
    add_todo_list(json, report);
    json_object_set_new(json, "kernels", kernels);
    return json;
}
