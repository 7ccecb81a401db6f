#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/terminal.h"
#include "cli/command.h"
#include "db/calibration.h"
#include "record/checkup.h"

static const char HELP[] =
    "Usage: warpgauge doctor [--calibration FILE]\n"
    "Checks the driver, the GPUs and their compute modes, the toolkit with ptxas and\n"
    "its two profiling libraries, permissions and calibrations, and gives the cure\n"
    "for each problem. It exits with 1 if 'warpgauge profile' cannot work here.\n\n"
    "  --calibration FILE  look in this calibration store\n\n"
    "Example:\n"
    "  srun --gpus 1 warpgauge doctor\n";

enum { INDENT = 21, COLUMNS = 80 };

static void print_check(const struct wg_check *check)
{
    static const char *const labels[] = {
        [WG_HEALTHY] = "ok", [WG_DEGRADED] = "warning", [WG_BROKEN] = "problem"};
    WG_AUTO_FREE char *text = wg_terminal_text(check->text);
    size_t column = INDENT;
    printf("%-9s%-12s", labels[check->health], check->topic);
    for (char *rest = text, *word; (word = strsep(&rest, " ")); column += 1 + strlen(word)) {
        if (column > INDENT && column + 1 + strlen(word) > COLUMNS) {
            column = INDENT;
            printf("\n%*s", INDENT, "");
        }
        printf(" %s", word);
    }
    putchar('\n');
}

static int examine(const char *store)
{
    struct wg_checkup checkup = wg_checkup_run(store);
    size_t problems = 0;
    for (size_t i = 0; i < checkup.count; i++) {
        print_check(&checkup.checks[i]);
        problems += checkup.checks[i].health == WG_BROKEN;
    }
    wg_checkup_clear(&checkup);
    fflush(stdout);
    if (problems > 0)
        return wg_command_finish(
            wg_error_create("this machine cannot profile; 'report' and 'diff' work anyway"));
    puts("Ready to profile.");
    return WG_EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"calibration", required_argument, NULL, 'c'}, {"help", no_argument, NULL, 'h'}, {0}};
    WG_AUTO_FREE char *default_store = wg_calibration_default_path();
    const char *store = default_store;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(HELP, stdout);
            return WG_EXIT_SUCCESS;
        }
        if (option != 'c')
            return wg_command_misused(argv[0], NULL);
        store = optarg;
    }
    if (optind < argc)
        return wg_command_misused(argv[0], "unexpected argument '%s'", argv[optind]);
    return examine(store);
}

const struct wg_command wg_command_doctor = {
    "doctor", "Check that this machine can profile, and say how to mend it", 6, run};
