/* A store is an SQLite file of calibration tables and nothing else. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folders.h"
#include "db/calibration.h"
#include "db/calibration_tables.h"
#include "db/sql_file.h"

#define APPLICATION_ID 0x57474331 /* "WGC1" */
#define FORMAT_VERSION 1
#define TEXT_OF(value) #value
#define TEXT(macro) TEXT_OF(macro)

extern const char wg_reference_store[];
extern const size_t wg_reference_store_size;

char *wg_calibration_default_path(void)
{
    WG_AUTO_FREE char *folder = wg_user_folder("XDG_DATA_HOME", ".local/share");
    return wg_format("%s/calibration.db", folder);
}

static void close_store(struct wg_sql *sql)
{
    wg_error_destroy(sql->error);
    sqlite3_close(sql->db);
}

static void check_format(struct wg_sql *sql)
{
    int64_t id = wg_sql_integer(sql, 0, "PRAGMA application_id", "");
    int64_t version = wg_sql_integer(sql, 0, "PRAGMA user_version", "");
    if (id == 0 && wg_sql_integer(sql, 0, "SELECT count(*) FROM sqlite_schema", "") == 0)
        return;
    if (id != APPLICATION_ID)
        wg_sql_fail(sql, wg_error_create("it is not a warpgauge calibration store"));
    else if (version > FORMAT_VERSION)
        wg_sql_fail(sql,
                    wg_error_create(
                        "it has format %lld and this warpgauge reads up to %d; update warpgauge",
                        (long long)version, FORMAT_VERSION));
}

