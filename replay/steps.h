/* Running the steps of a stage. */
#pragma once

#include "replay/stage.h"

/* A step's kernel, ready to launch. */
struct wg_step_launch {
    CUfunction function;
    uint32_t grid[3];
    _Alignas(16) unsigned char arguments[WG_MAX_ARGUMENT_BYTES];
};

CUresult wg_step_prepare(const struct wg_stage *stage, const struct wg_snapshot_step *step,
                         struct wg_step_launch *launch);

/* Does not wait for it. */
CUresult wg_step_launch(struct wg_stage *stage, const struct wg_snapshot_step *step,
                        struct wg_step_launch *launch);

/* Runs the steps from `first` to before `end` as they are, and waits for them. */
CUresult wg_steps_run(struct wg_stage *stage, size_t first, size_t end);

/* Restores the memory, and runs the steps before this one. */
CUresult wg_steps_rewind_to(struct wg_stage *stage, size_t index);

/* Runs one wanted step under a tool, in part if it has blocks_to_run, and waits for it. */
typedef bool wg_step_examiner(struct wg_stage *stage, struct wg_snapshot_step *step,
                              struct wg_job_report *end);

/* Runs the steps in order from restored memory, and has those examined that are wanted in full. It
 * stops after the last of these unless it `runs_to_end`. */
bool wg_steps_examine_whole(struct wg_stage *stage, wg_step_examiner *examine, bool runs_to_end,
                            struct wg_job_report *end);

/* A step that runs in part spoils the input of those after it, so each has a run of its own. */
bool wg_steps_examine_parts(struct wg_stage *stage, wg_step_examiner *examine,
                            struct wg_job_report *end);

/* What the step took in the program, or so many of its blocks would have. */
double wg_step_duration_ns(const struct wg_snapshot_step *step);
