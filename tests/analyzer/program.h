/* Records a whole program of the tracer's kernels as a profile, and reports on it. Each launch is
 * given the time that the model predicts, unless the test says otherwise. */
#pragma once

#include "tests/analyzer/expect.h"

enum { PROGRAM_KERNELS = 8 };

struct program {
    char *path;
    struct wg_writer *writer;
    const struct wg_calibration *calibration;
    uint32_t class_count;
    double durations_us[PROGRAM_KERNELS + 1]; /* By class. */
    bool is_launched[PROGRAM_KERNELS + 1];
    bool changes_arguments; /* Otherwise the launches of a class repeat its first. */
    bool trades_arrays;     /* The launch before had arguments 0 and 1, and 2 and 3, the other way
                               round. */
    double clock_us;
    struct wg_profile *profile;
    struct wg_report *report;
};

struct program *program_create(void);
void program_destroy(struct program **program); /* For WG_CLEANUP. */

/* Adds a class, and takes `run` over. `follows` is the class launched just before it, or 0. */
uint32_t program_add(struct program *program, const char *name, struct run *run, uint32_t follows);

/* These advance the clock. */
void program_launch(struct program *program, uint32_t class_id, uint32_t times);
void program_operate(struct program *program, struct wg_operation operation, uint32_t line);
void program_wait(struct program *program, double us, uint32_t line); /* For the last launch. */

/* Both of the first two, for a kernel that needs nothing special. */
uint32_t program_run(struct program *program, const char *name, struct launch launch,
                     uint32_t times);

/* Ends the recording, if need be, and reports on the profile as it is now. */
const struct wg_report *program_report(struct program *program);
void program_prove(struct program *program, uint32_t class_id, const struct wg_trial *trials,
                   size_t count);

const struct wg_kernel_report *kernel_named(const struct wg_report *report, const char *name);

/* Fails unless the actions that are no bounds are these, such as "restrict; tile+fuse". */
void expect_actions(const struct wg_report *report, const char *cures);
