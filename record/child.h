/* Running the profiled program, passing signals on to it, and leaving none of its processes behind.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct wg_child {
    char *const *argv;
    char *const *variables; /* NAME=VALUE, to be added; ends with NULL. */
    const char *folder;     /* To run in, or NULL. */
    int input;              /* A descriptor for stdin. */
    bool discards_output;
    double timeout_s;               /* 0 for none. */
    bool (*is_done)(void *context); /* Polled if set; true ends the program. */
    void *context;
};

enum wg_ending { WG_ENDED_ITSELF, WG_ENDED_DONE, WG_ENDED_TIMEOUT };

struct wg_outcome {
    enum wg_ending ending;
    int status;         /* As a shell gives it: 128 plus the signal if it was killed. */
    int signal;         /* That killed it, or 0. */
    int interruption;   /* The signal that asked warpgauge itself to stop, or 0. */
    bool is_cut_short;  /* That came after the program had ended, and before all was done. */
    bool is_calibrated; /* The session has copied a calibration for every GPU into the profile. */
    double wall_s;
};

/* Fails only if the program cannot be started. Needs the signals held. */
struct wg_error *wg_child_run(const struct wg_child *child, struct wg_outcome *outcome);
