#include "base/map.h"
#include "base/memory.h"
#include "record/import.h"
#include "record/traced_launch.h"

struct outcome {
    struct wg_traced_launch launch;
    struct wg_error *error;
};

struct import {
    const struct wg_plan *plan;
    struct outcome **outcomes; /* By class; NULL where there is no trace. */
    struct wg_map *reasons;    /* By shape, a pointer to the latest text. */
    struct wg_notes failures;
};

static void keep_launch(struct import *import, struct wg_traced_launch *launch)
{
    size_t index = (size_t)launch->raw.head->class_id - 1;
    if (index < import->plan->class_count && import->plan->classes[index].target.class_id &&
        !import->outcomes[index]) {
        import->outcomes[index] = wg_allocate(1, sizeof(struct outcome));
        import->outcomes[index]->launch = *launch;
        *launch = (struct wg_traced_launch){0};
    }
    wg_traced_launch_clear(launch);
}

static void keep_text(struct import *import, const struct wg_record *record)
{
    WG_AUTO_FREE char *text = wg_record_text(record);
    const struct wg_spool_note *note = record->head;
    if (record->type == WG_RECORD_FAILURE) {
        wg_notes_add(&import->failures, "The trace pass failed: %s.", text);
        return;
    }
    char **reason = wg_map_find(import->reasons, note->shape);
    if (!reason)
        wg_map_add(&import->reasons, note->shape, reason = wg_allocate(1, sizeof *reason));
    free(*reason);
    *reason = wg_format("%s", text);
}

static void destroy_reason(void *reason)
{
    free(*(char **)reason);
    free(reason);
}

static struct wg_error *read_file(struct import *import, struct wg_span file)
{
    struct wg_spool_reader reader;
    WG_TRY(wg_spool_reader_open(file, &reader));
    struct wg_traced_launch launch = {0};
    for (struct wg_record record; wg_spool_reader_next(&reader, &record);) {
        if (record.type == WG_RECORD_NOTE || record.type == WG_RECORD_FAILURE)
            keep_text(import, &record);
        if (record.type == WG_RECORD_SITES)
            wg_traced_launch_clear(&launch);
        wg_traced_launch_add(&launch, import->plan, &record);
        if (launch.raw.head)
            keep_launch(import, &launch);
    }
    wg_traced_launch_clear(&launch);
    if (reader.rest.size > 0)
        wg_notes_add(&import->failures, "The record of the trace pass ends early; the temporary "
                                        "folder may have been full.");
    return NULL;
}

static void write_trace(struct wg_writer *writer, uint32_t id,
                        const struct wg_traced_launch *launch)
{
    wg_write_trace(writer, id, launch->samples, launch->context);
    if (launch->differs_from_counts)
        wg_write_drop_counts(writer, id);
    for (size_t i = 0; i < launch->caveats.count; i++)
        wg_write_note(writer, id, WG_PASS_TRACE, "%s", launch->caveats.items[i]);
}

/* Returns whether the second run never came to the class. */
static bool write_class(const struct import *import, struct wg_writer *writer, uint32_t id)
{
    const struct outcome *outcome = import->outcomes[id - 1];
    char *const *reason = wg_map_find(import->reasons, import->plan->classes[id - 1].row.shape);
    if (outcome && !outcome->error)
        write_trace(writer, id, &outcome->launch);
    else if (outcome)
        wg_write_note(writer, id, WG_PASS_TRACE, "Its trace was lost: %s.",
                      outcome->error->message);
    else
        wg_write_note(writer, id, WG_PASS_TRACE, "%s",
                      reason ? *reason
                             : "It was not traced: the second run did not repeat its launch.");
    return !outcome && !reason;
}

static struct wg_error *write_traces(const struct import *import, const char *path,
                                     const char *ending)
{
    const struct wg_plan *plan = import->plan;
    struct wg_writer *writer = wg_writer_extend(path);
    wg_write_forget_trace_notes(writer);
    size_t missed = 0;
    for (size_t i = 0; i < plan->class_count; i++)
        if (plan->classes[i].target.class_id)
            missed += write_class(import, writer, i + 1);
    for (size_t i = 0; i < import->failures.count; i++)
        wg_write_note(writer, 0, WG_PASS_TRACE, "%s", import->failures.items[i]);
    if (ending)
        wg_write_note(writer, 0, WG_PASS_TRACE, "%s", ending);
    if (missed > 0 && import->failures.count == 0)
        wg_write_note(writer, 0, WG_PASS_TRACE,
                      "The second run did not repeat %zu of the %zu launches chosen from the "
                      "first; those kernels keep their times and counts.",
                      missed, plan->target_count);
    return wg_writer_publish(writer);
}

struct wg_error *wg_import_traces(const char *spool_folder, const char *path,
                                  const struct wg_plan *plan, const char *ending)
{
    struct import import = {plan, .outcomes = wg_allocate(plan->class_count, sizeof(void *))};
    struct wg_spool_files spool;
    struct wg_error *error = wg_spool_files_open(spool_folder, &spool);
    for (size_t i = 0; i < spool.count && !error; i++)
        error = read_file(&import, spool.files[i]);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < plan->class_count; i++) {
        struct outcome *outcome = import.outcomes[i];
        if (outcome)
            outcome->error = wg_traced_launch_pack(&outcome->launch, &plan->classes[i]);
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
    wg_map_clear(&import.reasons, destroy_reason);
    wg_notes_clear(&import.failures);
    wg_spool_files_close(&spool);
    return error;
}
