#include "base/memory.h"
#include "collector/spool/config.h"
#include "collector/spool/excuses.h"
#include "record/import.h"
#include "record/traced_launch.h"

struct outcome {
    struct wg_traced_launch launch;
    struct wg_error *error;
};

struct import {
    const struct wg_plan *plan;
    struct outcome **outcomes; /* By class; NULL where there is no trace. */
    struct wg_class_finder finder;
    struct wg_excuses excuses;
    struct wg_notes failures;
};

static void keep_launch(struct import *import, struct wg_traced_launch *launch)
{
    size_t index = (size_t)launch->raw.head->id - 1;
    if (index < import->plan->class_count && wg_plan_awaits_trace(&import->plan->classes[index]) &&
        !import->outcomes[index]) {
        import->outcomes[index] = wg_allocate(1, sizeof(struct outcome));
        import->outcomes[index]->launch = *launch;
        *launch = (struct wg_traced_launch){0};
    }
    wg_traced_launch_clear(launch);
}

static void keep_failure(struct import *import, const struct wg_record *record)
{
    WG_AUTO_FREE char *text = wg_record_text(record);
    wg_notes_add(&import->failures, "The trace pass failed: %s.", text);
}

static struct wg_error *read_file(struct import *import, struct wg_span file)
{
    struct wg_spool_reader reader;
    WG_TRY(wg_spool_reader_open(file, &reader));
    struct wg_traced_launch launch = {0};
    for (struct wg_record record; wg_spool_reader_next(&reader, &record);) {
        wg_excuses_add(&import->excuses, &record);
        if (record.type == WG_RECORD_FAILURE)
            keep_failure(import, &record);
        if (record.type == WG_RECORD_SITES)
            wg_traced_launch_clear(&launch);
        wg_traced_launch_add(&launch, &import->finder, &record);
        if (launch.raw.head)
            keep_launch(import, &launch);
    }
    wg_traced_launch_clear(&launch);
    if (reader.header.met_size_limit)
        wg_notes_add(&import->failures, "The record of the trace pass reached " WG_SIZE_LIMIT ".");
    else if (reader.rest.size > 0)
        wg_notes_add(&import->failures, "The record of the trace pass ends early; the temporary "
                                        "folder may have been full.");
    return NULL;
}

/* Counts tell best. Without them the arguments must, which a graph's node does not have on record.
 */
static bool did_other_work(const struct wg_planned_class *class,
                           const struct wg_traced_launch *launch)
{
    if (class->counts.size > 0)
        return launch->differs_from_counts;
    return !(class->target.flags & WG_TARGET_IN_GRAPH) && launch->work &&
           launch->work->variant != class->target.variant;
}

static void write_trace(struct wg_writer *writer, uint32_t id, const struct wg_planned_class *class,
                        const struct wg_traced_launch *launch)
{
    if (did_other_work(class, launch)) {
        wg_write_note(writer, id, WG_PASS_TRACE,
                      "It was not traced: it did other work in the second run than in the first.");
        return;
    }
    wg_traced_launch_write(writer, id, launch);
    if (class->counts.size == 0)
        wg_write_note(writer, id, WG_PASS_TRACE,
                      "Its trace is from a second run, which is taken to have had the same data: "
                      "there are no counts to compare it with.");
}

/* Returns whether the second run never came to the class. */
static bool write_class(const struct import *import, struct wg_writer *writer, uint32_t id)
{
    const struct outcome *outcome = import->outcomes[id - 1];
    const struct wg_planned_class *class = &import->plan->classes[id - 1];
    const char *reason = wg_excuses_find(&import->excuses, class->row.shape);
    if (outcome && !outcome->error)
        write_trace(writer, id, class, &outcome->launch);
    else if (outcome)
        wg_write_note(writer, id, WG_PASS_TRACE, "Its trace was lost: %s.",
                      outcome->error->message);
    else
        wg_write_note(writer, id, WG_PASS_TRACE, "It was not traced, because %s.",
                      reason ? reason : "the second run did not repeat its launch");
    return !outcome && !reason;
}

static struct wg_error *write_traces(const struct import *import, const char *path,
                                     struct wg_second_ending ending)
{
    const struct wg_plan *plan = import->plan;
    struct wg_writer *writer = wg_writer_extend(path);
    wg_write_forget_trace_notes(writer);
    size_t missed = 0;
    for (size_t i = 0; i < plan->class_count; i++)
        if (wg_plan_awaits_trace(&plan->classes[i]))
            missed += write_class(import, writer, i + 1);
    for (size_t i = 0; i < import->failures.count; i++)
        wg_write_note(writer, 0, WG_PASS_TRACE, "%s", import->failures.items[i]);
    wg_write_runs(writer, 2);
    if (ending.is_interrupted)
        wg_write_incomplete(writer);
    if (ending.note)
        wg_write_note(writer, 0, WG_PASS_TRACE, "%s", ending.note);
    if (missed > 0 && import->failures.count == 0)
        wg_write_note(writer, 0, WG_PASS_TRACE,
                      "The second run did not repeat %zu of the %zu launches chosen from the "
                      "first; those kernels keep their times and counts.",
                      missed, plan->target_count);
    return wg_writer_publish(writer);
}

struct wg_error *wg_import_traces(const char *spool_folder, const char *path,
                                  const struct wg_plan *plan, struct wg_second_ending ending)
{
    struct import import = {plan, .outcomes = wg_allocate(plan->class_count, sizeof(void *))};
    for (size_t i = 0; i < plan->class_count; i++) {
        const struct wg_class_row *row = &plan->classes[i].row;
        wg_class_finder_add(&import.finder, row->shape, row->variant, i + 1);
        wg_class_finder_add(&import.finder, row->shape, -1, i + 1);
    }
    struct wg_spool_files spool;
    struct wg_error *error = wg_spool_files_open(spool_folder, WG_SPOOL_PREFIX, &spool);
    for (size_t i = 0; i < spool.count && !error; i++)
        error = read_file(&import, spool.files[i]);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < plan->class_count; i++) {
        struct outcome *outcome = import.outcomes[i];
        if (!outcome)
            continue;
        outcome->error = wg_traced_launch_pack(&outcome->launch, &plan->classes[i]);
        wg_recording_clear(&outcome->launch.recording);
    }
    if (!error)
        error = write_traces(&import, path, ending);
    for (size_t i = 0; i < plan->class_count; i++) {
        if (import.outcomes[i]) {
            wg_traced_launch_clear(&import.outcomes[i]->launch);
            wg_error_destroy(import.outcomes[i]->error);
        }
        free(import.outcomes[i]);
    }
    free(import.outcomes);
    wg_class_finder_clear(&import.finder);
    wg_excuses_clear(&import.excuses);
    wg_notes_clear(&import.failures);
    wg_spool_files_close(&spool);
    return error;
}
