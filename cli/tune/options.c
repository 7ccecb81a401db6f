#include "cli/tune/options.h"

#include <getopt.h>

#include "cli/option.h"
#include "tune/search.h"

const char wg_tune_help[] =
    "Usage: warpgauge tune --param NAME=V1,V2,... [OPTION...] [--] PROGRAM [ARG...]\n"
    "Finds the parameters with which a program takes least GPU time, and says why\n"
    "they win. Each {NAME} in the command is replaced by one of that parameter's\n"
    "values. The first value of each gives the baseline.\n\n"
    "  -p, --param NAME=V1,V2,...  a parameter and its values; may be repeated\n"
    "  -k, --kernel-name NAME|regex:EXPR   time only these kernels\n"
    "      --runs N            how many configurations to try (default: a quarter,\n"
    "                          but at least 12 and at most 100)\n"
    "      --exhaustive        try them all\n"
    "      --seed N            take another path through them (default 0)\n"
    "      --timeout SECONDS   for one run (default: ten times the best run so far,\n"
    "                          at least 10; until one has worked, 300)\n"
    "      --resume            go on from the runs in the journal\n"
    "      --journal FILE      keep the runs here (default warpgauge-tune-*.jsonl)\n"
    "  -f, --force             start FILE afresh\n"
    "      --no-explain        do not profile the baseline and the winner\n"
    "      --calibration FILE  use this calibration store\n"
    "      --format text|json\n"
    "  -q, --quiet             show no progress\n\n"
    "Examples:\n"
    "  warpgauge tune -p x=32,64,128 -p y=1,2,4,8 -- ./solver --block {x}x{y}\n"
    "  warpgauge tune -p n=1,2,4 -k regex:stencil -- env UNROLL={n} python run.py\n";

enum { RUNS = 256, EXHAUSTIVE, SEED, TIMEOUT, RESUME, JOURNAL, NO_EXPLAIN, CALIBRATION, FORMAT };

static const struct option long_options[] = {
    {"param", required_argument, NULL, 'p'},
    {"kernel-name", required_argument, NULL, 'k'},
    {"force", no_argument, NULL, 'f'},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"runs", required_argument, NULL, RUNS},
    {"exhaustive", no_argument, NULL, EXHAUSTIVE},
    {"seed", required_argument, NULL, SEED},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"resume", no_argument, NULL, RESUME},
    {"journal", required_argument, NULL, JOURNAL},
    {"no-explain", no_argument, NULL, NO_EXPLAIN},
    {"calibration", required_argument, NULL, CALIBRATION},
    {"format", required_argument, NULL, FORMAT},
    {0},
};

static struct wg_error *parse_search(int option, struct wg_tuning *tuning)
{
    const double least_timeout_s = 0.001, most_timeout_s = 1e6;
    uint64_t number;
    switch (option) {
    case EXHAUSTIVE:
        tuning->is_exhaustive = true;
        return NULL;
    case RUNS:
        WG_TRY(wg_option_whole("--runs", optarg, 1, WG_SEARCH_MOST_RUNS, &number));
        tuning->runs = number;
        return NULL;
    case SEED:
        WG_TRY(wg_option_whole("--seed", optarg, 0, UINT32_MAX, &number));
        tuning->seed = number;
        return NULL;
    case TIMEOUT:
        return wg_option_decimal("--timeout", optarg, "s", least_timeout_s, most_timeout_s,
                                 &tuning->timeout_s);
    default:
        return wg_option_unknown();
    }
}

static struct wg_error *parse_option(int option, struct wg_tune_options *options)
{
    uint32_t choice;
    switch (option) {
    case 'p':
        return wg_error_wrap(wg_domain_add(&options->domain, optarg), "--param");
    case 'k':
        return wg_option_further_pattern("-k", optarg, options->filter.kernel);
    case 'f':
        options->overwrites = true;
        return NULL;
    case 'q':
        options->is_quiet = true;
        return NULL;
    case 'h':
        options->wants_help = true;
        return NULL;
    case RESUME:
        options->resumes = true;
        return NULL;
    case JOURNAL:
        options->journal = optarg;
        return NULL;
    case NO_EXPLAIN:
        options->skips_explanation = true;
        return NULL;
    case CALIBRATION:
        options->calibration_store = optarg;
        return NULL;
    case FORMAT:
        WG_TRY(wg_option_choice("--format", optarg, "text|json", &choice));
        options->wants_json = choice == 1;
        return NULL;
    default:
        return parse_search(option, &options->tuning);
    }
}

struct wg_error *wg_tune_options_parse(int argc, char **argv, struct wg_tune_options *options)
{
    *options = (struct wg_tune_options){.tuning.domain = &options->domain};
    for (int option; (option = getopt_long(argc, argv, "+p:k:fqh", long_options, NULL)) != -1;)
        WG_TRY(parse_option(option, options));
    options->command = argv + optind;
    struct wg_tuning *tuning = &options->tuning;
    if (options->wants_help)
        return NULL;
    if (options->domain.parameter_count == 0)
        return wg_error_create("give at least one --param NAME=V1,V2,...");
    if (optind == argc)
        return wg_error_create("name the program to tune");
    if (tuning->is_exhaustive && tuning->runs)
        return wg_error_create("--runs and --exhaustive exclude each other");
    if (options->resumes && options->overwrites)
        return wg_error_create("--resume and -f exclude each other");
    size_t size = wg_domain_size(&options->domain);
    if (tuning->is_exhaustive || tuning->runs > size)
        tuning->runs = size;
    else if (tuning->runs == 0)
        tuning->runs = wg_search_default_runs(&options->domain);
    return wg_domain_check_command(&options->domain, options->command);
}
