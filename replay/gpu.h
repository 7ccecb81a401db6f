/* The replay process's GPU. */
#pragma once

#include "collector/guest/driver.h"
#include "replay/driver.h"
#include "replay/job.h"

extern struct wg_replay_gpu {
    CUcontext context; /* NULL until wg_replay_gpu_open has succeeded. */
    int device;
} wg_replay_gpu;

/* Loads the driver. Neither this nor cuInit takes any of a GPU's memory. */
bool wg_replay_driver_load(void);

/* Makes the context of the GPU with this UUID current, the first time. `warm_up` may be NULL. */
bool wg_replay_gpu_open(const char *uuid, void (*warm_up)(int device), struct wg_job_report *end);
