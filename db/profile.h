/* Reading profiles. Everything here has been checked: every index is in range, every size is within
 * the stated limits, and every string ends in a NUL. Its bytes are still the user's, or a
 * stranger's. */
#pragma once

#include "base/device.h"
#include "base/error.h"
#include "base/notes.h"
#include "base/trace.h"
#include "base/trial.h"
#include "db/operation.h"

struct wg_calibration;

struct wg_cubin {
    uint64_t hash;
    unsigned char *bytes;
    size_t size;
};

struct wg_source {
    char *path; /* As the line table names it, with its directory. */
    char *text; /* NULL if the file was gone, too large, or changed since it was compiled. */
    size_t size;
};

struct wg_rank_time {
    int rank;
    uint64_t launches;
    double total_ns;
};

int wg_rank_time_compare(const void *left, const void *right); /* By rank, for qsort. */

/* A kernel with one launch geometry and one kind of work. */
struct wg_class {
    char *name; /* Mangled. */
    /* Its number in the first file that has it, and the keys that wg_class_row gave it. */
    uint32_t id;
    uint64_t code, shape;
    int64_t variant;
    struct wg_geometry geometry;        /* Of the launch that stands for the others. */
    uint64_t least_blocks, most_blocks; /* Over its launches. */
    double
        traced_grid_share; /* Below 1 if its trace and counts are scaled from part of the grid. */
    char *nvtx_range;      /* Or NULL. */
    const struct wg_call_site *call; /* That launched it, or NULL. */
    size_t device;                   /* Index in wg_profile.devices. */
    const struct wg_cubin *cubin;    /* Or NULL. */
    uint64_t launches;               /* Over all processes. */
    double median_ns;                /* Of the undisturbed launches; NAN if there is none. */
    double total_ns;                 /* With disturbed launches taken at the median. */
    struct wg_rank_time *ranks;      /* Empty unless there are several ranks. */
    size_t rank_count;
    bool counted, traced;
    bool has_unseen_accesses; /* Such as bulk copies; the notes say which. */
    struct wg_notes notes;    /* Why it was not counted or traced, and what was not seen. */
    struct wg_trial *trials;  /* Those that are WG_TRIAL_UNTRIED too. */
    size_t trial_count;
};

/* What it takes to run the program again, and to tell whether it has changed. */
struct wg_program {
    char **argv; /* It ends in NULL. NULL if the program was not recorded. */
    char *folder, *executable;
    uint64_t executable_hash;
};

struct wg_recorded_operation {
    struct wg_operation operation; /* Its start is on the clock of wg_launch.start_ns. */
    uint32_t process;
    int rank;
    const struct wg_call_site *call; /* Never NULL. */
};

struct wg_profile {
    const char *path; /* Of its first file. */
    char *command;    /* The profiled command line. */
    struct wg_program program;
    uint32_t runs;  /* How often `profile` ran the program. */
    double wall_ns; /* Summed over the files; 0 unless each has recorded it. */
    bool complete;
    struct wg_notes notes;
    struct wg_device *devices;
    struct wg_calibration **calibrations; /* Per device; an entry may be NULL. */
    size_t device_count;
    struct wg_class *classes;
    size_t class_count;
    struct wg_source *sources;
    size_t source_count;
    struct wg_recorded_operation *operations; /* By start. */
    size_t operation_count;
    struct wg_profile_files *files; /* Private. */
};

/* Opens one or more profiles as one, merging equal classes. On success the caller owns *profile. */
struct wg_error *wg_profile_open(const char *const *paths, size_t path_count,
                                 struct wg_profile **profile);
void wg_profile_close(struct wg_profile *profile); /* Accepts NULL. */

struct wg_arguments {
    unsigned char *bytes;
    size_t size;
    struct wg_argument {
        uint32_t offset, size;
    } * layout;
    size_t count;
};

/* An allocation, or with a name a device symbol, that was live at the traced launch. */
struct wg_region {
    uint64_t address, size;
    uint64_t ordinal; /* Counts the process's allocations from 0. */
    char *name;
    bool is_on_host; /* Pinned memory that the kernel reaches over the link. */
};

/* Work on the same device shortly before the traced launch, in the same run. */
struct wg_predecessor {
    const struct wg_class *launched; /* NULL for a copy, a memset or an unknown kernel. */
    struct wg_arguments arguments;   /* Of a launch. */
    uint64_t address, size;          /* Device memory that a copy or memset touched. */
};

/* The bulky part of a class. Parts that were not recorded are empty. */
struct wg_recording {
    struct wg_count *counts; /* By offset. */
    size_t count_count;
    struct wg_trace trace;
    struct wg_arguments arguments; /* Of the traced launch. */
    struct wg_region *regions;     /* By address. */
    size_t region_count;
    struct wg_predecessor *predecessors; /* Latest first. */
    size_t predecessor_count;
};

/* Thread-safe. On success the caller releases *recording with wg_recording_clear. */
struct wg_error *wg_profile_load(const struct wg_profile *profile, size_t class_index,
                                 struct wg_recording *recording);
void wg_recording_clear(struct wg_recording *recording);

struct wg_launch {
    size_t class_index;
    uint64_t start_ns, duration_ns;
    uint32_t process, stream;
    int rank; /* -1 outside MPI. */
    bool disturbed, is_in_graph;
    bool is_repeat; /* An earlier launch is known to have had its geometry and arguments. */
};

/* Calls `visit` for every launch, in order of start within each file. */
struct wg_error *
wg_profile_each_launch(const struct wg_profile *profile,
                       void (*visit)(const struct wg_launch *launch, void *context), void *context);
