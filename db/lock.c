#include "db/lock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* An update takes a few seconds at most. Only a holder on this host can be asked if it lives. */
enum { PATIENCE_S = 60, RETRY_US = 20000 };

/* The holder, as a waiter last saw it. Times are the waiter's, so hosts' clocks need not agree. */
struct holder {
    char name[NAME_MAX + 1];
    double since_s;
};

static bool is_dead(const char *name, const char *host)
{
    char *rest;
    long pid = strtol(name, &rest, 10);
    const char *at = strchr(rest, '@');
    return pid > 0 && at && !strcmp(at + 1, host) && kill((pid_t)pid, 0) != 0 && errno == ESRCH;
}

static struct wg_error *remove_if_abandoned(const char *lock, const char *host,
                                            struct holder *holder)
{
    DIR *folder = opendir(lock);
    if (!folder)
        return errno == ENOENT || errno == ESTALE ? NULL
                                                  : wg_error_from_errno("cannot read %s", lock);
    const struct dirent *entry = readdir(folder);
    while (entry && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")))
        entry = readdir(folder);
    struct wg_error *error = NULL;
    if (entry && strcmp(entry->d_name, holder->name) != 0) {
        snprintf(holder->name, sizeof holder->name, "%s", entry->d_name);
        holder->since_s = wg_clock_s();
    }
    if (entry && (is_dead(holder->name, host) || wg_clock_s() - holder->since_s > PATIENCE_S)) {
        if (!strchr(holder->name, '@'))
            error = wg_error_create("%s is in the way", lock);
        else if (unlinkat(dirfd(folder), holder->name, 0) != 0 && errno != ENOENT)
            error = wg_error_from_errno("cannot remove the abandoned lock %s", lock);
    }
    closedir(folder);
    return error;
}

/* Renaming a folder onto another succeeds only if that one is empty. */
static struct wg_error *wait_to_rename(const char *own, const char *lock, const char *host)
{
    struct holder holder = {0};
    while (rename(own, lock) != 0) {
        if (errno != ENOTEMPTY && errno != EEXIST)
            return wg_error_from_errno("cannot make the lock %s", lock);
        WG_TRY(remove_if_abandoned(lock, host, &holder));
        usleep(RETRY_US);
    }
    return NULL;
}

/* Whoever may write beside the file may also clear its lock. */
static void share_like_parent(const char *folder)
{
    WG_AUTO_FREE char *parent = wg_format("%s/..", folder);
    struct stat status;
    if (stat(parent, &status) == 0)
        (void)chmod(folder, (status.st_mode & ALLPERMS) | S_IRWXU);
}

struct wg_error *wg_lock_take(const char *path, char **new_version)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    WG_AUTO_FREE char *own = wg_format("%s.part-XXXXXX", path), *lock = wg_format("%s.lock", path);
    if (!mkdtemp(own))
        return wg_error_create("%m");
    share_like_parent(own);
    WG_AUTO_FREE char *name = wg_format("%d%s@%s", getpid(), strrchr(own, '-'), host);
    WG_AUTO_FREE char *waiting = wg_format("%s/%s", own, name);
    int file = open(waiting, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct wg_error *error =
        file < 0 || close(file) ? wg_error_create("%m") : wait_to_rename(own, lock, host);
    if (error)
        wg_lock_release(waiting);
    else
        *new_version = wg_format("%s/%s", lock, name);
    return error;
}

void wg_lock_release(const char *new_version)
{
    WG_AUTO_FREE char *copy = wg_format("%s", new_version);
    unlink(new_version);
    rmdir(dirname(copy)); /* It fails if the next holder has moved in. */
}
