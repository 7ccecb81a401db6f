#include "db/sql_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "db/lock.h"

enum { BUSY_TIMEOUT_MS = 30000, OLDEST_SQLITE = 3033000 };

static const char *const JOURNALS[] = {"-wal", "-journal"};

/* Replacing a link would leave the file that it names as it was. */
static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : wg_format("%s%s", path[0] == '/' ? "" : "./", path);
}

/* As a URI, no name has a meaning of its own to SQLite, as ":memory:" has. */
static void open_uri(const char *path, const char *query, int flags, struct wg_sql *sql)
{
    if (sqlite3_libversion_number() < OLDEST_SQLITE) {
        wg_sql_fail(sql, wg_error_create("this machine's SQLite is %s, but warpgauge needs 3.33 or "
                                         "later; its tarball carries one",
                                         sqlite3_libversion()));
        return;
    }
    WG_AUTO_FREE char *escaped = wg_allocate(strlen(path) + 1, sizeof "%00");
    for (char *end = escaped; *path; path++)
        end += sprintf(end, "%%%02x", (unsigned char)*path);
    WG_AUTO_FREE char *uri = wg_format("file:%s?%s", escaped, query);
    if (sqlite3_open_v2(uri, &sql->db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL))
        wg_sql_fail(sql, wg_error_create("%s", strerror(sqlite3_system_errno(sql->db))));
}

static bool has_journal(const char *path)
{
    for (size_t i = 0; i < WG_COUNT(JOURNALS); i++) {
        WG_AUTO_FREE char *journal = wg_format("%s%s", path, JOURNALS[i]);
        struct stat status;
        if (stat(journal, &status) == 0 && status.st_size > 0)
            return true;
    }
    return false;
}

void wg_sql_open(const char *path, int flags_with_journal, struct wg_sql *sql)
{
    *sql = (struct wg_sql){0};
    struct stat status;
    WG_AUTO_FREE char *resolved = resolve(path);
    if (stat(resolved, &status) || access(resolved, R_OK))
        wg_sql_fail(sql, wg_error_create("%m"));
    else if (!S_ISREG(status.st_mode))
        wg_sql_fail(sql, wg_error_create("it is not a regular file"));
    else if (has_journal(resolved))
        open_uri(resolved, "", flags_with_journal, sql);
    else
        open_uri(resolved, "immutable=1", SQLITE_OPEN_READONLY, sql);
    if (!sql->error)
        sqlite3_busy_timeout(sql->db, BUSY_TIMEOUT_MS);
}

static struct wg_error *create_temporary(struct wg_new_version *version)
{
    if (version->kind == WG_VERSION_UPDATE)
        return wg_lock_take(version->path, &version->temporary_path);
    WG_AUTO_FREE char *name = wg_format("%s.part-XXXXXX", version->path);
    int file = mkostemp(name, O_CLOEXEC);
    if (file < 0)
        return wg_error_create("%m");
    close(file);
    version->temporary_path = wg_format("%s", name);
    return NULL;
}

/* A file that a group shares stays the group's. Some file systems keep no modes or owners. */
static void copy_permissions(const struct wg_new_version *version)
{
    struct stat old;
    mode_t mask = umask(0);
    umask(mask);
    bool exists = stat(version->path, &old) == 0;
    if (exists && chown(version->temporary_path, old.st_uid, old.st_gid) != 0)
        (void)!chown(version->temporary_path, (uid_t)-1, old.st_gid);
    chmod(version->temporary_path,
          exists ? (old.st_mode & ACCESSPERMS) | S_IWUSR : DEFFILEMODE & ~mask);
}

struct wg_new_version wg_new_version_begin(const char *path, enum wg_version_kind kind,
                                           struct wg_sql *sql)
{
    struct wg_new_version version = {.kind = kind, .path = resolve(path)};
    *sql = (struct wg_sql){0};
    if (kind != WG_VERSION_FIRST && access(version.path, W_OK) != 0 && errno != ENOENT)
        wg_sql_fail(sql, wg_error_create("%m"));
    else
        wg_sql_fail(sql, create_temporary(&version));
    if (!version.temporary_path)
        return version;
    copy_permissions(&version);
    open_uri(version.temporary_path, "vfs=unix-none", SQLITE_OPEN_READWRITE, sql);
    if (!sql->error)
        sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    /* Only in exclusive mode can a copy of a file in WAL mode be opened, to leave that mode. */
    wg_sql_script(
        sql,
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
    return version;
}

void wg_sql_copy(struct wg_sql *sql, const struct wg_sql *original)
{
    if (sql->error || original->error)
        return;
    sqlite3_backup *copy = sqlite3_backup_init(sql->db, "main", original->db, "main");
    int status = copy ? sqlite3_backup_step(copy, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(copy);
    if (status != SQLITE_DONE)
        wg_sql_fail(sql, wg_sql_error(sql->db));
    wg_sql_script(sql, "SELECT count(*) FROM sqlite_master; PRAGMA journal_mode = MEMORY");
}

static struct wg_error *flush_to_disk(const struct wg_new_version *version)
{
    int file = open(version->temporary_path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno == ENOENT && version->kind == WG_VERSION_UPDATE)
        return wg_error_create("this took so long that another writer went ahead; try again");
    struct wg_error *error = file < 0 || fsync(file) ? wg_error_create("%m") : NULL;
    if (file >= 0)
        close(file);
    return error;
}

/* The name is taken first, in case another run has chosen it since it was checked. */
static bool take_name(const struct wg_new_version *version)
{
    if (version->kind == WG_VERSION_FIRST) {
        int placeholder = open(version->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
        if (placeholder < 0)
            return false;
        close(placeholder);
    }
    if (rename(version->temporary_path, version->path) != 0)
        return false;
    /* SQLite would apply the old version's journal to the new one. */
    for (size_t i = 0; i < WG_COUNT(JOURNALS); i++) {
        WG_AUTO_FREE char *journal = wg_format("%s%s", version->path, JOURNALS[i]);
        unlink(journal);
    }
    return true;
}

struct wg_error *wg_new_version_discard(struct wg_new_version *version, struct wg_sql *sql)
{
    sqlite3_close_v2(sql->db);
    sql->db = NULL;
    if (version->temporary_path && version->kind == WG_VERSION_UPDATE)
        wg_lock_release(version->temporary_path);
    else if (version->temporary_path)
        unlink(version->temporary_path);
    free(version->temporary_path);
    free(version->path);
    *version = (struct wg_new_version){0};
    return wg_sql_finish(sql);
}

struct wg_error *wg_new_version_publish(struct wg_new_version *version, struct wg_sql *sql)
{
    sqlite3_close_v2(sql->db);
    sql->db = NULL;
    if (!sql->error)
        wg_sql_fail(sql, flush_to_disk(version));
    if (sql->error || take_name(version))
        return wg_new_version_discard(version, sql);
    if (version->kind == WG_VERSION_UPDATE) {
        wg_sql_fail(sql, wg_error_create("%m"));
    } else {
        wg_sql_fail(sql, wg_error_create("%m; the profile is in %s", version->temporary_path));
        free(version->temporary_path);
        version->temporary_path = NULL;
    }
    return wg_new_version_discard(version, sql);
}
