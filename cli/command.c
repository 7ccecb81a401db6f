#include "cli/command.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/terminal.h"

static void complain(const char *command, const char *message)
{
    WG_AUTO_FREE char *safe = wg_terminal_text(message);
    fprintf(stderr, "%s: %s\n", command, safe);
}

int wg_command_finish(struct wg_error *error)
{
    if (!error)
        return WG_EXIT_SUCCESS;
    complain("warpgauge", error->message);
    wg_error_destroy(error);
    return WG_EXIT_FAILURE;
}

int wg_command_misused(const char *command, const char *format, ...)
{
    if (format) {
        va_list arguments;
        va_start(arguments, format);
        WG_AUTO_FREE char *message = wg_vformat(format, arguments);
        va_end(arguments);
        complain(command, message);
    }
    fprintf(stderr, "Try '%s --help'.\n", command);
    return WG_EXIT_USAGE;
}

int wg_command_refuse(const char *command, struct wg_error *error)
{
    int status = wg_command_misused(command, *error->message ? "%s" : NULL, error->message);
    wg_error_destroy(error);
    return status;
}
