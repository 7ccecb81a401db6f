/* What the warpgauge command asks of the collectors: one file in the spool folder, which holds a
 * wg_collector_config followed by the targets of the trace pass or of trials. */
#pragma once

#include <stdint.h>

#define WG_SPOOL_VARIABLE "WARPGAUGE_SPOOL" /* Names the spool folder. */
#define WG_CONFIG_FILE "config"
#define WG_FOLDER_PREFIX "warpgauge-" /* Of spool folders in the temporary folder. */
#define WG_BROKER_SOCKET "broker"
#define WG_SPOOL_PREFIX "spool-"
#define WG_REPLAY_PREFIX "replay-" /* The spools of the replay processes and of the broker. */
#define WG_CLAIM_PREFIX "claim-"   /* Of the processes that could trace a target, one does. */
#define WG_DONE_PREFIX "done-"     /* One for each thing that --kill waits for. */

enum {
    WG_PATH_BYTES = 4096,
    WG_LIBRARY_BYTES = 2048,
    WG_FILTER_BYTES = 1024,
    WG_MAX_RANGE_FILTERS = 8
};
enum { WG_MAX_DEVICES = 64, WG_MAX_TARGETS = 4096 };

enum wg_name_base { WG_NAME_FUNCTION, WG_NAME_DEMANGLED, WG_NAME_MANGLED };

/* All zero selects every launch. */
struct wg_filter {
    char kernel[WG_FILTER_BYTES]; /* NAME or regex:EXPR. */
    char included_ranges[WG_MAX_RANGE_FILTERS][WG_FILTER_BYTES];
    char excluded_ranges[WG_MAX_RANGE_FILTERS][WG_FILTER_BYTES];
    uint64_t skip, count; /* Of the launches of one process that pass the other tests. */
    uint64_t devices;     /* A bit for each ordinal. */
    uint32_t name_base;
    uint32_t waits_for_start; /* For cudaProfilerStart. */
};

/* What the CUPTI collector does besides timing. */
enum wg_examination {
    WG_EXAMINE_COUNT, /* Counts instructions in the program itself. */
    WG_EXAMINE_NOTHING,
    WG_EXAMINE_REPLAY,  /* Takes snapshots of launches that it chooses, and counts where it cannot.
                         */
    WG_EXAMINE_TARGETS, /* Takes snapshots of the targets. */
};

struct wg_collector_config {
    uint32_t version; /* WG_SPOOL_VERSION. */
    uint32_t target_count;
    uint32_t examination; /* An enum wg_examination. */
    uint32_t will_kill;
    uint32_t max_traced;
    uint32_t budget_ms; /* For all pauses; 0 lets it grow with the run. */
    char cupti_library[WG_LIBRARY_BYTES], sanitizer_library[WG_LIBRARY_BYTES],
        nvtx_library[WG_LIBRARY_BYTES];
    struct wg_filter filter;
};

/* Profiles store these, so their values are part of the profile's format. */
enum wg_target_flag {
    WG_TARGET_IN_GRAPH = 1,      /* `ordinal` counts graph nodes, not direct launches. */
    WG_TARGET_SHARED = 2,        /* Trace shared memory and barriers too. */
    WG_TARGET_ANY_VARIANT = 4,   /* Any launch from `ordinal` on will do. */
    WG_TARGET_SOLE_PROCESS = 8,  /* `ordinal` is enough: no other process has this shape. */
    WG_TARGET_STAY_PATCHED = 16, /* The run can afford a module that is patched for good. */
    WG_TARGET_MAY_POLL = 32,     /* How often it loads may depend on timing. */
    WG_TARGET_EVERYTHING = 64,   /* Its snapshot needs every allocation. */
};

#define WG_MAY_WAIT_CLAUSE                                                                         \
    "it was not seen to end by itself within half a second: it may wait for other work, and "      \
    "holding that back could hang the program"

/* A launch to trace, or to try cures on. */
struct wg_planned_launch {
    uint64_t shape, code;
    uint64_t expected_line_accesses; /* 0 if unknown. */
    uint32_t class_id, ordinal, variant, flags;
    int32_t rank;
    uint32_t registers, shared_bytes; /* Of the unpatched kernel. */
    uint32_t reserved;
};
