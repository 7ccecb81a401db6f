/* SARIF 2.1.0, for code scanning and editors. A rule's id is a pattern, or "action/" and a cure. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analyzer/actions/actions.h"
#include "analyzer/formats/json/value.h"
#include "analyzer/formats/reporter.h"
#include "analyzer/formats/source.h"
#include "analyzer/formats/todo_list.h"
#include "base/hash.h"
#include "base/memory.h"

#define ROOT_ID "SRCROOT"

enum { MOST_RESULTS = 25000 }; /* GitHub rejects a run with more. */

struct run {
    const struct wg_report *report;
    char *root;
    json_t *rules, *results;
    json_t *occurrences; /* Counts the results of each fingerprint. */
};

static json_t *uri_json(const char *path)
{
    static const char unreserved[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    WG_AUTO_FREE char *uri = wg_allocate(strlen(path) + 1, strlen("%NN"));
    char *out = uri;
    for (const char *byte = path; *byte; byte++)
        out += sprintf(out, strchr(unreserved, *byte) ? "%c" : "%%%02X", (unsigned char)*byte);
    return json_sprintf("%s%s", path[0] == '/' ? "file://" : "", uri);
}

static json_t *message_json(const char *text)
{
    return json_pack("{s:o}", "text", wg_json_text(text));
}

/* The whole line, as a line table has no columns. */
static json_t *region_json(const struct wg_frame *frame)
{
    json_int_t line = frame->line > 0 ? frame->line : 1, characters = 0;
    for (const char *byte = frame->text; byte && *byte; byte++)
        characters += (*byte & 0xc0) != 0x80;
    json_t *snippet = frame->text ? json_pack("{s:o}", "text",
                                              wg_json_source_line(frame->text, strlen(frame->text)))
                                  : NULL;
    return json_pack("{s:I, s:i, s:I, s:I, s:o*}", "startLine", line, "startColumn", 1, "endLine",
                     line, "endColumn", characters + 1, "snippet", snippet);
}

static json_t *physical_json(const struct run *run, const struct wg_frame *frame)
{
    if (!frame->file)
        return NULL;
    const char *path = wg_source_relative(frame->file, run->root);
    return json_pack("{s:{s:o, s:s*}, s:o*}", "artifactLocation", "uri", uri_json(path),
                     "uriBaseId", path[0] == '/' ? NULL : ROOT_ID, "region", region_json(frame));
}

/* Code scanning refuses a result without a file, so the profile stands in for an unknown one. */
static json_t *anchor_json(const struct run *run, const struct wg_location *locations, size_t count)
{
    const char *path = run->report->profile->path;
    struct wg_frame profile = {path ? basename(path) : "profile.wgp", 1, NULL};
    return physical_json(run, count > 0 && locations->at.file ? &locations->at : &profile);
}

static json_t *location_json(const struct run *run, const struct wg_task_item *item)
{
    const struct wg_finding *finding = item->finding;
    return json_pack("{s:o, s:[{s:o, s:o, s:s}]}", "physicalLocation",
                     anchor_json(run, finding->locations, finding->location_count),
                     "logicalLocations", "name", wg_json_text(item->kernel->name), "decoratedName",
                     wg_json_text(item->kernel->recorded->name), "kind", "function");
}

static void add_related(json_t *list, json_t *physical, const char *message)
{
    if (physical)
        json_array_append_new(list, json_pack("{s:I, s:o, s:o}", "id",
                                              (json_int_t)json_array_size(list), "physicalLocation",
                                              physical, "message", message_json(message)));
}

static json_t *related_json(const struct run *run, const struct wg_finding *finding)
{
    json_t *list = json_array();
    for (size_t i = 0; i < finding->location_count; i++) {
        const struct wg_location *location = &finding->locations[i];
        if (i > 0)
            add_related(list, physical_json(run, &location->at), "The same cause shows here.");
        for (size_t j = 0; i == 0 && j < location->caller_count; j++)
            add_related(list, physical_json(run, &location->callers[j]), "Inlined here.");
    }
    return list;
}

/* Leaves out blanks, so that indenting a line anew does not make a new result. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        if (!strchr(" \t\r", *text))
            hash = wg_hash(hash, text, 1);
    return wg_hash(hash, "", 1);
}

static json_t *fingerprint_of(struct run *run, const char *const *parts, size_t count)
{
    uint64_t hash = WG_HASH_START;
    for (size_t i = 0; i < count; i++)
        hash = hash_text(hash, parts[i]);
    WG_AUTO_FREE char *key = wg_format("%016" PRIx64, hash);
    json_int_t occurrence = json_integer_value(json_object_get(run->occurrences, key)) + 1;
    json_object_set_new(run->occurrences, key, json_integer(occurrence));
    WG_AUTO_FREE char *print = wg_format("%s:%lld", key, occurrence);
    return json_pack("{s:s, s:s}", "warpgauge/v1", print, "primaryLocationLineHash", print);
}

/* Holds no line number, geometry or figure, all of which change while the fault stays. */
static json_t *fingerprint_json(struct run *run, const struct wg_task_item *item)
{
    const struct wg_finding *finding = item->finding;
    const struct wg_frame *at = finding->location_count ? &finding->locations->at : NULL;
    const char *parts[] = {item->kernel->name,
                           finding->pattern,
                           wg_access_name(finding->access),
                           finding->array,
                           at && at->file ? basename(at->file) : NULL,
                           at ? at->text : NULL};
    return fingerprint_of(run, parts, WG_COUNT(parts));
}

static size_t rule_index(struct run *run, const char *rule, const char *summary)
{
    size_t count = json_array_size(run->rules);
    for (size_t i = 0; i < count; i++) {
        const json_t *id = json_object_get(json_array_get(run->rules, i), "id");
        if (strcmp(json_string_value(id), rule) == 0)
            return i;
    }
    WG_AUTO_FREE char *help = wg_format(
        "%s Each result gives the cure and what it saves; 'warpgauge report' shows the accesses.",
        summary);
    json_array_append_new(
        run->rules, json_pack("{s:s, s:o, s:o, s:o, s:{s:[s]}}", "id", rule, "shortDescription",
                              message_json(summary), "fullDescription", message_json(summary),
                              "help", message_json(help), "properties", "tags", "performance"));
    return count;
}

static json_t *result_message(const struct wg_task_item *item)
{
    const struct wg_finding *finding = item->finding;
    WG_AUTO_FREE char *price =
        isfinite(finding->saved_us)
            ? wg_format("The cure saves %s%.1f us a launch, %.1f%% of kernel time (%s).",
                        finding->saving_is_bound ? "at most " : "", finding->saved_us,
                        100 * finding->saved_program_share,
                        wg_evidence_name(wg_finding_evidence(finding)))
            : wg_format("The cure is not priced.");
    WG_AUTO_FREE char *text = wg_format("In %s, %s. %s %s", item->kernel->label,
                                        finding->description, finding->advice, price);
    return message_json(text);
}

static void add_result(struct run *run, const struct wg_task_item *item)
{
    const struct wg_finding *finding = item->finding;
    bool warns = finding->verdict == WG_VERDICT_FIX || finding->verdict == WG_VERDICT_UNKNOWN;
    json_t *json = json_object();
    json_object_set_new(json, "ruleId", json_string(finding->pattern));
    json_object_set_new(
        json, "ruleIndex",
        json_integer((json_int_t)rule_index(run, finding->pattern, finding->summary)));
    json_object_set_new(json, "level", json_string(warns ? "warning" : "note"));
    json_object_set_new(json, "message", result_message(item));
    json_object_set_new(json, "locations", json_pack("[o]", location_json(run, item)));
    json_object_set_new(json, "relatedLocations", related_json(run, finding));
    json_object_set_new(json, "partialFingerprints", fingerprint_json(run, item));
    json_object_set_new(json, "properties",
                        json_pack("{s:s*, s:s, s:o, s:o}", "evidence",
                                  isfinite(finding->saved_us)
                                      ? wg_evidence_name(wg_finding_evidence(finding))
                                      : NULL,
                                  "verdict", wg_verdict_name(finding->verdict), "saved_us",
                                  wg_json_number(finding->saved_us), "saved_program_share",
                                  wg_json_number(finding->saved_program_share)));
    json_array_append_new(run->results, json);
}

/* The other actions repeat findings. */
static bool is_news(const struct wg_action *action)
{
    return action->evidence == WG_MEASURED || action->cures >= WG_CURE(FUSE);
}

static void add_action(struct run *run, const struct wg_action *action)
{
    WG_AUTO_FREE char *rule = wg_format("action/%s", wg_cure_name(__builtin_ctz(action->cures)));
    WG_AUTO_FREE char *advice = wg_action_advice(action);
    WG_AUTO_FREE char *text = wg_format(
        "%s. %s It saves %.1f us, %.1f%% of the run (%s).", action->title, advice, action->saved_us,
        100 * action->saved_us / wg_run_us(run->report), wg_evidence_name(action->evidence));
    size_t index = rule_index(run, rule, "One edit, priced over the whole run.");
    json_array_append_new(
        run->results,
        json_pack("{s:s, s:I, s:s, s:o, s:[{s:o}], s:o, s:{s:s, s:o}}", "ruleId", rule, "ruleIndex",
                  (json_int_t)index, "level", action->is_in_headline ? "warning" : "note",
                  "message", message_json(text), "locations", "physicalLocation",
                  anchor_json(run, action->locations, action->location_count),
                  "partialFingerprints", fingerprint_of(run, (const char *[]){action->title}, 1),
                  "properties", "evidence", wg_evidence_name(action->evidence), "saved_us",
                  wg_json_number(action->saved_us)));
}

static void notify(json_t *list, const char *level, const char *text)
{
    json_array_append_new(list,
                          json_pack("{s:s, s:o}", "level", level, "message", message_json(text)));
}

/* An empty list of results must not pass for a clean bill where accesses went unseen. */
static json_t *invocation_json(const struct wg_report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->notes.count; i++)
        notify(list, "note", report->notes.items[i]);
    for (size_t i = 0; i < report->kernel_count; i++) {
        const struct wg_kernel_report *kernel = &report->kernels[i];
        if (kernel->coverage == WG_COVERAGE_TIMED || kernel->recorded->has_unseen_accesses) {
            WG_AUTO_FREE char *text = wg_format("Accesses of %s were not seen.", kernel->label);
            notify(list, "warning", text);
        } else if (kernel->is_predicted && kernel->prediction.unmodelled) {
            WG_AUTO_FREE char *text = wg_format("%s uses %s, which the model leaves out.",
                                                kernel->label, kernel->prediction.unmodelled);
            notify(list, "warning", text);
        }
    }
    return json_pack("{s:b, s:o}", "executionSuccessful", report->profile->complete,
                     "toolExecutionNotifications", list);
}

