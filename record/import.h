/* From a pass's spool folder into the profile file. */
#pragma once

#include "db/plan.h"

enum { WG_DEFAULT_MAX_TRACED = 128 };

struct wg_import_options {
    const char *path;
    bool overwrite;
    const char *command;        /* As it is to be shown. */
    const char *source_folders; /* Separated by commas, or NULL. */
    size_t max_traced;
    bool has_filter;
    const char *ending; /* A sentence on how it died, or NULL. */
    /* Asked, unless NULL, when no kernel ran. It gives a cause, or NULL. */
    struct wg_error *(*explain_empty_run)(void);
};

/* Creates the profile. Fails, and says why, if no kernel was recorded. */
struct wg_error *wg_import_times(const char *spool_folder, const struct wg_import_options *options);

/* Extends it. `ending` is a sentence on what went wrong with the second run, or NULL. */
struct wg_error *wg_import_traces(const char *spool_folder, const char *path,
                                  const struct wg_plan *plan, const char *ending);
