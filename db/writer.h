/* Writing profiles. A writer works on a temporary file that takes the profile's name only when it
 * is whole. The first failure sticks, and wg_writer_publish returns it. */
#pragma once

#include "db/blob.h"
#include "db/profile.h"

struct wg_writer;

enum wg_pass { WG_PASS_CUPTI = 1, WG_PASS_TRACE = 2 };

/* Fails early, and touches nothing, if wg_writer_create and wg_writer_publish would. */
struct wg_error *wg_writer_check_path(const char *path, bool overwrite);

struct wg_writer *wg_writer_create(const char *path, bool overwrite);
/* Migrates the file to the newest format. Others that extend it wait until this one is published.
 */
struct wg_writer *wg_writer_extend(const char *path);
struct wg_error *wg_writer_publish(struct wg_writer *writer); /* Destroys the writer. */

void wg_write_run(struct wg_writer *writer, const char *command, bool complete, uint64_t origin_ns);

/* These three follow wg_write_run, and may be called again. The wall time runs from the first GPU
 * operation to the last, without the profiler's pauses. */
void wg_write_program(struct wg_writer *writer, const struct wg_program *program);
void wg_write_runs(struct wg_writer *writer, uint32_t runs);
void wg_write_wall_time(struct wg_writer *writer, uint64_t wall_ns);

/* Processes, GPUs and classes are numbered from 1, in the order of these calls. */
void wg_write_process(struct wg_writer *writer, uint32_t pid, int rank);
void wg_write_device(struct wg_writer *writer, const struct wg_device *device);

struct wg_class_row {
    uint64_t code, shape;
    int64_t variant; /* -1 if the class is all of its shape. */
    struct wg_geometry geometry;
    const char *nvtx_range; /* Or NULL. */
    bool has_unseen_accesses;
    uint64_t least_blocks, most_blocks; /* Over its launches; 0 if all have the geometry's grid. */
    const struct wg_call_site *call;    /* That launched it, or NULL. */
};

void wg_write_class(struct wg_writer *writer, const struct wg_class_row *class);

/* False if the cubin is past the limits, and was left out. */
bool wg_write_cubin(struct wg_writer *writer, uint64_t key, const void *bytes, size_t size);
void wg_write_code(struct wg_writer *writer, uint64_t key, const char *name, uint32_t device_id,
                   uint64_t cubin_key);

/* `text` may be NULL, and is left out past the limits. */
void wg_write_source(struct wg_writer *writer, const char *path, const char *text, size_t size);

struct wg_launch_row {
    uint32_t class_id, process_id, stream, flags;
    uint64_t start_ns, duration_ns; /* A duration of 0 says that the time was lost. */
    bool disturbed;
};

void wg_write_launch(struct wg_writer *writer, const struct wg_launch_row *launch);

/* Its start counts from the run's origin, and may be before it. `call` may be NULL. False past the
 * limit, from where operations are left out. */
bool wg_write_operation(struct wg_writer *writer, uint32_t process_id,
                        const struct wg_operation *operation, const struct wg_call_site *call);

/* Which launch of a class the trace pass is to trace. */
struct wg_target_row {
    uint32_t class_id, ordinal, variant, flags;
    int rank;
    uint64_t expected_line_accesses;
};

void wg_write_target(struct wg_writer *writer, const struct wg_target_row *target);
void wg_write_counts(struct wg_writer *writer, uint32_t class_id, struct wg_blob counts);
void wg_write_trace(struct wg_writer *writer, uint32_t class_id, struct wg_blob samples,
                    struct wg_blob context);

/* Says that a class's trace and counts were scaled up from this share of its blocks. */
void wg_write_traced_grid_share(struct wg_writer *writer, uint32_t class_id, double share);
void wg_write_calibration(struct wg_writer *writer, const struct wg_calibration *calibration);

/* A class_id of 0 stands for the whole profile. */
void wg_write_note(struct wg_writer *writer, uint32_t class_id, enum wg_pass pass,
                   const char *format, ...) WG_PRINTF(4);

/* Drops what an earlier trace pass said about the profile and about its untraced classes. */
void wg_write_forget_trace_notes(struct wg_writer *writer);
void wg_write_incomplete(struct wg_writer *writer);
