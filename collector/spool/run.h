/* What the first pass saw in all processes. It points into the spool files, which must outlive it.
 */
#pragma once

#include "base/map.h"
#include "base/notes.h"
#include "collector/spool/host.h"

struct wg_run_launch {
    const struct wg_spool_call *call;
    const struct wg_spool_timing *timing; /* NULL if it was lost. */
    uint32_t process;                     /* Index in wg_run.processes. */
    uint32_t flags;                       /* The call's, and WG_LAUNCH_MIGRATED. */
    uint32_t setting;  /* Its variant, with what the host had put in module variables. */
    uint32_t snapshot; /* Index in wg_run.snapshots plus one, or 0. */
};

struct wg_run_code {
    const struct wg_spool_code *record;
    char *name;
    size_t device; /* Index in wg_run.devices. */
};

struct wg_run_counts {
    uint32_t process, ordinal;
    struct wg_span counts; /* wg_count[]. */
};

struct wg_run_shape {
    const struct wg_spool_shape *record;
    const struct wg_run_code *code;
    char *nvtx_range;
    struct wg_run_launch *launches; /* Process by process. */
    size_t launch_count;
    struct wg_run_counts *counts;
    size_t counts_count;
    struct wg_notes notes;
    char *obstacle; /* The latest reason why it had no snapshot, or NULL. */
};

struct wg_run_snapshot {
    const struct wg_spool_snapshot *record;
    struct wg_record *context; /* Regions, the launch, and the work before it. */
    size_t context_count;
    size_t own_count; /* Of these, all but the work before it. */
};

struct wg_run_pause {
    struct wg_spool_interval interval;
    uint32_t process;
};

struct wg_run {
    struct wg_spool_header *processes;
    struct wg_host_records *hosts; /* One for each process. */
    size_t process_count;
    struct wg_spool_device *devices;
    size_t device_count;
    struct wg_run_shape **shapes; /* In order of appearance. */
    size_t shape_count;
    struct wg_run_snapshot *snapshots;
    size_t snapshot_count;
    struct wg_run_pause *pauses;
    size_t pause_count;
    struct wg_map *shapes_by_key, *codes, *cubins; /* A cubin is a wg_span. */
    struct wg_notes notes, failures;
    struct wg_record *filtered_names; /* Processes may repeat each other's. */
    size_t filtered_name_count;
    uint64_t launch_count, timed_count, untimed_count; /* A counted launch needs no time. */
    bool has_lost_launches, has_cut_process, has_faulted, had_cupti, met_size_limit;
};

/* Adds one process's spool file. Records that refer to nothing known count as lost. */
struct wg_error *wg_run_add(struct wg_run *run, struct wg_span file);
void wg_run_clear(struct wg_run *run);

static inline uint64_t wg_run_duration_ns(const struct wg_run_launch *launch)
{
    return launch->timing ? launch->timing->end_ns - launch->timing->start_ns : 0;
}
