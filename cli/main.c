#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/heap.h"
#include "base/memory.h"
#include "cli/command.h"
#include "command_list.h"

#define DECLARE(name) extern const struct wg_command wg_command_##name;
#define ENTRY(name) &wg_command_##name,
WG_EACH_COMMAND(DECLARE)
static const struct wg_command *const commands[] = {WG_EACH_COMMAND(ENTRY) NULL};

static void print_help(FILE *out)
{
    fputs("Usage: warpgauge COMMAND [OPTION...]\n"
          "Finds slow memory accesses in CUDA programs, and says what each cure would save.\n\n"
          "Commands:\n",
          out);
    for (size_t position = 0; position < WG_COUNT(commands); position++)
        for (const struct wg_command *const *command = commands; *command; command++)
            if ((*command)->position == position)
                fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  warpgauge profile -o run.wgp -- ./solver --size 256\n"
          "  warpgauge report run.wgp --format html -o run.html\n\n"
          "'warpgauge COMMAND --help' explains a command; --version prints the version.\n",
          out);
}

/* `arguments` start with the command's name. */
static int run_command(int count, char **arguments)
{
    for (const struct wg_command *const *command = commands; *command; command++) {
        if (!strcmp(arguments[0], (*command)->name)) {
            WG_AUTO_FREE char *title = wg_format("warpgauge %s", arguments[0]);
            arguments[0] = title;
            return (*command)->run(count, arguments);
        }
    }
    if (arguments[0][0] == '-')
        return wg_command_misused("warpgauge", "name a command before '%s'", arguments[0]);
    return wg_command_misused("warpgauge", "there is no command '%s'", arguments[0]);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return WG_EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        if (argc > 2 && argv[2][0] != '-')
            return run_command(2, (char *[]){argv[2], "--help", NULL});
        print_help(stdout);
        return WG_EXIT_SUCCESS;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("warpgauge " WG_VERSION);
        return WG_EXIT_SUCCESS;
    }
    return run_command(argc - 1, argv + 1);
}

static void do_nothing(int number)
{
    (void)number;
}

/* A write past `ulimit -f` then fails like any other. A handler, unlike SIG_IGN, does not pass on
 * to the profiled program. */
static void survive_file_size_limit(void)
{
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
    /* For the widths of characters only: numbers are written the same way everywhere. */
    setlocale(LC_CTYPE, "C.UTF-8");
    survive_file_size_limit();
    wg_heap_keep_freed();
    int status = dispatch(argc, argv);
    if (status == WG_EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout)))
        return wg_command_finish(wg_error_from_errno("cannot write to standard output"));
    return status;
}
