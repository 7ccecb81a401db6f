#include "analyzer/formats/commands.h"

#include <string.h>

#include "base/memory.h"

/* As one word for a shell, and no option. */
static char *quote_path(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./,:@%";
    const char *folder = *path == '-' ? "./" : "";
    if (strspn(path, plain) == strlen(path))
        return wg_format("%s%s", folder, path);
    WG_AUTO_FREE char *inside = wg_allocate(strlen(path) + 1, strlen("'\\''"));
    for (char *end = inside; *path; path++)
        end = *path == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, path, 1);
    return wg_format("'%s%s'", folder, inside);
}

static char *command_on(const char *command, const struct wg_profile *profile)
{
    WG_AUTO_FREE char *path = quote_path(profile->path ? profile->path : "FILE");
    return wg_format("warpgauge %s %s", command, path);
}

char *wg_report_command(const struct wg_report *report)
{
    return command_on("report", report->profile);
}

char *wg_prove_command(const struct wg_report *report)
{
    bool has_own_kernel = false;
    for (size_t i = 0; i < report->kernel_count; i++)
        has_own_kernel |= !report->kernels[i].library;
    if (!has_own_kernel || wg_report_has_trials(report))
        return NULL;
    WG_AUTO_FREE char *command = command_on("prove", report->profile);
    return wg_format("%s%s", command, report->profile->program.argv ? "" : " -- PROGRAM [ARG...]");
}
