#include <string.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cli/option.h"
#include "cli/report/options.h"
#include "cli/report/output.h"

static const char help[] =
    "Usage: warpgauge diff [OPTION...] BEFORE AFTER\n"
    "Compares two profiles: the promised gain beside the achieved one, and findings\n"
    "gone and new. Regressions are judged by counts and predicted times alone.\n\n"
    "  --format FORMAT      text, json or html; by default text, or what the suffix\n"
    "                       of -o suggests\n"
    "  -o, --output FILE    write to FILE, replacing an earlier report\n"
    "  --match OLD=NEW      pair two kernels whose names differ; may be repeated\n"
    "  --tolerance PERCENT  growth that is no regression (default 5)\n"
    "  --error-exitcode N   exit with N if there is a regression\n"
    "  --fail-on-slowdown   a large rise in measured time that the model does not\n"
    "                       explain is a regression too; N is then 3 by default\n"
    "  --gpu NAME           predict both for another card, such as h200\n"
    "  --calibration FILE   predict both with a calibration from FILE\n"
    "  --top N|all          entries in each list of the text (default 30)\n"
    "  --source-root DIR    give paths from DIR\n\n"
    "Examples:\n"
    "  warpgauge diff before.wgp after.wgp\n"
    "  warpgauge diff before.wgp after.wgp --match naive=tiled -o diff.html\n"
    "  warpgauge diff main.wgp branch.wgp --error-exitcode 3\n";

enum { OPTION_MATCH = WG_OPTION_OWN, OPTION_TOLERANCE, OPTION_FAIL_ON_SLOWDOWN };
enum {
    DEFAULT_TOLERANCE_PERCENT = 5,
    MOST_TOLERANCE_PERCENT = 1000000,
    DEFAULT_FAILURE_STATUS = 3
};

struct request {
    struct wg_report_options options;
    struct wg_diff_options diff;
};

static void request_clear(struct request *request)
{
    free(request->diff.renames);
}

static struct wg_error *take_option(struct request *request, int option, char *value)
{
    if (option == OPTION_MATCH) {
        char *equals = strchr(value, '=');
        if (!equals || equals == value || !equals[1])
            return wg_error_create("--match takes OLD=NEW, not '%s'", value);
        *equals = '\0';
        *WG_APPEND(request->diff.renames, request->diff.rename_count) =
            (struct wg_rename){value, equals + 1};
        return NULL;
    }
    if (option == OPTION_TOLERANCE) {
        double percent;
        WG_TRY(wg_option_decimal("--tolerance", value, "%", 0, MOST_TOLERANCE_PERCENT, &percent));
        request->diff.tolerance = percent / 100;
        return NULL;
    }
    if (option == OPTION_FAIL_ON_SLOWDOWN) {
        request->diff.fails_on_slowdown = true;
        if (request->options.error_exit_code == 0)
            request->options.error_exit_code = DEFAULT_FAILURE_STATUS;
        return NULL;
    }
    return wg_report_options_take(&request->options, option, value);
}

static struct wg_error *parse(int argc, char **argv, struct request *request)
{
    static const struct option long_options[] = {
        WG_REPORT_LONG_OPTIONS,
        {"match", required_argument, NULL, OPTION_MATCH},
        {"tolerance", required_argument, NULL, OPTION_TOLERANCE},
        {"fail-on-slowdown", no_argument, NULL, OPTION_FAIL_ON_SLOWDOWN},
        {0},
    };
    request->diff.tolerance = DEFAULT_TOLERANCE_PERCENT / 100.0;
    for (int option; (option = getopt_long(argc, argv, "ho:", long_options, NULL)) != -1;)
        WG_TRY(take_option(request, option, optarg));
    WG_TRY(wg_report_options_complete(&request->options, true));
    if (argc - optind != 2 && !request->options.wants_help)
        return wg_error_create("name two profiles, the earlier one first");
    return NULL;
}

/* One calibration serves both, so that only the program's change shows. It is the first profile's
 * where there is one, since that made the promises. */
static struct wg_error *analyse(const char *const *paths, const struct wg_card *target,
                                struct wg_analysis *before, struct wg_analysis *after)
{
    WG_TRY(wg_analysis_open(before, paths, 1, target));
    WG_TRY(wg_analysis_open(after, paths + 1, 1, &(struct wg_card){0}));
    if (!wg_analysis_is_calibrated(after))
        wg_analysis_borrow_calibrations(before);
    if (!wg_analysis_is_calibrated(before))
        wg_analysis_borrow_calibrations(after);
    struct wg_analysis *leader = wg_analysis_is_calibrated(before) ? before : after;
    WG_TRY(wg_analysis_run(leader, NULL));
    return wg_analysis_run(leader == before ? after : before, leader->report->calibration);
}

static struct wg_error *compare(const char *const *paths, struct request *request, bool *regressed)
{
    struct wg_report_options *options = &request->options;
    WG_TRY(wg_output_check(options->output_path));
    WG_CLEANUP(wg_analysis_clear) struct wg_analysis before = {0};
    WG_CLEANUP(wg_analysis_clear) struct wg_analysis after = {0};
    WG_TRY(analyse(paths, &options->target, &before, &after));
    WG_CLEANUP(wg_diff_clear) struct wg_diff diff = {0};
    WG_TRY(wg_diff_make(before.report, after.report, &request->diff, &diff));
    *regressed = diff.regressions.count > 0;

    struct wg_output output;
    WG_TRY(wg_output_open(options->output_path, &output));
    options->write.colour = wg_output_wants_colour(output.stream);
    options->reporter->write_diff(&diff, &options->write, output.stream);
    return wg_output_finish(&output, NULL);
}

static int run(int argc, char **argv)
{
    WG_CLEANUP(request_clear) struct request request = {0};
    struct wg_error *error = parse(argc, argv, &request);
    if (error)
        return wg_command_refuse(argv[0], error);
    if (request.options.wants_help) {
        fputs(help, stdout);
        return WG_EXIT_SUCCESS;
    }
    bool regressed = false;
    int status =
        wg_command_finish(compare((const char *const *)argv + optind, &request, &regressed));
    return status == WG_EXIT_SUCCESS && regressed ? request.options.error_exit_code : status;
}

const struct wg_command wg_command_diff = {
    "diff", "Compare two profiles, and fail a build on a regression", 4, run};