static struct wg_error *write_report(const struct wg_report *report,
                                     const struct wg_write_options *options, FILE *out)
{
    struct run run = {report, wg_source_root(report, options->source_root), json_array(),
                      json_array(), json_object()};
    WG_CLEANUP(wg_todo_list_clear) struct wg_todo_list todo = wg_todo_list_make(report);
    for (size_t i = 0; i < todo.task_count; i++)
        for (size_t j = 0; j < todo.tasks[i].item_count &&
                           json_array_size(run.results) + report->action_count < MOST_RESULTS;
             j++)
            add_result(&run, &todo.tasks[i].items[j]);
    for (size_t i = 0; i < report->action_count; i++)
        if (is_news(&report->actions[i]) && wg_report_shows(report, &report->actions[i]))
            add_action(&run, &report->actions[i]);
    json_t *json = json_pack("{s:{s:{s:s, s:s, s:o}}, s:{s:{s:o}}, s:[o], s:s, s:o}", "tool",
                             "driver", "name", "warpgauge", "semanticVersion", WG_VERSION, "rules",
                             run.rules, "originalUriBaseIds", ROOT_ID, "uri", uri_json(run.root),
                             "invocations", invocation_json(report), "columnKind",
                             "unicodeCodePoints", "results", run.results);
    wg_json_write(json_pack("{s:s, s:s, s:[o]}", "$schema",
                            "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
                            "runs", json),
                  out);
    json_decref(run.occurrences);
    free(run.root);
    return NULL;
}

const struct wg_reporter wg_reporter_sarif = {"sarif", ".sarif", write_report, NULL};
