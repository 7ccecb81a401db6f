#include "analyzer/formats/json/document.h"

#include <math.h>
#include <string.h>

static json_t *frame_json(const struct wg_frame *frame)
{
    json_t *json = json_object();
    json_object_set_new(json, "file", wg_json_text(frame->file));
    json_object_set_new(json, "line", frame->file ? json_integer(frame->line) : json_null());
    json_object_set_new(json, "text",
                        frame->text ? wg_json_source_line(frame->text, strlen(frame->text))
                                    : json_null());
    return json;
}

json_t *wg_json_place(const struct wg_location *location)
{
    json_t *json = frame_json(&location->at);
    json_object_set_new(json, "offset", json_integer(location->offset));
    return json;
}

static json_t *location_json(const struct wg_location *location)
{
    json_t *json = wg_json_place(location), *callers = json_array();
    for (size_t i = 0; i < location->caller_count; i++)
        json_array_append_new(callers, frame_json(&location->callers[i]));
    json_object_set_new(json, "inlined_at", callers);
    json_object_set_new(json, "requests", wg_json_count(location->requests));
    json_object_set_new(json, "sectors", wg_json_count(location->sectors));
    json_object_set_new(json, "ideal_sectors", wg_json_count(location->ideal_sectors));
    return json;
}

static json_t *lanes_json(const struct wg_lanes *lanes)
{
    if (!lanes->mask)
        return json_null();
    json_t *addresses = json_array();
    for (unsigned lane = 0; lane < WG_LANES; lane++)
        json_array_append_new(addresses, lanes->mask >> lane & 1
                                             ? wg_json_count((double)lanes->address[lane])
                                             : json_null());
    return json_pack("{s:I, s:o}", "width_bytes", (json_int_t)lanes->width_bytes, "addresses",
                     addresses);
}

json_t *wg_json_finding(const struct wg_finding *finding)
{
    json_t *json = json_object(), *locations = json_array();
    for (size_t i = 0; i < finding->location_count; i++)
        json_array_append_new(locations, location_json(&finding->locations[i]));
    json_object_set_new(json, "pattern", wg_json_text(finding->pattern));
    json_object_set_new(json, "verdict", wg_json_text(wg_verdict_name(finding->verdict)));
    json_object_set_new(json, "coalescing", json_boolean(finding->is_coalescing));
    json_object_set_new(json, "access", wg_json_text(wg_access_name(finding->access)));
    json_object_set_new(json, "array", wg_json_text(finding->array));
    json_object_set_new(json, "array_label", wg_json_text(finding->array_label));
    json_object_set_new(json, "summary", wg_json_text(finding->summary));
    json_object_set_new(json, "description", wg_json_text(finding->description));
    json_object_set_new(json, "advice", wg_json_text(finding->advice));
    json_object_set_new(json, "cures", wg_json_cures(finding->cures));
    json_object_set_new(json, "element_bytes", wg_json_count(finding->element_bytes));
    json_object_set_new(json, "stride_bytes", wg_json_count(finding->stride_bytes));
    json_object_set_new(json, "pitch_bytes", wg_json_count(finding->pitch_bytes));
    json_object_set_new(json, "requests", wg_json_count(finding->requests));
    json_object_set_new(json, "sectors", wg_json_count(finding->sectors));
    json_object_set_new(json, "ideal_sectors", wg_json_count(finding->ideal_sectors));
    json_object_set_new(json, "saved_us", wg_json_number(finding->saved_us));
    json_object_set_new(json, "predicted_saved_share", wg_json_number(finding->predicted_share));
    json_object_set_new(json, "saved_share", wg_json_number(finding->saved_share));
    json_object_set_new(json, "evidence",
                        isnan(finding->saved_us)
                            ? json_null()
                            : json_string(wg_evidence_name(wg_finding_evidence(finding))));
    json_object_set_new(json, "saved_program_share", wg_json_number(finding->saved_program_share));
    json_object_set_new(json, "saving_is_bound", json_boolean(finding->saving_is_bound));
    json_object_set_new(json, "repeats_cure", json_boolean(finding->repeats_cure));
    json_object_set_new(json, "locations", locations);
    json_object_set_new(json, "lanes_now", lanes_json(&finding->lanes_now));
    json_object_set_new(json, "lanes_cured", lanes_json(&finding->lanes_cured));
    json_object_set_new(json, "notes", wg_json_notes(&finding->notes));
    return json;
}
