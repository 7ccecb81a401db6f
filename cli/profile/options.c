#include "cli/profile/options.h"

#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/rank.h"
#include "cli/option.h"
#include "cli/proving.h"

const char wg_profile_help[] =
    "Usage: warpgauge profile [OPTION...] [--] PROGRAM [ARG...]\n"
    "Runs a CUDA program, times its kernels, traces copies of them in another\n"
    "process, and saves a profile. If over a tenth of the GPU's time cannot be\n"
    "traced that way, it runs the program again, with its output discarded.\n\n"
    "  -o, --output FILE       default warpgauge-%i.wgp; expands %p (process id),\n"
    "                          %h (host), %i (a free number), %q{VAR} and %%\n"
    "  -f, --force             overwrite FILE\n"
    "  -q, --quiet             print no report\n"
    "      --prove             then try cures on the GPU, in a further run\n"
    "      --budget SECONDS    for those trials (default 120)\n"
    "      --once              never run the program again to trace it\n"
    "      --pass cupti|trace  run one pass; trace extends the FILE that cupti wrote\n"
    "      --calibration FILE  use this calibration store\n"
    "      --no-calibration    record without a calibration\n"
    "      --source-folders DIR,...\n"
    "                          look here for sources that have moved\n"
    "      --max-traced N      trace the N classes that take most time (default 128)\n"
    "      --replay-budget SECONDS\n"
    "                          how long replays may hold the program up (default: 2 s\n"
    "                          or 8% of the run, and more to avoid a second run)\n"
    "      --snapshot-memory MIB\n"
    "                          the most that snapshots may take on the host, when the\n"
    "                          GPU has no room (default: half of what is free)\n"
    "      --keep-spool DIR    keep the collectors' raw files, for a bug report\n\n"
    "Filters:\n"
    "  -k, --kernel-name NAME|regex:EXPR\n"
    "                          only kernels of this name\n"
    "      --kernel-name-base function|demangled|mangled\n"
    "                          what -k is matched with\n"
    "  -s, --launch-skip N     skip the first N launches that match\n"
    "  -c, --launch-count N    record N launches\n"
    "      --nvtx-include EXPR\n"
    "                          only launches inside this NVTX range: NAME,\n"
    "                          OUTER/INNER/ or DOMAIN@NAME\n"
    "      --nvtx-exclude EXPR\n"
    "                          no launches inside this range\n"
    "      --profile-from-start on|off\n"
    "                          off waits for cudaProfilerStart\n"
    "      --devices N,...     only these GPUs\n"
    "      --kill              end the program after -c launches, and the second run\n"
    "                          after its last trace\n\n"
    "Examples:\n"
    "  warpgauge profile --prove -o run.wgp -- ./solver --size 256\n"
    "  warpgauge profile -k regex:stencil -s 100 -c 20 --kill -- python train.py\n"
    "  mpirun warpgauge profile -o 'r%q{OMPI_COMM_WORLD_RANK}.wgp' ./app\n";

enum {
    PASS = 256,
    CALIBRATION,
    NO_CALIBRATION,
    SOURCE_FOLDERS,
    MAX_TRACED,
    KEEP_SPOOL,
    NAME_BASE,
    NVTX,
    NVTX_INCLUDE,
    NVTX_EXCLUDE,
    FROM_START,
    DEVICES,
    KILL,
    PROVE,
    BUDGET,
    ONCE,
    REPLAY_BUDGET,
    SNAPSHOT_MEMORY,
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"force", no_argument, NULL, 'f'},
    {"force-overwrite", no_argument, NULL, 'f'}, /* Nsight Compute's name for it. */
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"pass", required_argument, NULL, PASS},
    {"calibration", required_argument, NULL, CALIBRATION},
    {"no-calibration", no_argument, NULL, NO_CALIBRATION},
    {"source-folders", required_argument, NULL, SOURCE_FOLDERS},
    {"max-traced", required_argument, NULL, MAX_TRACED},
    {"keep-spool", required_argument, NULL, KEEP_SPOOL},
    {"kernel-name", required_argument, NULL, 'k'},
    {"kernel-name-base", required_argument, NULL, NAME_BASE},
    {"launch-skip", required_argument, NULL, 's'},
    {"launch-count", required_argument, NULL, 'c'},
    {"nvtx", no_argument, NULL, NVTX},
    {"nvtx-include", required_argument, NULL, NVTX_INCLUDE},
    {"nvtx-exclude", required_argument, NULL, NVTX_EXCLUDE},
    {"profile-from-start", required_argument, NULL, FROM_START},
    {"devices", required_argument, NULL, DEVICES},
    {"kill", optional_argument, NULL, KILL},
    {"prove", no_argument, NULL, PROVE},
    {"budget", required_argument, NULL, BUDGET},
    {"once", no_argument, NULL, ONCE},
    {"replay-budget", required_argument, NULL, REPLAY_BUDGET},
    {"snapshot-memory", required_argument, NULL, SNAPSHOT_MEMORY},
    {0},
};

/* -1 if the text is neither yes nor no. */
static int truth_of(const char *text)
{
    static const char *const words[] = {"off", "on", "no", "yes", "0", "1"};
    for (size_t i = 0; i < WG_COUNT(words); i++)
        if (strcmp(text, words[i]) == 0)
            return (int)(i % 2);
    return -1;
}

static struct wg_error *add_range(const char *option, char (*patterns)[WG_FILTER_BYTES])
{
    for (int i = 0; i < WG_MAX_RANGE_FILTERS; i++)
        if (!patterns[i][0])
            return wg_option_pattern(option, optarg, patterns[i]);
    return wg_error_create("%s may be given %d times at most", option, WG_MAX_RANGE_FILTERS);
}

