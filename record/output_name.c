#include "record/output_name.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"

/* *at is on the q, and ends on the closing brace. */
static struct wg_error *expand_variable(const char **at, FILE *out)
{
    const char *end = strchr(*at, '}');
    if ((*at)[1] != '{' || !end)
        return wg_error_create("%%q needs a variable, as in %%q{OMPI_COMM_WORLD_RANK}");
    WG_AUTO_FREE char *name = wg_format("%.*s", (int)(end - *at - 2), *at + 2);
    const char *value = getenv(name);
    if (!value)
        return wg_error_create("the variable %s is not set", name);
    fputs(value, out);
    *at = end;
    return NULL;
}

static struct wg_error *expand(const char *pattern, unsigned number, bool *is_numbered, FILE *out)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || *++at == '%')
            fputc(*at, out);
        else if (*at == 'p')
            fprintf(out, "%d", getpid());
        else if (*at == 'h')
            fputs(host, out);
        else if (*at == 'i')
            *is_numbered = fprintf(out, "%u", number) > 0;
        else if (*at == 'q')
            WG_TRY(expand_variable(&at, out));
        else
            return wg_error_create("%% must be followed by p, h, i, q{VAR} or %%");
    }
    return NULL;
}

/* The file appears only when the run is over, so meanwhile a socket without a file holds its name
 * against other profiles on this host. It is kept until this process ends. */
static bool claim(const char *path)
{
    WG_AUTO_FREE char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    WG_AUTO_FREE char *whole = wg_format("%s%s%s", folder ? folder : "", folder ? "/" : "", path);
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "warpgauge-%016llx",
             (unsigned long long)wg_hash(WG_HASH_START, whole, strlen(whole)));
    int holder = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (bind(holder, (const struct sockaddr *)&name, sizeof name) == 0 || errno != EADDRINUSE)
        return true;
    close(holder);
    return false;
}

struct wg_error *wg_expand_output_name(const char *pattern, char **path)
{
    if (!pattern[0])
        return wg_error_create("the output name is empty");
    for (unsigned number = 1;; number++) {
        size_t size;
        FILE *out = open_memstream(path, &size);
        if (!out)
            return wg_error_from_errno("cannot expand %s", pattern);
        bool is_numbered = false;
        struct wg_error *error = expand(pattern, number, &is_numbered, out);
        fclose(out);
        struct stat status;
        if (!error && (!is_numbered || (lstat(*path, &status) && claim(*path))))
            return NULL;
        free(*path);
        *path = NULL;
        if (error)
            return wg_error_wrap(error, "cannot expand %s", pattern);
    }
}
