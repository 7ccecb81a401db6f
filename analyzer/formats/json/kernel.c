#include "analyzer/formats/json/document.h"

#include <math.h>

#include "analyzer/formats/todo_list.h"
#include "analyzer/stalls.h"

static void add_launch(json_t *json, const struct wg_class *recorded)
{
    const struct wg_geometry *geometry = &recorded->geometry;
    json_object_set_new(json, "mangled_name", wg_json_text(recorded->name));
    json_object_set_new(json, "grid", wg_json_triple(geometry->grid));
    json_object_set_new(json, "least_blocks", wg_json_count((double)recorded->least_blocks));
    json_object_set_new(json, "most_blocks", wg_json_count((double)recorded->most_blocks));
    json_object_set_new(json, "traced_grid_share", wg_json_number(recorded->traced_grid_share));
    json_object_set_new(json, "nvtx_range", wg_json_text(recorded->nvtx_range));
    json_object_set_new(json, "block", wg_json_triple(geometry->block));
    json_object_set_new(json, "cluster", wg_json_triple(geometry->cluster));
    json_object_set_new(json, "registers", json_integer(geometry->registers));
    json_object_set_new(json, "shared_bytes", json_integer(geometry->shared_bytes));
    json_object_set_new(json, "local_bytes", json_integer(geometry->local_bytes));
    json_object_set_new(json, "launches", wg_json_count((double)recorded->launches));
    json_object_set_new(json, "has_unseen_accesses", json_boolean(recorded->has_unseen_accesses));
    wg_json_add_ranks(json, recorded->ranks, recorded->rank_count);
}

static json_t *resources_json(const struct wg_prediction *prediction)
{
    json_t *json = json_object();
    for (int i = 0; i < WG_RESOURCE_COUNT; i++)
        json_object_set_new(json, wg_resource_name(i), wg_json_number(prediction->resource_us[i]));
    return json;
}

static json_t *prediction_json(const struct wg_prediction *prediction)
{
    json_t *json = json_object();
    const struct wg_traffic *traffic = &prediction->traffic;
    json_object_set_new(json, "predicted_us", wg_json_number(prediction->time_us));
    json_object_set_new(json, "bound", wg_json_text(wg_resource_name(prediction->bound)));
    json_object_set_new(json, "next_bound", wg_json_text(wg_resource_name(prediction->next_bound)));
    json_object_set_new(json, "resources_us", resources_json(prediction));
    json_object_set_new(json, "l1_read_sectors", wg_json_count(traffic->l1_read_sectors));
    json_object_set_new(json, "l1_write_sectors", wg_json_count(traffic->l1_write_sectors));
    json_object_set_new(json, "l2_read_sectors", wg_json_count(traffic->l2_read_sectors));
    json_object_set_new(json, "l2_write_sectors", wg_json_count(traffic->l2_write_sectors));
    json_object_set_new(json, "dram_read_bytes", wg_json_count(traffic->dram_read_bytes));
    json_object_set_new(json, "dram_write_bytes", wg_json_count(traffic->dram_write_bytes));
    json_object_set_new(json, "footprint_bytes", wg_json_count(traffic->footprint_bytes));
    json_object_set_new(json, "resident_warps", json_integer(prediction->resident_warps));
    json_object_set_new(json, "waves", wg_json_number(prediction->waves));
    json_object_set_new(json, "unmodelled", wg_json_text(prediction->unmodelled));
    return json;
}

/* Without a prediction the same keys are there, and null. */
static void add_prediction(json_t *json, const struct wg_kernel_report *kernel)
{
    json_t *figures = prediction_json(&kernel->prediction), *value;
    const char *key;
    json_object_foreach(figures, key, value)
    {
        json_object_set(json, key, kernel->is_predicted ? value : json_null());
    }
    json_decref(figures);
    json_object_set_new(json, "predicted_fixed_us",
                        wg_json_number(kernel->is_predicted ? kernel->predicted_fixed_us : NAN));
}

static void add_stalls(json_t *json, const struct wg_kernel_report *kernel)
{
    json_t *shares = json_object(), *lines = json_array();
    for (int cause = 0; cause < WG_STALL_CAUSES && kernel->stall_count > 0; cause++)
        json_object_set_new(shares, wg_stall_name(cause),
                            wg_json_number(kernel->prediction.stall_shares[cause]));
    for (const struct wg_line_stall *stall = kernel->stalls;
         stall < kernel->stalls + kernel->stall_count; stall++) {
        json_t *line = wg_json_place(&stall->location);
        json_object_set_new(line, "cause", json_string(wg_stall_name(stall->cause)));
        json_object_set_new(line, "share", wg_json_number(stall->share));
        json_array_append_new(lines, line);
    }
    json_object_set_new(json, "stall_shares", shares);
    json_object_set_new(json, "stalls", lines);
}

static json_t *block_shapes_json(const struct wg_kernel_report *kernel)
{
    json_t *list = json_array();
    for (size_t i = 0; i < kernel->block_shape_count; i++) {
        const struct wg_block_shape *shape = &kernel->block_shapes[i];
        json_array_append_new(list, json_pack("{s:o, s:o}", "block", wg_json_triple(shape->block),
                                              "predicted_us", wg_json_number(shape->predicted_us)));
    }
    return list;
}

json_t *wg_json_kernel(const struct wg_kernel_report *kernel)
{
    json_t *json = json_object(), *findings = json_array();
    for (size_t i = 0; i < kernel->finding_count; i++)
        json_array_append_new(findings, wg_json_finding(&kernel->findings[i]));
    json_object_set_new(json, "name", wg_json_text(kernel->name));
    json_object_set_new(json, "label", wg_json_text(kernel->label));
    json_object_set_new(json, "library", wg_json_text(kernel->library));
    add_launch(json, kernel->recorded);
    json_object_set_new(json, "coverage", wg_json_text(wg_coverage_name(kernel->coverage)));
    json_object_set_new(json, "total_us", wg_json_number(kernel->total_us));
    json_object_set_new(json, "program_share", wg_json_number(kernel->program_share));
    json_object_set_new(json, "measured_us", wg_json_number(kernel->measured_us));
    json_object_set_new(json, "requests", wg_json_count(kernel->requests));
    json_object_set_new(json, "sectors", wg_json_count(kernel->sectors));
    json_object_set_new(json, "ideal_sectors", wg_json_count(kernel->ideal_sectors));
    add_prediction(json, kernel);
    json_object_set_new(json, "is_mispredicted",
                        json_boolean(kernel->is_predicted && !kernel->is_model_trusted));
    add_stalls(json, kernel);
    struct wg_joint_saving saving = wg_joint_saving(kernel, WG_VERDICT_FIX);
    json_object_set_new(json, "saved_us", wg_json_number(saving.us));
    json_object_set_new(json, "saved_share", wg_json_number(saving.share));
    wg_json_add_trials(json, kernel);
    json_object_set_new(json, "findings", findings);
    json_object_set_new(json, "block_shapes", block_shapes_json(kernel));
    json_object_set_new(json, "notes", wg_json_notes(&kernel->notes));
    return json;
}
