/* Profiling a program: one run with replays, and a second only for what those could not trace. */
#pragma once

#include <stddef.h>

#include "collector/spool/config.h"
#include "record/child.h"
#include "record/input.h"
#include "record/program.h"

enum wg_passes {
    WG_PASSES_AS_NEEDED,
    WG_ONE_RUN, /* With replays. */
    WG_CUPTI_PASS_ONLY,
    WG_TRACE_PASS_ONLY,
    WG_TIMES_ONLY,
};

/* Only argv and path are needed. */
struct wg_session {
    char *const *argv;
    const char *path; /* Of the profile. */
    bool overwrite;
    enum wg_passes passes;
    struct wg_filter filter;
    bool kills;                    /* Ends each run once it has given what is wanted. */
    size_t max_traced;             /* 0 for the default. */
    double replay_budget_s;        /* 0 lets it grow with the run. */
    uint64_t snapshot_limit_bytes; /* On the host; 0 for the default. */
    const char *source_folders;    /* Separated by commas. */
    const char *calibration_store; /* What it has of the run's GPUs goes into the profile. */
    const char *spool_folder;      /* In which the spools are kept. */
    struct wg_input *input;        /* If the caller will run the program again; otherwise NULL. */
    bool is_silent;                /* Says nothing on stderr. */
    bool is_detached;              /* The program gets no stdin, and its output is discarded. */
    double timeout_s;              /* For the first run. */
};

/* *outcome is the first run's, and is set even on failure; its `interruption` is any run's. On
 * success there is a profile, although the program may have failed. */
struct wg_error *wg_session_run(const struct wg_session *session, struct wg_outcome *outcome);

/* A program that somebody had to stop might never end by itself. */
bool wg_outcome_was_stopped(const struct wg_outcome *outcome);