static struct wg_error *parse_devices(uint64_t *devices)
{
    WG_AUTO_FREE char *list = wg_format("%s", optarg);
    for (char *rest = list, *item; (item = strsep(&rest, ","));) {
        uint64_t ordinal;
        WG_TRY(wg_option_whole("--devices", item, 0, WG_MAX_DEVICES - 1, &ordinal));
        *devices |= UINT64_C(1) << ordinal % WG_MAX_DEVICES;
    }
    return NULL;
}

static struct wg_error *check_folders(void)
{
    WG_AUTO_FREE char *list = wg_format("%s", optarg);
    struct stat status;
    for (char *rest = list, *folder; (folder = strsep(&rest, ","));)
        if (stat(folder, &status) || !S_ISDIR(status.st_mode))
            return wg_error_create("--source-folders: '%s' is not a folder", folder);
    return NULL;
}

static struct wg_error *parse_filter(int option, struct wg_filter *filter)
{
    switch (option) {
    case 'k':
        return wg_option_further_pattern("-k", optarg, filter->kernel);
    case NAME_BASE:
        return wg_option_choice("--kernel-name-base", optarg, "function|demangled|mangled",
                                &filter->name_base);
    case 's':
        return wg_option_whole("-s", optarg, 0, INT64_MAX, &filter->skip);
    case 'c':
        return wg_option_whole("-c", optarg, 1, INT64_MAX, &filter->count);
    case NVTX: /* Nsight Compute needs it before the next two. */
        return NULL;
    case NVTX_INCLUDE:
        return add_range("--nvtx-include", filter->included_ranges);
    case NVTX_EXCLUDE:
        return add_range("--nvtx-exclude", filter->excluded_ranges);
    case FROM_START:
        filter->waits_for_start = truth_of(optarg) == 0;
        return truth_of(optarg) >= 0
                   ? NULL
                   : wg_error_create("--profile-from-start takes on|off, not '%s'", optarg);
    case DEVICES:
        return parse_devices(&filter->devices);
    default:
        return wg_option_unknown();
    }
}

/* Nsight Compute's --kill takes yes or no as a word of its own. */
static struct wg_error *parse_kill(char **argv, bool *kills)
{
    const char *word = optarg;
    if (!word && argv[optind] && argv[optind + 1] && truth_of(argv[optind]) >= 0)
        word = argv[optind++];
    *kills = !word || truth_of(word) == 1;
    return word && truth_of(word) < 0 ? wg_error_create("--kill takes yes|no, not '%s'", word)
                                      : NULL;
}

static struct wg_error *parse_option(int option, char **argv, struct wg_profile_options *options)
{
    struct wg_session *session = &options->session;
    uint32_t choice;
    switch (option) {
    case 'o':
        options->output = optarg;
        return NULL;
    case 'f':
        session->overwrite = true;
        return NULL;
    case 'q':
        options->is_quiet = true;
        return NULL;
    case 'h':
        options->wants_help = true;
        return NULL;
    case PASS:
        WG_TRY(wg_option_choice("--pass", optarg, "cupti|trace", &choice));
        session->passes = choice ? WG_TRACE_PASS_ONLY : WG_CUPTI_PASS_ONLY;
        return NULL;
    case CALIBRATION:
        options->calibration_store = optarg;
        return NULL;
    case NO_CALIBRATION:
        options->skips_calibration = true;
        return NULL;
    case SOURCE_FOLDERS:
        session->source_folders = optarg;
        return check_folders();
    case MAX_TRACED:
        return wg_option_whole("--max-traced", optarg, 1, WG_MAX_TARGETS, &session->max_traced);
    case KEEP_SPOOL:
        session->spool_folder = optarg;
        return NULL;
    case PROVE:
        options->proves = true;
        return NULL;
    case ONCE:
        options->is_once = true;
        return NULL;
    case BUDGET:
        return wg_option_budget("--budget", optarg, &options->proving_budget_s);
    case REPLAY_BUDGET:
        return wg_option_budget("--replay-budget", optarg, &session->replay_budget_s);
    case SNAPSHOT_MEMORY:
        return wg_option_snapshot_memory(optarg, &session->snapshot_limit_bytes);
    case KILL:
        return parse_kill(argv, &session->kills);
    default:
        return parse_filter(option, &session->filter);
    }
}

struct wg_error *wg_profile_options_parse(int argc, char **argv, struct wg_profile_options *options)
{
    *options = (struct wg_profile_options){0};
    for (int option; (option = getopt_long(argc, argv, "+o:fqhk:s:c:", long_options, NULL)) != -1;)
        WG_TRY(parse_option(option, argv, options));
    options->session.argv = argv + optind;
    if (options->wants_help)
        return NULL;
    if (optind == argc)
        return wg_error_create("name the program to profile");
    if (options->session.passes == WG_TRACE_PASS_ONLY && !options->output)
        return wg_error_create("--pass trace needs -o, with the file that --pass cupti wrote");
    if (options->skips_calibration && options->calibration_store)
        return wg_error_create("--calibration and --no-calibration exclude each other");
    if (options->proving_budget_s > 0 && !options->proves)
        return wg_error_create(
            "--budget is for --prove; --replay-budget limits the profile itself");
    if (options->proves && wg_job_size() > 1)
        return wg_error_create("a rank cannot start twice, so --prove cannot work here; run "
                               "'warpgauge prove' on its profile in a second job step");
    if (options->session.passes == WG_PASSES_AS_NEEDED && (options->is_once || wg_job_size() > 1))
        options->session.passes = WG_ONE_RUN;
    return NULL;
}
