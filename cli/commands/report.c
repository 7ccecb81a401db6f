#include "analyzer/actions/actions.h"
#include "analyzer/jobs.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/option.h"
#include "cli/report/kernel_choice.h"
#include "cli/report/options.h"
#include "cli/report/output.h"

static const char help[] =
    "Usage: warpgauge report [OPTION...] FILE...\n"
    "Says what to fix first, what that would save, and why each kernel takes its\n"
    "time. Several profiles, such as those of MPI ranks, are merged. Needs no GPU.\n\n"
    "  --format FORMAT      text, json, csv, html, sarif, timeline for Perfetto, or\n"
    "                       patch for git apply, with the proven qualifiers;\n"
    "                       by default text, or what the suffix of -o suggests\n"
    "  -o, --output FILE    write to FILE, replacing an earlier report\n"
    "  --gpu NAME           predict for another card, such as h200\n"
    "  --calibration FILE   predict with a calibration from FILE\n"
    "  -k, --kernel-name TEXT|regex:EXPR\n"
    "                       only kernels whose names contain TEXT or match EXPR;\n"
    "                       may be repeated\n"
    "  --top N|all          entries in each list of the text report (default 30)\n"
    "  --source-root DIR    give paths from DIR, such as the top of the repository\n"
    "  --error-exitcode N   exit with N if there is a finding to fix\n\n"
    "Examples:\n"
    "  warpgauge report run.wgp\n"
    "  warpgauge report run.wgp -o run.html\n"
    "  warpgauge report run.wgp --gpu h200\n"
    "  warpgauge report rank*.wgp --format sarif --error-exitcode 3 > run.sarif\n";

/* A view of the report that has only the chosen kernels. */
static struct wg_error *choose_kernels(struct wg_report *report, const struct wg_notes *patterns,
                                       struct wg_report *view)
{
    WG_TRY(wg_kernel_choice_check(patterns, report));
    *view = *report;
    view->kernels = NULL;
    view->kernel_count = 0;
    for (size_t i = 0; i < report->kernel_count; i++) {
        const struct wg_kernel_report *kernel = &report->kernels[i];
        if (wg_kernel_is_chosen(patterns, kernel))
            *WG_APPEND(view->kernels, view->kernel_count) = *kernel;
    }
    return NULL;
}

static void view_clear(struct wg_report *view)
{
    free(view->kernels);
}

static bool has_fix(const struct wg_report *report)
{
    if (wg_headline_of(report).measured_us > 0)
        return true;
    for (size_t k = 0; k < report->kernel_count; k++)
        for (size_t f = 0; f < report->kernels[k].finding_count; f++)
            if (report->kernels[k].findings[f].verdict == WG_VERDICT_FIX)
                return true;
    return false;
}

static struct wg_error *report(const char *const *paths, size_t path_count,
                               const struct wg_notes *patterns, struct wg_report_options *options,
                               bool *needs_fix)
{
    WG_TRY(wg_output_check(options->output_path));
    WG_CLEANUP(wg_analysis_clear) struct wg_analysis analysis = {0};
    WG_TRY(wg_analysis_open(&analysis, paths, path_count, &options->target));
    wg_analysis_borrow_calibrations(&analysis);
    WG_TRY(wg_analysis_run(&analysis, NULL));
    if (options->reporter == &wg_reporter_json || options->reporter == &wg_reporter_html)
        WG_TRY(wg_price_trials(analysis.report, analysis.chosen));
    WG_CLEANUP(view_clear) struct wg_report view = {0};
    WG_TRY(choose_kernels(analysis.report, patterns, &view));
    *needs_fix = has_fix(&view);

    struct wg_output output;
    WG_TRY(wg_output_open(options->output_path, &output));
    options->write.colour = wg_output_wants_colour(output.stream);
    return wg_output_finish(&output,
                            options->reporter->write_report(&view, &options->write, output.stream));
}

static struct wg_error *parse(int argc, char **argv, struct wg_report_options *options,
                              struct wg_notes *patterns)
{
    static const struct option long_options[] = {
        WG_REPORT_LONG_OPTIONS, {"kernel-name", required_argument, NULL, 'k'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "ho:k:", long_options, NULL)) != -1;) {
        if (option == 'k') {
            WG_TRY(wg_option_pattern("-k", optarg, (char[WG_FILTER_BYTES]){0}));
            wg_notes_add(patterns, "%s", optarg);
        } else {
            WG_TRY(wg_report_options_take(options, option, optarg));
        }
    }
    WG_TRY(wg_report_options_complete(options, false));
    if (optind == argc && !options->wants_help)
        return wg_error_create("name a profile; 'warpgauge profile' records one");
    return NULL;
}

static int run(int argc, char **argv)
{
    struct wg_report_options options = {0};
    WG_CLEANUP(wg_notes_clear) struct wg_notes patterns = {0};
    struct wg_error *error = parse(argc, argv, &options, &patterns);
    if (error)
        return wg_command_refuse(argv[0], error);
    if (options.wants_help) {
        fputs(help, stdout);
        return WG_EXIT_SUCCESS;
    }
    bool needs_fix = false;
    int status =
        wg_command_finish(report((const char *const *)argv + optind, (size_t)(argc - optind),
                                 &patterns, &options, &needs_fix));
    return status == WG_EXIT_SUCCESS && needs_fix ? options.error_exit_code : status;
}

const struct wg_command wg_command_report = {
    "report", "Say what to fix first, and what that would save", 3, run};
