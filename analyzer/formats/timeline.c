/* Every launch, copy and wait in the Trace Event format, which Perfetto opens. Events are written
 * as they are read, since a profile may hold millions. */
#include <inttypes.h>

#include "analyzer/formats/json/value.h"
#include "analyzer/formats/reporter.h"
#include "base/memory.h"

/* Past this many, streams share the last track, which bounds the search for one. */
enum { MOST_TRACKS = 4096 };

/* No streams: the tracks of the host's waits, and of the profiler's pauses. */
static const uint32_t HOST = UINT32_MAX, PROFILER = UINT32_MAX - 1;

/* Slices of one track may not overlap, so a stream whose kernels do gets several. */
struct track {
    int rank;
    uint32_t process, stream;
    size_t pid; /* Process numbers repeat between hosts, so the timeline has its own. */
    uint64_t end_ns;
};

struct timeline {
    FILE *out;
    json_t **events; /* Per class, what its launches share; NULL if the report leaves it out. */
    uint64_t first_ns;
    const struct wg_recorded_operation *next, *end; /* Those still to be written. */
    struct track *tracks;
    size_t track_count;
};

static void note_start(const struct wg_launch *launch, void *context)
{
    struct timeline *timeline = context;
    if (launch->start_ns < timeline->first_ns)
        timeline->first_ns = launch->start_ns;
}

static void write_event(const struct timeline *timeline, const json_t *event)
{
    enum { DIGITS_FOR_NANOSECONDS = 15 };
    fputs(",\n", timeline->out);
    json_dumpf(event, timeline->out, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS_FOR_NANOSECONDS));
}

static void write_name(const struct timeline *timeline, const char *kind, size_t track,
                       json_t *name)
{
    json_t *event = json_pack("{s:s, s:s, s:I, s:I, s:{s:o}}", "ph", "M", "name", kind, "pid",
                              (json_int_t)timeline->tracks[track].pid, "tid", (json_int_t)track + 1,
                              "args", "name", name);
    write_event(timeline, event);
    json_decref(event);
}

static size_t add_track(struct timeline *timeline, const struct wg_launch *launch, size_t pid)
{
    size_t track = timeline->track_count;
    *WG_APPEND(timeline->tracks, timeline->track_count) =
        (struct track){launch->rank, launch->process, launch->stream, pid ? pid : track + 1, 0};
    if (!pid)
        write_name(timeline, "process_name", track,
                   launch->rank < 0 ? json_sprintf("process %" PRIu32, launch->process)
                                    : json_sprintf("rank %d", launch->rank));
    write_name(timeline, "thread_name", track,
               launch->stream >= PROFILER
                   ? json_string(launch->stream == HOST ? "host" : "profiler")
                   : json_sprintf("stream %" PRIu32, launch->stream));
    return track;
}

static size_t free_track(struct timeline *timeline, const struct wg_launch *launch)
{
    size_t pid = 0;
    for (size_t i = 0; i < timeline->track_count; i++) {
        const struct track *track = &timeline->tracks[i];
        if (track->rank != launch->rank || track->process != launch->process)
            continue;
        if (track->stream == launch->stream && track->end_ns <= launch->start_ns)
            return i;
        pid = track->pid;
    }
    return timeline->track_count < MOST_TRACKS ? add_track(timeline, launch, pid) : MOST_TRACKS - 1;
}

/* The slice takes its place and its times from `launch`. */
static void write_slice(struct timeline *timeline, const struct wg_launch *launch,
                        const char *category, json_t *event)
{
    size_t track = free_track(timeline, launch);
    timeline->tracks[track].end_ns = launch->start_ns + launch->duration_ns;
    json_object_set_new(event, "cat", json_string(category));
    json_object_set_new(event, "pid", json_integer((json_int_t)timeline->tracks[track].pid));
    json_object_set_new(event, "tid", json_integer((json_int_t)track + 1));
    json_object_set_new(event, "ts", json_real((launch->start_ns - timeline->first_ns) / 1000.0));
    json_object_set_new(event, "dur", json_real(launch->duration_ns / 1000.0));
    write_event(timeline, event);
}

