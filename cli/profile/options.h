/* The command line of `warpgauge profile`. */
#pragma once

#include "record/session.h"

struct wg_profile_options {
    struct wg_session session; /* Without its path. */
    const char *output;        /* Not yet expanded; NULL for the default. */
    const char *calibration_store;
    double proving_budget_s;
    bool proves, is_once, skips_calibration, is_quiet, wants_help;
};

extern const char wg_profile_help[];

/* Every error is one of usage. An empty message means that getopt has already printed one. */
struct wg_error *wg_profile_options_parse(int argc, char **argv,
                                          struct wg_profile_options *options);
