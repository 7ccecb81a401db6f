/* The options that `report` and `diff` share. */
#pragma once

#include <getopt.h>

#include "analyzer/formats/reporter.h"
#include "cli/report/analysis.h"

struct wg_report_options {
    const char *format;                 /* As named, or NULL. */
    const struct wg_reporter *reporter; /* Once the options are complete. */
    const char *output_path;
    struct wg_card target;
    struct wg_write_options write;
    int error_exit_code;
    bool wants_help;
};

enum {
    WG_OPTION_FORMAT = 256,
    WG_OPTION_CALIBRATION,
    WG_OPTION_GPU,
    WG_OPTION_ERROR_EXITCODE,
    WG_OPTION_TOP,
    WG_OPTION_SOURCE_ROOT,
    WG_OPTION_OWN, /* The first value left for a command's own options. */
};

// clang-format off
#define WG_REPORT_LONG_OPTIONS                                                                     \
    {"format", required_argument, NULL, WG_OPTION_FORMAT},                                         \
    {"output", required_argument, NULL, 'o'},                                                      \
    {"calibration", required_argument, NULL, WG_OPTION_CALIBRATION},                               \
    {"gpu", required_argument, NULL, WG_OPTION_GPU},                                               \
    {"error-exitcode", required_argument, NULL, WG_OPTION_ERROR_EXITCODE},                         \
    {"top", required_argument, NULL, WG_OPTION_TOP},                                               \
    {"source-root", required_argument, NULL, WG_OPTION_SOURCE_ROOT},                               \
    {"help", no_argument, NULL, 'h'}
// clang-format on

/* Takes one result of getopt_long. Errors here are of usage, as those of cli/option.h. */
struct wg_error *wg_report_options_take(struct wg_report_options *options, int option,
                                        const char *value);

/* Fills in what the command line left open, and checks that the format can hold the result. */
struct wg_error *wg_report_options_complete(struct wg_report_options *options, bool is_diff);