static json_t *optional_text(const char *text)
{
    return text ? wg_json_text(text) : NULL;
}

static void write_operation(struct timeline *timeline, const struct wg_recorded_operation *recorded)
{
    const struct wg_operation *operation = &recorded->operation;
    const struct wg_call_site *call = recorded->call;
    enum wg_operation_kind kind = operation->kind;
    WG_AUTO_FREE char *place = call->file ? wg_format("%s:%" PRIu32, call->file, call->line) : NULL;
    json_t *event = json_pack(
        "{s:s, s:s, s:{s:o*, s:o*, s:o*, s:o*, s:o*}}", "ph", "X", "name", wg_operation_name(kind),
        "args", "bytes", kind <= WG_MEMSET ? wg_json_count((double)operation->bytes) : NULL,
        "pageable", kind <= WG_COPY_TO_HOST ? json_boolean(operation->is_pageable) : NULL, "api",
        optional_text(call->api), "source", optional_text(place), "nvtx_range",
        optional_text(call->nvtx_range));
    struct wg_launch slice = {.start_ns = operation->start_ns,
                              .duration_ns = operation->duration_ns,
                              .process = recorded->process,
                              .rank = recorded->rank,
                              .stream = kind == WG_WAIT    ? HOST
                                        : kind == WG_PAUSE ? PROFILER
                                                           : operation->stream};
    write_slice(timeline, &slice, kind < WG_MEMSET ? "copy" : wg_operation_name(kind), event);
    json_decref(event);
}

static void write_operations(struct timeline *timeline, uint64_t until_ns)
{
    for (; timeline->next != timeline->end &&
           (uint64_t)timeline->next->operation.start_ns <= until_ns;
         timeline->next++)
        write_operation(timeline, timeline->next);
}

static void write_launch(const struct wg_launch *launch, void *context)
{
    struct timeline *timeline = context;
    write_operations(timeline, launch->start_ns);
    if (timeline->events[launch->class_index])
        write_slice(timeline, launch, launch->disturbed ? "disturbed" : "kernel",
                    timeline->events[launch->class_index]);
}

static json_t *class_event(const struct wg_kernel_report *kernel)
{
    const struct wg_geometry *geometry = &kernel->recorded->geometry;
    return json_pack("{s:s, s:o, s:{s:o, s:o, s:o*}}", "ph", "X", "name",
                     wg_json_text(kernel->label), "args", "grid", wg_json_triple(geometry->grid),
                     "block", wg_json_triple(geometry->block), "nvtx_range",
                     optional_text(kernel->recorded->nvtx_range));
}

static struct wg_error *write_report(const struct wg_report *report,
                                     const struct wg_write_options *options, FILE *out)
{
    (void)options;
    const struct wg_profile *profile = report->profile;
    struct timeline timeline = {.out = out, .first_ns = UINT64_MAX};
    if (profile->operation_count > 0 && report->kernel_count == profile->class_count) {
        timeline.next = profile->operations;
        timeline.end = timeline.next + profile->operation_count;
        timeline.first_ns = timeline.next->operation.start_ns;
    }
    WG_TRY(wg_profile_each_launch(profile, note_start, &timeline));
    timeline.events = wg_allocate(profile->class_count, sizeof(json_t *));
    for (size_t i = 0; i < report->kernel_count; i++)
        timeline.events[report->kernels[i].recorded - profile->classes] =
            class_event(&report->kernels[i]);

    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"warpgauge\"}}",
          out);
    struct wg_error *error = wg_profile_each_launch(profile, write_launch, &timeline);
    write_operations(&timeline, UINT64_MAX);
    fputs("\n]}\n", out);

    for (size_t i = 0; i < profile->class_count; i++)
        json_decref(timeline.events[i]);
    free(timeline.events);
    free(timeline.tracks);
    return error;
}

const struct wg_reporter wg_reporter_timeline = {"timeline", ".trace.json", write_report, NULL};
