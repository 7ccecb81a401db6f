#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/rank.h"
#include "cli/command.h"
#include "cli/option.h"
#include "cli/proving.h"
#include "cli/report/short.h"
#include "record/output_name.h"
#include "record/signals.h"

static const char HELP[] =
    "Usage: warpgauge prove [OPTION...] FILE [-- PROGRAM [ARG...]]\n"
    "Runs the program that FILE recorded, or the one given, with its output\n"
    "discarded. Cures are tried on copies of its kernels, in another process, and\n"
    "their measured times are added to FILE. Ctrl-C keeps the finished trials.\n\n"
    "  -k, --kernel-name NAME|regex:EXPR\n"
    "                          only kernels of this name\n"
    "      --budget SECONDS    for all trials, costliest kernels first (default 120)\n"
    "      --kill              end the program after its last snapshot\n"
    "      --snapshot-memory MIB\n"
    "                          the most that snapshots may take on the host, when the\n"
    "                          GPU has no room (default: half of what is free)\n"
    "  -q, --quiet             print no report\n\n"
    "Examples:\n"
    "  warpgauge prove run.wgp\n"
    "  warpgauge prove -k stencil --budget 20 --kill run.wgp -- ./solver --size 256\n"
    "  mpirun warpgauge prove 'r%q{OMPI_COMM_WORLD_RANK}.wgp'\n";

enum { BUDGET = 256, KILL, SNAPSHOT_MEMORY };

static const struct option long_options[] = {
    {"kernel-name", required_argument, NULL, 'k'},
    {"budget", required_argument, NULL, BUDGET},
    {"kill", no_argument, NULL, KILL},
    {"snapshot-memory", required_argument, NULL, SNAPSHOT_MEMORY},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct options {
    struct wg_proving proving;
    char kernel[WG_FILTER_BYTES];
    bool is_quiet, wants_help;
};

static struct wg_error *parse_option(int option, struct options *options)
{
    switch (option) {
    case 'k':
        return wg_option_further_pattern("-k", optarg, options->kernel);
    case BUDGET:
        return wg_option_budget("--budget", optarg, &options->proving.budget_s);
    case SNAPSHOT_MEMORY:
        return wg_option_snapshot_memory(optarg, &options->proving.snapshot_limit_bytes);
    case KILL:
        options->proving.kills = true;
        return NULL;
    case 'q':
        options->is_quiet = true;
        return NULL;
    case 'h':
        options->wants_help = true;
        return NULL;
    default:
        return wg_option_unknown();
    }
}

/* Options may follow the file, so the program's words are kept from getopt. */
static struct wg_error *parse(int argc, char **argv, struct options *options)
{
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    for (int option; (option = getopt_long(own, argv, "k:qh", long_options, NULL)) != -1;)
        WG_TRY(parse_option(option, options));
    if (options->wants_help)
        return NULL;
    if (optind == own)
        return wg_error_create("name the profile; 'warpgauge profile --prove' makes one too");
    if (optind + 1 < own)
        return wg_error_create("give one profile, and any program after --");
    if (own + 1 == argc)
        return wg_error_create("name the program after --");
    options->proving.path = argv[optind];
    options->proving.argv = own < argc ? argv + own + 1 : NULL;
    return NULL;
}

static int prove(void *context)
{
    const struct options *options = context;
    int interruption;
    struct wg_error *error = wg_prove_file(options->proving, &interruption);
    if (!error && !interruption && !options->is_quiet && wg_job_size() == 1)
        error = wg_report_print_short(options->proving.path, stderr);
    int status = wg_command_finish(error);
    return interruption ? WG_SIGNAL_STATUS + interruption : status;
}

static int run(int argc, char **argv)
{
    struct options options = {
        .proving = {.path = "", .budget_s = WG_DEFAULT_PROVING_S, .input = STDIN_FILENO}};
    struct wg_error *error = parse(argc, argv, &options);
    if (error)
        return wg_command_refuse(argv[0], error);
    if (options.wants_help) {
        fputs(HELP, stdout);
        return WG_EXIT_SUCCESS;
    }
    WG_AUTO_FREE char *expanded = NULL;
    if (access(options.proving.path, F_OK) && strstr(options.proving.path, "%q{") &&
        (error = wg_expand_output_name(options.proving.path, &expanded)))
        return wg_command_refuse(argv[0], error);
    options.proving.path = expanded ? expanded : options.proving.path;
    options.proving.kernel = options.kernel;
    return wg_run_guarded(prove, &options);
}

const struct wg_command wg_command_prove = {
    "prove", "Try cures on the GPU, and add what they really save to a profile", 2, run};