static struct wg_sql open_store(const char *path)
{
    struct wg_sql sql;
    /* Release 0.1.0 wrote in place, and if it was killed, its journal has to be rolled back. */
    wg_sql_open(path, SQLITE_OPEN_READWRITE, &sql);
    if (sql.error)
        return sql;
    sqlite3_db_config(sql.db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(sql.db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    check_format(&sql);
    return sql;
}

static struct wg_sql open_reference(void)
{
    struct wg_sql sql = {0};
    sqlite3_open(":memory:", &sql.db);
    sqlite3_deserialize(sql.db, "main", (unsigned char *)wg_reference_store,
                        wg_reference_store_size, wg_reference_store_size,
                        SQLITE_DESERIALIZE_READONLY);
    return sql;
}

static void make_folders(const char *path)
{
    WG_AUTO_FREE char *prefix = wg_format("%s", path);
    for (char *slash = prefix; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(prefix, 0777); /* Opening the file names the cause if this fails. */
        *slash = '/';
    }
}

struct wg_error *wg_calibration_save(const char *path, const struct wg_calibration *calibration)
{
    make_folders(path);
    struct wg_sql sql;
    struct wg_new_version version = wg_new_version_begin(path, WG_VERSION_UPDATE, &sql);
    if (access(path, F_OK) == 0) {
        WG_CLEANUP(close_store) struct wg_sql original = open_store(path);
        wg_sql_copy(&sql, &original);
        wg_sql_fail(&sql, wg_sql_finish(&original));
    }
    wg_sql_script(&sql, "BEGIN; PRAGMA application_id = " TEXT(
                            APPLICATION_ID) "; PRAGMA user_version = " TEXT(FORMAT_VERSION));
    if (!sql.error && calibration)
        wg_sql_fail(&sql, wg_calibration_write(sql.db, calibration));
    wg_sql_script(&sql, "COMMIT");
    return wg_error_wrap(wg_new_version_publish(&version, &sql), "cannot save a calibration in %s",
                         path);
}

struct wg_error *wg_calibration_find(const char *path, const struct wg_device *device,
                                     struct wg_calibration **calibration)
{
    *calibration = NULL;
    if (access(path, F_OK) != 0)
        return NULL;
    WG_CLEANUP(close_store) struct wg_sql sql = open_store(path);
    return wg_error_wrap(
        wg_calibration_load(&sql, wg_calibration_suiting(&sql, device), calibration),
        "cannot read %s", path);
}

static struct wg_error *choose_in(struct wg_sql *sql, const char *gpu,
                                  const struct wg_device *recorded, struct wg_notes *names,
                                  struct wg_calibration **calibration)
{
    int64_t id = !gpu && recorded ? wg_calibration_suiting(sql, recorded) : -1;
    if (id < 0 && wg_calibration_has_tables(sql)) {
        /* The shortest match, so that "h200" does not mean a GH200. */
        id = wg_sql_integer(
            sql, -1,
            "SELECT id FROM calibration WHERE instr(lower(name || ' ' || uuid), lower(?1))"
            " ORDER BY length(name) * (?1 != ''), created_unix_s DESC",
            "t", gpu ? gpu : "");
        WG_AUTO_STATEMENT *row = wg_sql_query(sql, "SELECT name FROM calibration LIMIT 32", "");
        while (wg_sql_next(sql, row)) {
            WG_AUTO_FREE char *name = wg_sql_text(row, 0);
            wg_notes_add(names, "%s", name);
        }
    }
    return wg_calibration_load(sql, id, calibration);
}

static struct wg_error *no_such_gpu(const char *gpu, const struct wg_notes *names)
{
    WG_AUTO_FREE char *list = wg_format("%s", names->count ? names->items[0] : "none");
    for (size_t i = 1; i < names->count; i++) {
        WG_AUTO_FREE char *start = list;
        list = wg_format("%s, %s", start, names->items[i]);
    }
    return wg_error_create("there is no calibration for '%s'; there are: %s", gpu ? gpu : "any GPU",
                           list);
}

struct wg_error *wg_calibration_choose(const char *path, const char *gpu,
                                       const struct wg_device *recorded,
                                       struct wg_calibration **calibration)
{
    *calibration = NULL;
    WG_CLEANUP(wg_notes_clear) struct wg_notes names = {0};
    WG_AUTO_FREE char *own = path ? wg_format("%s", path) : wg_calibration_default_path();
    if (path || access(own, F_OK) == 0) {
        WG_CLEANUP(close_store) struct wg_sql sql = open_store(own);
        WG_TRY(wg_error_wrap(choose_in(&sql, gpu, recorded, &names, calibration), "cannot read %s",
                             own));
    }
    if (!path && !*calibration) {
        WG_CLEANUP(close_store) struct wg_sql sql = open_reference();
        WG_TRY(choose_in(&sql, gpu, recorded, &names, calibration));
    }
    return *calibration ? NULL : no_such_gpu(gpu, &names);
}

struct wg_error *wg_calibration_borrow_code(struct wg_calibration *calibration)
{
    if (calibration->code.size > 0)
        return NULL;
    WG_CLEANUP(close_store) struct wg_sql sql = open_reference();
    struct wg_calibration *shipped;
    WG_TRY(wg_calibration_load(
        &sql, wg_sql_integer(&sql, -1, "SELECT min(id) FROM calibration", ""), &shipped));
    free(calibration->code.bytes);
    calibration->code = shipped->code;
    shipped->code.bytes = NULL;
    wg_calibration_destroy(shipped);
    wg_notes_add(&calibration->notes,
                 "The calibration lacks the machine code of its probes, so their code for sm_%u "
                 "stands in. Calibrate again, with a warpgauge built for this GPU.",
                 calibration->code.architecture);
    return NULL;
}

struct wg_error *wg_calibration_list(const char *path, struct wg_calibration ***calibrations,
                                     size_t *count)
{
    *calibrations = NULL;
    *count = 0;
    WG_CLEANUP(close_store) struct wg_sql sql = open_store(path);
    for (int64_t id = -1; wg_calibration_has_tables(&sql);) {
        id = wg_sql_integer(&sql, -1, "SELECT min(id) FROM calibration WHERE id > ?", "i", id);
        struct wg_calibration *calibration;
        wg_sql_fail(&sql, wg_calibration_load(&sql, id, &calibration));
        if (!calibration)
            break;
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
        *WG_APPEND(*calibrations, *count) = calibration;
    }
    return wg_error_wrap(wg_sql_finish(&sql), "cannot read %s", path);
}
