#include "record/replayed_traces.h"

#include "base/memory.h"
#include "collector/guest/cubin_scan.h"
#include "collector/spool/config.h"
#include "db/packing.h"
#include "isa/straight.h"
#include "record/traced_launch.h"

struct recording {
    struct wg_planned_class planned; /* With its packed counts. */
    struct wg_traced_launch launch;
    struct wg_error *counts_error, *trace_error;
};

static struct wg_class_finder finder_of(const struct wg_launch_class *classes, size_t count)
{
    struct wg_class_finder finder = {0};
    for (size_t i = 0; i < count; i++) {
        const struct wg_launch_class *class = &classes[i];
        wg_class_finder_add(&finder, class->shape->record->key, -1, i + 1);
        for (size_t j = 0; (class->is_split || class->grid_count > 1) && j < class->launch_count;
             j++) {
            const struct wg_spool_call *call = class->launches[j].call;
            wg_class_finder_add(&finder, call->shape, class->is_split ? (int64_t)call->variant : -1,
                                i + 1);
        }
    }
    return finder;
}

static struct wg_error *pack_counts(struct wg_span counts, struct wg_blob *packed)
{
    struct wg_recording recording = {.count_count = WG_SPAN_COUNT(counts, struct wg_count)};
    recording.counts = wg_duplicate(counts.bytes, recording.count_count, sizeof(struct wg_count));
    struct wg_error *error = wg_counts_pack(&recording, packed);
    wg_recording_clear(&recording);
    return error;
}

static struct wg_bytes straight_code(const struct wg_run *run, const struct wg_launch_class *class)
{
    const struct wg_run_code *code = class->shape->code;
    const struct wg_span *cubin = wg_map_find(run->cubins, code->record->cubin);
    if (!cubin || class->counts.size > 0 || !(code->record->traits & WG_CODE_STRAIGHT))
        return (struct wg_bytes){0};
    return wg_cubin_code((struct wg_bytes){cubin->bytes, cubin->size}, code->name);
}

static struct wg_error *derive_counts(const struct wg_run *run, const struct wg_launch_class *class,
                                      struct recording *recording)
{
    struct wg_bytes code = straight_code(run, class);
    if (!code.data)
        return NULL;
    WG_AUTO_FREE struct wg_count *counts =
        wg_allocate(code.size / WG_INSTRUCTION_BYTES, sizeof *counts);
    size_t count = wg_count_straight(
        code.data, code.size, run->devices[class->shape->code->device].device.architecture,
        &recording->planned.row.geometry, &recording->launch.recording.trace, counts);
    return pack_counts((struct wg_span){(const unsigned char *)counts, count * sizeof *counts},
                       &recording->planned.counts);
}

static void add_caveats(const struct wg_launch_class *class, struct wg_traced_launch *launch)
{
    if (class->replay->trust == WG_TRUST_PART)
        wg_notes_add(&launch->caveats,
                     "It was too long to replay in full, so its replay was only checked to change "
                     "no memory that its launch did not.");
    if (launch->differs_from_counts && launch->grid_share == 1)
        wg_notes_add(&launch->caveats,
                     "Its trace and its counts differ by over a tenth, so its work depends on "
                     "timing.");
}

static struct wg_error *pack_trace(const struct wg_run *run, const struct wg_launch_class *class,
                                   const struct wg_class_finder *finder,
                                   struct recording *recording)
{
    struct wg_traced_launch *launch = &recording->launch;
    const struct wg_run_snapshot *snapshot = &run->snapshots[class->representative->snapshot - 1];
    for (size_t i = 0; i < snapshot->context_count; i++)
        wg_traced_launch_add(launch, finder, &snapshot->context[i]);
    struct wg_spool_reader reader = {.rest = class->replay->trace};
    for (struct wg_record record; wg_spool_reader_next(&reader, &record);)
        wg_traced_launch_add(launch, finder, &record);
    WG_TRY(wg_traced_launch_pack(launch, &recording->planned));
    recording->counts_error =
        recording->counts_error ? recording->counts_error : derive_counts(run, class, recording);
    wg_recording_clear(&launch->recording);
    add_caveats(class, launch);
    return NULL;
}

static void write_recording(struct wg_writer *writer, uint32_t id, struct wg_launch_class *class,
                            const struct recording *recording)
{
    const struct wg_notes *reasons = &class->shape->notes;
    if (recording->counts_error)
        wg_write_note(writer, id, WG_PASS_CUPTI, "Its counts were lost: %s.",
                      recording->counts_error->message);
    else if (recording->launch.differs_from_counts && recording->launch.grid_share < 1)
        wg_write_note(writer, id, WG_PASS_CUPTI,
                      "Its instruction counts are left out: they are of other blocks than its "
                      "trace, and disagree with it.");
    else if (recording->planned.counts.size > 0)
        wg_write_counts(writer, id, recording->planned.counts);
    for (size_t i = 0; class->counts.size == 0 && i < reasons->count; i++)
        wg_write_note(writer, id, WG_PASS_CUPTI, "%s", reasons->items[i]);
    if (recording->launch.samples.size > 0 && !recording->trace_error)
        wg_traced_launch_write(writer, id, &recording->launch);
    else
        class->replay = NULL;
    if (recording->trace_error) {
        wg_write_note(writer, id, WG_PASS_CUPTI, "Its trace was lost: %s.",
                      recording->trace_error->message);
        class->replay_failure = "its trace could not be kept";
    }
}

void wg_write_recordings(struct wg_writer *writer, const struct wg_run *run,
                         struct wg_launch_class *classes, const struct wg_class_row *rows,
                         const bool *chosen, size_t count)
{
    struct wg_class_finder finder = finder_of(classes, count);
    WG_AUTO_FREE struct recording *recordings = wg_allocate(count, sizeof *recordings);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        struct recording *recording = &recordings[i];
        bool may_poll = classes[i].shape->code->record->traits & WG_CODE_MAY_WAIT;
        recording->planned.row = rows[i];
        recording->planned.target.flags = may_poll ? WG_TARGET_MAY_POLL : 0;
        if (classes[i].counts.size > 0)
            recording->counts_error = pack_counts(classes[i].counts, &recording->planned.counts);
        if (chosen[i] && classes[i].replay)
            recording->trace_error = pack_trace(run, &classes[i], &finder, recording);
    }
    for (size_t i = 0; i < count; i++) {
        write_recording(writer, i + 1, &classes[i], &recordings[i]);
        free(recordings[i].planned.counts.bytes);
        wg_traced_launch_clear(&recordings[i].launch);
        wg_error_destroy(recordings[i].counts_error);
        wg_error_destroy(recordings[i].trace_error);
    }
    wg_class_finder_clear(&finder);
}
