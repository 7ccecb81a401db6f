#include "kernels/harness/workload.h"

#include "kernels/harness/result.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long gives a workload's own option as its position, and the shared ones as these. */
enum { VARIANT = 'v', LIST = 'l', CHECK = 'c', HELP = 'h', SHARED_OPTIONS = 4 };
enum { LABEL_BYTES = 256 };

struct request {
    const struct wg_workload *workload;
    int option_count;
    const char *values[WG_WORKLOAD_MOST_OPTIONS]; /* Comma-separated; NULL when not given. */
    unsigned variants;                            /* One bit each. */
    bool check;
};

static void print_variants(const struct wg_workload *workload, const char *indent)
{
    for (int i = 0; i < workload->variant_count; i++)
        printf("%s%-15s %s\n", indent, workload->variants[i].name, workload->variants[i].summary);
}

static void print_help(const struct request *request)
{
    const struct wg_workload *workload = request->workload;
    printf("Usage: %s [OPTION...]\n%s\n\n"
           "  --variant NAME|all\n      What to run (default: all that use the GPU)\n"
           "  --list\n      Name the variants\n"
           "  --check\n      Test against the known truth instead of timing; exit 1 on failure\n",
           program_invocation_short_name, workload->summary);
    for (int i = 0; i < request->option_count; i++)
        wg_option_print_help(&workload->options[i]);
    puts("\nVariants:");
    print_variants(workload, "  ");
    printf("\nValues joined by commas are swept, in every combination:\n  %s %s\n",
           program_invocation_short_name, workload->example);
}

/* The item after the one at `item` in a comma-separated list, or NULL. */
static const char *next_item(const char *item)
{
    const char *comma = strchr(item, ',');
    return comma ? comma + 1 : NULL;
}

static unsigned parse_variants(const struct wg_workload *workload, const char *list)
{
    unsigned chosen = 0;
    for (const char *item = list; item; item = next_item(item)) {
        size_t length = strcspn(item, ",");
        unsigned matches = 0;
        for (int i = 0; i < workload->variant_count; i++) {
            const struct wg_solver_variant *variant = &workload->variants[i];
            bool named = length == strlen(variant->name) && !strncmp(item, variant->name, length);
            bool in_all = length == 3 && !strncmp(item, "all", 3) && !variant->on_cpu;
            matches |= (unsigned)(named || in_all) << i;
        }
        if (!matches)
            wg_exit_usage("there is no variant '%.*s'; --list names them", (int)length, item);
        chosen |= matches;
    }
    return chosen;
}

/* Tries every value now, so that a long sweep does not end at a typing mistake. */
static void accept_values(struct request *request, int position, const char *list)
{
    const struct wg_option *option = &request->workload->options[position];
    bool single = option->kind == WG_OPTION_PATH || !next_item(list);
    for (const char *item = list; item; item = single ? NULL : next_item(item)) {
        size_t length = single ? strlen(item) : strcspn(item, ",");
        if (!wg_option_set(option, item, length))
            wg_option_refuse(option, item, length);
    }
    request->values[position] = single ? NULL : list;
}

static void parse_arguments(struct request *request, int argc, char **argv)
{
    const struct wg_workload *workload = request->workload;
    struct option known[SHARED_OPTIONS + WG_WORKLOAD_MOST_OPTIONS + 1] = {
        {"variant", required_argument, NULL, VARIANT},
        {"list", no_argument, NULL, LIST},
        {"check", no_argument, NULL, CHECK},
        {"help", no_argument, NULL, HELP},
    };
    for (int i = 0; i < request->option_count; i++)
        known[SHARED_OPTIONS + i] =
            (struct option){workload->options[i].name, required_argument, NULL, i};

    for (int found; (found = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (found < request->option_count) {
            accept_values(request, found, optarg);
        } else if (found == VARIANT) {
            request->variants = parse_variants(workload, optarg);
        } else if (found == CHECK) {
            request->check = true;
        } else if (found == LIST) {
            print_variants(workload, "");
            exit(0);
        } else if (found == HELP) {
            print_help(request);
            exit(0);
        } else {
            wg_exit_usage("--help lists the options");
        }
    }
    if (optind < argc)
        wg_exit_usage("unexpected argument '%s'; --help lists the options", argv[optind]);
}

/* Goes through the values of the swept options from `position` on. False if a check failed. */
static bool sweep(const struct request *request, int variant, int position, const char *label)
{
    const struct wg_workload *workload = request->workload;
    while (position < request->option_count && !request->values[position])
        position++;
    if (position == request->option_count) {
        wg_result_set_label(label);
        if (request->check)
            return workload->check(variant);
        workload->run(variant);
        return true;
    }

    const struct wg_option *option = &workload->options[position];
    bool passed = true;
    for (const char *item = request->values[position]; item; item = next_item(item)) {
        int length = (int)strcspn(item, ",");
        char longer[LABEL_BYTES];
        snprintf(longer, sizeof longer, "%s %s=%.*s", label, option->name, length, item);
        wg_option_set(option, item, length);
        passed &= sweep(request, variant, position + 1, longer);
    }
    return passed;
}

int wg_workload_main(const struct wg_workload *workload, int argc, char **argv)
{
    struct request request = {.workload = workload, .variants = parse_variants(workload, "all")};
    while (request.option_count < WG_WORKLOAD_MOST_OPTIONS &&
           workload->options[request.option_count].name)
        request.option_count++;
    parse_arguments(&request, argc, argv);

    bool passed = true;
    for (int i = 0; i < workload->variant_count; i++)
        if (request.variants >> i & 1)
            passed &= sweep(&request, i, 0, workload->variants[i].name);
    if (!passed)
        wg_exit_failure("the check failed");
    return 0;
}
