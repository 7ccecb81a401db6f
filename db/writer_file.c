/* A writer's temporary file, and how it becomes the profile. */
#include "db/writer_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "db/limits.h"
#include "db/profile_file.h"

extern const char wg_profile_schema[], wg_profile_schema_2[];

/* Replacing a link would leave the file that it names as it was. */
static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : wg_format("%s%s", path[0] == '/' ? "" : "./", path);
}

static struct wg_error *create_temporary(const char *path, char **temporary_path)
{
    WG_AUTO_FREE char *name = wg_format("%s.part-XXXXXX", path);
    int file = mkostemp(name, O_CLOEXEC);
    if (file < 0)
        return wg_error_create("%m");
    struct stat old;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(file,
           stat(path, &old) == 0 ? (old.st_mode & ACCESSPERMS) | S_IWUSR : DEFFILEMODE & ~mask);
    close(file);
    *temporary_path = wg_format("%s", name);
    return NULL;
}

struct wg_error *wg_writer_check_path(const char *path, bool overwrite)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return wg_error_create("cannot write %s: it is not a regular file", path);
    if (!overwrite && lstat(path, &status) == 0)
        return wg_error_create("%s already exists; choose another name, or overwrite it with -f",
                               path);
    if (exists && access(path, W_OK))
        return wg_error_from_errno("cannot write %s", path);
    WG_AUTO_FREE char *resolved = resolve(path), *temporary_path = NULL;
    struct wg_error *error = create_temporary(resolved, &temporary_path);
    if (temporary_path)
        unlink(temporary_path);
    return wg_error_wrap(error, "cannot write %s", path);
}

static struct wg_writer *open_writer(const char *path, bool overwrite)
{
    struct wg_writer *writer = wg_allocate(1, sizeof *writer);
    struct wg_sql *sql = &writer->sql;
    writer->path = resolve(path);
    writer->overwrite = overwrite;
    wg_sql_fail(sql, create_temporary(writer->path, &writer->temporary_path));
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (!sql->error && sqlite3_open_v2(writer->temporary_path, &sql->db, flags, NULL))
        wg_sql_fail(sql, wg_error_create("%s", sqlite3_errmsg(sql->db)));
    if (!sql->error)
        sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    wg_sql_script(sql, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
    return writer;
}

struct wg_writer *wg_writer_create(const char *path, bool overwrite)
{
    struct wg_writer *writer = open_writer(path, overwrite);
    WG_AUTO_FREE char *header = wg_format(
        "PRAGMA page_size = 2048; PRAGMA application_id = %d; BEGIN", WG_PROFILE_APPLICATION_ID);
    wg_sql_script(&writer->sql, header);
    wg_sql_script(&writer->sql, wg_profile_schema);
    wg_sql_script(&writer->sql, wg_profile_schema_2);
    return writer;
}

struct wg_writer *wg_writer_extend(const char *path)
{
    struct wg_writer *writer = open_writer(path, true);
    struct wg_sql original, *sql = &writer->sql;
    wg_profile_file_open(path, &original);
    if (!original.error && !sql->error) {
        sqlite3_backup *copy = sqlite3_backup_init(sql->db, "main", original.db, "main");
        int status = copy ? sqlite3_backup_step(copy, -1) : SQLITE_ERROR;
        sqlite3_backup_finish(copy);
        if (status != SQLITE_DONE)
            wg_sql_fail(sql, wg_error_create("%s", sqlite3_errstr(status)));
    }
    wg_sql_fail(sql, wg_profile_file_close(path, &original));
    wg_sql_script(sql, "BEGIN");
    if (wg_profile_file_format(sql) == 1)
        wg_sql_script(sql, wg_profile_schema_2);
    return writer;
}

static struct wg_error *flush_to_disk(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct wg_error *error = file < 0 || fsync(file) ? wg_error_create("%m") : NULL;
    if (file >= 0)
        close(file);
    return error;
}

/* The name is taken first, in case another run has chosen it since it was checked. */
static struct wg_error *take_name(struct wg_writer *writer)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int placeholder = writer->overwrite ? -1 : open(writer->path, flags, DEFFILEMODE);
    if (placeholder >= 0)
        close(placeholder);
    if ((writer->overwrite || placeholder >= 0) &&
        rename(writer->temporary_path, writer->path) == 0)
        return NULL;
    return wg_error_create("%m; the profile is in %s", writer->temporary_path);
}

struct wg_error *wg_writer_publish(struct wg_writer *writer)
{
    sqlite3_finalize(writer->insert_launch);
    sqlite3_finalize(writer->insert_operation);
    wg_map_clear(&writer->call_sites, NULL);
    wg_sql_script(&writer->sql, "COMMIT");
    sqlite3_close_v2(writer->sql.db);
    struct wg_error *error = wg_sql_finish(&writer->sql);
    if (!error)
        error = flush_to_disk(writer->temporary_path);
    if (error && writer->temporary_path)
        unlink(writer->temporary_path);
    if (!error)
        error = take_name(writer);
    error = wg_error_wrap(error, "cannot write %s", writer->path);
    free(writer->temporary_path);
    free(writer->path);
    free(writer);
    return error;
}
