/* A GPU for the runner's tests: fills wg_cuda with calls that work on an interpreter's memory. Its
 * cubins are PTX, and a launch takes 1 µs and 10 ns for each global access. */
#pragma once

#include "replay/driver.h"
#include "tests/cures/interpreter.h"

struct fake_gpu {
    struct machine machine;
    uint64_t next_free;
    const char *kernel;
    const char *faults_on;    /* Code that holds this text faults. */
    const char *idles_on;     /* Code that holds this text does nothing. */
    const char *too_large_on; /* Code that holds this text has no room for its cooperative grid. */
    bool has_faulted;
    struct wg_arena *arena; /* Holds the modules. */
    int held;               /* Allocations, modules and events that have not been released. */
};

extern struct fake_gpu fake_gpu;

void fake_gpu_install(void);
