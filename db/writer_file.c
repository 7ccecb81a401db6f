/* How a writer starts a new version of a profile, and puts it in place. */
#include "db/writer_file.h"

#include <sys/stat.h>

#include "db/limits.h"
#include "db/profile_file.h"

extern const char wg_profile_schema[], wg_profile_schema_2[];

struct wg_error *wg_writer_check_path(const char *path, bool overwrite)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return wg_error_create("cannot write %s: it is not a regular file", path);
    if (!overwrite && lstat(path, &status) == 0)
        return wg_error_create("%s already exists; choose another name, or overwrite it with -f",
                               path);
    struct wg_sql sql;
    struct wg_new_version trial = wg_new_version_begin(path, WG_VERSION_REPLACE, &sql);
    return wg_error_wrap(wg_new_version_discard(&trial, &sql), "cannot write %s", path);
}

static struct wg_writer *open_writer(const char *path, enum wg_version_kind kind)
{
    struct wg_writer *writer = wg_allocate(1, sizeof *writer);
    writer->version = wg_new_version_begin(path, kind, &writer->sql);
    return writer;
}

struct wg_writer *wg_writer_create(const char *path, bool overwrite)
{
    struct wg_writer *writer = open_writer(path, overwrite ? WG_VERSION_REPLACE : WG_VERSION_FIRST);
    WG_AUTO_FREE char *header = wg_format(
        "PRAGMA page_size = 2048; PRAGMA application_id = %d; BEGIN", WG_PROFILE_APPLICATION_ID);
    wg_sql_script(&writer->sql, header);
    wg_sql_script(&writer->sql, wg_profile_schema);
    wg_sql_script(&writer->sql, wg_profile_schema_2);
    return writer;
}

struct wg_writer *wg_writer_extend(const char *path)
{
    struct wg_writer *writer = open_writer(path, WG_VERSION_UPDATE);
    struct wg_sql original, *sql = &writer->sql;
    wg_profile_file_open(path, &original);
    wg_sql_copy(sql, &original);
    wg_sql_fail(sql, wg_profile_file_close(path, &original));
    wg_sql_script(sql, "BEGIN");
    if (wg_profile_file_format(sql) == 1)
        wg_sql_script(sql, wg_profile_schema_2);
    return writer;
}

struct wg_error *wg_writer_publish(struct wg_writer *writer)
{
    wg_writer_finish_launches(writer);
    sqlite3_finalize(writer->insert_operation);
    wg_map_clear(&writer->call_sites, NULL);
    wg_sql_script(&writer->sql, "COMMIT");
    WG_AUTO_FREE char *path = wg_format("%s", writer->version.path);
    struct wg_error *error = wg_error_wrap(wg_new_version_publish(&writer->version, &writer->sql),
                                           "cannot write %s", path);
    free(writer);
    return error;
}
