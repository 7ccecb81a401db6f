#include <getopt.h>
#include <limits.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/terminal.h"
#include "cli/calibrating.h"
#include "cli/calibration_summary.h"
#include "cli/command.h"
#include "cli/option.h"
#include "cli/refit.h"
#include "db/calibration.h"

static const char HELP[] =
    "Usage: warpgauge calibrate [--device N] [--calibration FILE]\n"
    "                           [--show | --constants | --refit]\n"
    "Measures a GPU with microbenchmarks and fits the timing model to them. Do it\n"
    "once per GPU, while it is idle. 'warpgauge profile' does it when need be.\n\n"
    "  --device N          the GPU, counted from 0 as CUDA does (default 0)\n"
    "  --calibration FILE  the store, which holds many GPUs\n"
    "                      (default $XDG_DATA_HOME/warpgauge/calibration.db)\n"
    "  --show              print what the store holds; needs no GPU\n"
    "  --constants         the same, and each fitted constant with its meaning\n"
    "  --refit             fit the store's samples again; needs no GPU\n\n"
    "Examples:\n"
    "  warpgauge calibrate\n"
    "  warpgauge calibrate --device 1 --calibration cluster.db\n";

static struct wg_error *calibrate(const char *store, int ordinal)
{
    struct wg_calibration *calibration;
    WG_TRY(wg_calibrate(store, ordinal, &calibration));
    wg_calibration_print(calibration, stdout);
    wg_calibration_destroy(calibration);
    WG_AUTO_FREE char *shown = wg_terminal_text(store);
    printf("Saved in %s\n", shown);
    return NULL;
}

static struct wg_error *review_one(const char *store, bool refit, bool constants,
                                   struct wg_calibration *calibration)
{
    if (refit) {
        WG_TRY(wg_fit_with_code(calibration));
        WG_TRY(wg_calibration_save(store, calibration));
    }
    WG_TRY(wg_refit_if_needed(calibration));
    wg_calibration_print(calibration, stdout);
    if (constants)
        wg_calibration_print_constants(calibration, stdout);
    for (size_t i = 0; i < calibration->notes.count; i++) {
        WG_AUTO_FREE char *note = wg_terminal_text(calibration->notes.items[i]);
        printf("  Warning   %s\n", note);
    }
    return NULL;
}

static struct wg_error *review(const char *store, bool refit, bool constants)
{
    WG_AUTO_FREE struct wg_calibration **calibrations = NULL;
    size_t count;
    struct wg_error *error = wg_calibration_list(store, &calibrations, &count);
    if (!error && count == 0)
        return wg_error_create("%s holds no calibration", store);
    for (size_t i = 0; i < count; i++) {
        if (!error)
            error = review_one(store, refit, constants, calibrations[i]);
        wg_calibration_destroy(calibrations[i]);
    }
    return error;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"calibration", required_argument, NULL, 'c'},
        {"show", no_argument, NULL, 's'},
        {"refit", no_argument, NULL, 'r'},
        {"constants", no_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    WG_AUTO_FREE char *default_store = wg_calibration_default_path();
    const char *store = default_store;
    uint64_t ordinal = 0;
    struct wg_error *error;
    bool show = false, refit = false, constants = false;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'd':
            error = wg_option_whole("--device", optarg, 0, INT_MAX, &ordinal);
            if (error)
                return wg_command_refuse(argv[0], error);
            break;
        case 'c':
            store = optarg;
            break;
        case 's':
            show = true;
            break;
        case 'n':
            show = constants = true;
            break;
        case 'r':
            refit = true;
            break;
        case 'h':
            fputs(HELP, stdout);
            return WG_EXIT_SUCCESS;
        default:
            return wg_command_misused(argv[0], NULL);
        }
    }
    if (optind < argc)
        return wg_command_misused(argv[0], "unexpected argument '%s'", argv[optind]);
    return wg_command_finish(show || refit ? review(store, refit, constants)
                                           : calibrate(store, (int)ordinal));
}

const struct wg_command wg_command_calibrate = {
    "calibrate", "Measure this GPU once, and fit the timing model to it", 0, run};
