/* Profiling a program: the passes in turn, each saved as soon as it has run. */
#pragma once

#include <stddef.h>

#include "collector/spool/config.h"
#include "record/child.h"

enum wg_passes { WG_BOTH_PASSES, WG_CUPTI_PASS_ONLY, WG_TRACE_PASS_ONLY, WG_TIMES_ONLY };

/* Only argv and path are needed. */
struct wg_session {
    char *const *argv;
    const char *path; /* Of the profile. */
    bool overwrite;
    enum wg_passes passes;
    struct wg_filter filter;
    bool kills;                 /* Ends each run once it has given what is wanted. */
    size_t max_traced;          /* 0 for the default. */
    const char *source_folders; /* Separated by commas. */
    const char *spool_folder;   /* In which the spools are kept. */
    bool is_silent;             /* Says nothing on stderr. */
    bool is_detached;           /* The program gets no stdin, and its output is discarded. */
    double timeout_s;           /* For the first run. */
};

/* *outcome is the first run's, and is set even on failure; its `interruption` is any run's. On
 * success there is a profile, although the program may have failed. */
struct wg_error *wg_session_run(const struct wg_session *session, struct wg_outcome *outcome);

/* The words as a shell would take them. The caller frees the line. */
char *wg_command_line(char *const *argv);
