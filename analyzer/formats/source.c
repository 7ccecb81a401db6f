#include "analyzer/formats/source.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

enum { TAB_COLUMNS = 4, LONGEST_LINE_BYTES = 1000 };

static bool is_under(const char *path, const char *root)
{
    return strncmp(path, root, strlen(root)) == 0;
}

static char *as_directory(const char *path)
{
    size_t length = strlen(path);
    return wg_format("%s%s", path, length > 0 && path[length - 1] == '/' ? "" : "/");
}

/* Shortens *common, a directory or NULL, until it holds the absolute `path`. */
static void widen_to(char **common, const char *path)
{
    if (!*common)
        *common = wg_format("%s", path);
    size_t shared = 0;
    for (size_t i = 0; path[i] && path[i] == (*common)[i]; i++)
        if (path[i] == '/')
            shared = i + 1;
    (*common)[shared] = '\0';
}

/* Returns whether one of the places lies under `here`. */
static bool consider(const struct wg_location *locations, size_t count, const char *here,
                     char **common)
{
    for (size_t i = 0; i < count; i++) {
        const char *file = locations[i].at.file;
        if (file && strcmp(here, "/") != 0 && is_under(file, here))
            return true;
        if (file && file[0] == '/')
            widen_to(common, file);
    }
    return false;
}

static char *choose_root(const struct wg_report *report, const char *here)
{
    WG_AUTO_FREE char *common = NULL;
    bool is_here = false;
    for (size_t k = 0; k < report->kernel_count; k++) {
        const struct wg_kernel_report *kernel = &report->kernels[k];
        for (size_t f = 0; f < kernel->finding_count; f++)
            is_here |= consider(kernel->findings[f].locations, kernel->findings[f].location_count,
                                here, &common);
        if (kernel->recorded->trial_count > 0)
            is_here |= consider(&(struct wg_location){.at = kernel->definition}, 1, here, &common);
    }
    for (size_t i = 0; i < report->action_count; i++)
        is_here |= consider(report->actions[i].locations, report->actions[i].location_count, here,
                            &common);
    return as_directory(common && !is_here ? common : here);
}

char *wg_source_root(const struct wg_report *report, const char *wanted)
{
    if (wanted && wanted[0] == '/')
        return as_directory(wanted);
    WG_AUTO_FREE char *resolved = realpath(wanted ? wanted : ".", NULL);
    if (wanted)
        return as_directory(resolved ? resolved : wanted);
    WG_AUTO_FREE char *here = as_directory(resolved ? resolved : "/");
    return choose_root(report, here);
}

const char *wg_source_relative(const char *path, const char *root)
{
    return is_under(path, root) ? path + strlen(root) : path;
}

char *wg_source_line(const char *text, size_t length)
{
    if (length > LONGEST_LINE_BYTES)
        length = LONGEST_LINE_BYTES;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    char *line = wg_allocate(length + 1, TAB_COLUMNS);
    size_t column = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '\t') {
            line[column++] = text[i];
            continue;
        }
        do
            line[column++] = ' ';
        while (column % TAB_COLUMNS != 0);
    }
    return line;
}
