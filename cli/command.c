#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/terminal.h"

static void complain(const char *command, const char *message)
{
    WG_AUTO_FREE char *safe = wg_terminal_text(message);
    fprintf(stderr, "%s: %s\n", command, safe);
}

/* The system's words for a write past RLIMIT_FSIZE do not name their cause. */
static char *with_size_limit(const char *message)
{
    struct rlimit limit;
    if (!strstr(message, strerror(EFBIG)) || getrlimit(RLIMIT_FSIZE, &limit) ||
        limit.rlim_cur == RLIM_INFINITY)
        return wg_format("%s", message);
    return wg_format("%s; 'ulimit -f' limits files to %llu bytes", message,
                     (unsigned long long)limit.rlim_cur);
}

int wg_command_finish(struct wg_error *error)
{
    if (!error)
        return WG_EXIT_SUCCESS;
    WG_AUTO_FREE char *message = with_size_limit(error->message);
    complain("warpgauge", message);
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
