/* From a pass's spool folder into the profile file. */
#pragma once

#include "collector/spool/config.h"
#include "db/plan.h"

enum { WG_DEFAULT_MAX_TRACED = 128 };

struct wg_import_options {
    const char *path;
    bool overwrite;
    const char *command;              /* As it is to be shown. */
    const struct wg_program *program; /* Or NULL. */
    const char *source_folders;       /* Separated by commas, or NULL. */
    const char *calibration_store;    /* From which the GPUs' calibrations are copied, or NULL. */
    size_t max_traced;
    const struct wg_filter *filter; /* NULL if it passes every launch. */
    bool has_replayed;
    const char *ending; /* A sentence on how it died, or NULL. */
    /* Asked, unless NULL, when no kernel ran. It gives a cause, or NULL. */
    struct wg_error *(*explain_empty_run)(void);
};

/* What the profile still lacks. */
struct wg_shortfall {
    double share;       /* Of the GPU's time, which only a second run could trace. */
    char reason[512];   /* A sentence on the costliest such kernel. */
    bool is_calibrated; /* The store had a fitted calibration for every GPU. */
};

/* Creates the profile. Fails, and says why, if no kernel was recorded. */
struct wg_error *wg_import_times(const char *spool_folder, const struct wg_import_options *options,
                                 struct wg_shortfall *shortfall);

struct wg_second_ending {
    const char *note; /* On what went wrong with the second run, or NULL. */
    bool is_interrupted;
};

/* Extends it. */
struct wg_error *wg_import_traces(const char *spool_folder, const char *path,
                                  const struct wg_plan *plan, struct wg_second_ending ending);
