/* The command line of `warpgauge tune`. */
#pragma once

#include "collector/spool/config.h"
#include "tune/tuning.h"

struct wg_tune_options {
    struct wg_domain domain;
    char *const *command;    /* With its placeholders. */
    struct wg_tuning tuning; /* Without its way to run a trial. */
    struct wg_filter filter;
    const char *journal, *calibration_store; /* NULL for the defaults. */
    bool resumes, overwrites, skips_explanation, is_quiet, wants_json, wants_help;
};

extern const char wg_tune_help[];

/* Every error is one of usage. An empty message means that getopt has already printed one. Whatever
 * the result, the caller clears the domain. */
struct wg_error *wg_tune_options_parse(int argc, char **argv, struct wg_tune_options *options);
