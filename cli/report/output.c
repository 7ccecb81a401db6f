#include "cli/report/output.h"

#include <fnmatch.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static bool is_standard_output(const char *path)
{
    return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static bool has_name_of_source(const char *path)
{
    static const char *const patterns[] = {
        "*.@(cu|cuh|c|h|cc|cp|cpp|cxx|c++|hh|hpp|hxx|inc|inl|ipp|tpp|ptx|cl|hip|s)",
        "*.@(f|for|f77|f90|f95|f03|f08|cuf|py|pyx|ipynb|jl|rs|go|java|js|ts|m|r|sh|slurm|sbatch)",
        "*.@(mk|cmake|toml|yaml|yml)",
        "@(*makefile|cmakelists.txt)",
    };
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < WG_COUNT(patterns); i++)
        if (fnmatch(patterns[i], slash ? slash + 1 : path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* What a file is if it cannot be an earlier report, or else NULL. Every input is a database, so
 * this also finds each of them under any of its names. */
static const char *what_is_precious(const char *path)
{
    static const char database[] = "SQLite format 3";
    char start[512] = "";
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    if (file)
        fclose(file);
    if (!memcmp(start, database, sizeof database))
        return "a profile or another database";
    if (memchr(start, 0, size))
        return "a program or other binary data";
    WG_AUTO_FREE char *target = realpath(path, NULL);
    bool is_source = has_name_of_source(path) || (target && has_name_of_source(target)) ||
                     !strncmp(start, "#!", 2);
    return size > 0 && is_source ? "source code" : NULL;
}

struct wg_error *wg_output_check(const char *path)
{
    if (is_standard_output(path))
        return NULL;
    struct stat status;
    if (stat(path, &status) != 0) {
        WG_AUTO_FREE char *copy = wg_format("%s", path);
        return access(dirname(copy), W_OK) ? wg_error_from_errno("cannot write %s", path) : NULL;
    }
    if (S_ISDIR(status.st_mode))
        return wg_error_create("cannot write %s: it is a directory", path);
    const char *precious = S_ISREG(status.st_mode) ? what_is_precious(path) : NULL;
    if (precious)
        return wg_error_create("%s is %s, and a report will not replace it; give -o another name",
                               path, precious);
    return access(path, W_OK) ? wg_error_from_errno("cannot write %s", path) : NULL;
}

static mode_t mode_of_new_files(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static FILE *open_temporary(struct wg_output *output, mode_t mode)
{
    WG_AUTO_FREE char *copy = wg_format("%s", output->path);
    WG_AUTO_FREE char *name = wg_format("%s/.warpgauge-XXXXXX", dirname(copy));
    int descriptor = mkstemp(name);
    if (descriptor < 0)
        return NULL;
    /* Some file systems keep no modes, and the report is worth having there too. */
    (void)fchmod(descriptor, mode);
    output->temporary = wg_format("%s", name);
    return fdopen(descriptor, "w");
}

struct wg_error *wg_output_open(const char *path, struct wg_output *output)
{
    *output = (struct wg_output){.stream = stdout};
    if (is_standard_output(path))
        return NULL;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    output->path = realpath(path, NULL);
    if (!output->path)
        output->path = wg_format("%s", path);
    if (exists && !S_ISREG(status.st_mode))
        output->stream = fopen(path, "we");
    else
        output->stream =
            open_temporary(output, exists ? status.st_mode & ACCESSPERMS : mode_of_new_files());
    if (output->stream)
        return NULL;
    return wg_output_finish(output, wg_error_from_errno("cannot write %s", path));
}

static bool is_written(struct wg_output *output)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return false;
    return !output->temporary ||
           (fsync(fileno(output->stream)) == 0 && rename(output->temporary, output->path) == 0);
}

struct wg_error *wg_output_finish(struct wg_output *output, struct wg_error *error)
{
    if (!error && !is_written(output))
        error = wg_error_from_errno("cannot write %s", output->path ? output->path : "the report");
    if (output->path && output->stream)
        fclose(output->stream);
    if (error && output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (struct wg_output){0};
    return error;
}

bool wg_output_wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(no_colour && *no_colour) &&
           !(terminal && !strcmp(terminal, "dumb"));
}
