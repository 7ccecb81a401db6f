/* Runs the trials of one launch, on a snapshot that the replay process has mapped. */
#pragma once

#include <stddef.h>

#include "base/trial.h"
#include "replay/driver.h"

struct wg_trial_allocation {
    CUdeviceptr address;
    size_t bytes;
    CUdeviceptr saved; /* Its contents before the launch, where a kernel can read them. */
};

/* The driver must be loaded and the context current. The allocations and the module's variables
 * must hold what they held before the launch; the trials leave them changed. */
struct wg_trial_launch {
    CUmodule module;
    CUfunction function;
    const char *name; /* As in the cubin. */
    uint32_t grid[3], block[3];
    uint32_t cluster[3]; /* 0 unless the launch gave one. */
    uint32_t dynamic_shared_bytes;
    bool cooperative;
    const void *arguments; /* The parameter block. */
    size_t argument_bytes;
    const struct wg_trial_allocation *allocations;
    size_t allocation_count;
    const char *const *variables; /* The names of the module's. */
    size_t variable_count;
    const void *cubin;
    size_t cubin_bytes;
    const void *image; /* The fatbin or PTX that the program gave the driver, or NULL. */
    size_t image_bytes;
    double program_us; /* The launch's time in the program, or 0. */
};

struct wg_trial_request {
    const struct wg_trial_plan *plan;
    const char *ptxas; /* Its path. With NULL the driver compiles, one candidate at a time. */
    double seconds;    /* No trial starts that would end later than this from now. */
    /* The outcomes that an earlier process gave for this launch. They are not given again. */
    const struct wg_trial *done;
    size_t done_count;
    /* Called before anything runs that may fault or hang. If the process ends before the next call
     * of either function, `if_lost` is an outcome. NULL withdraws the last one. */
    void (*starting)(const struct wg_trial *if_lost, void *context);
    void (*finished)(const struct wg_trial *trial, void *context);
    void *context;
};

/* Gives every outcome to `finished`, and so also the reasons why a cure, or with no cures the whole
 * launch, was not tried. Returns false if a kernel faulted or hangs, which has been given as an
 * outcome too: the process must then end with _exit, and another may go on with `done`. */
bool wg_run_trials(const struct wg_trial_launch *launch, const struct wg_trial_request *request);
