#include "db/profile_file.h"

#include <stdio.h>

#include "db/limits.h"
#include "db/sql_file.h"

enum { MAX_SCHEMA_BYTES = 1 << 16, MAX_TABLES = 256, MAX_GRID_YZ = 65535, MAX_THREADS = 1024 };

bool wg_profile_file_require(struct wg_sql *sql, bool holds, const char *problem)
{
    if (!holds)
        wg_sql_fail(sql, wg_error_create("%s", problem));
    return !sql->error;
}

/* Views, virtual tables and computed columns would let a file run code of its own. */
static void distrust(sqlite3 *db)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_drop_modules(db, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, WG_LIMIT_CUBIN_BYTES);
    sqlite3_limit(db, SQLITE_LIMIT_SQL_LENGTH, MAX_SCHEMA_BYTES);
}

int64_t wg_profile_file_format(struct wg_sql *sql)
{
    return wg_sql_integer(sql, 0, "PRAGMA user_version", "");
}

static void check_format(struct wg_sql *sql)
{
    int64_t id = wg_sql_integer(sql, 0, "PRAGMA application_id", "");
    if (sql->error && sqlite3_errcode(sql->db) == SQLITE_NOTADB)
        wg_error_destroy(wg_sql_finish(sql));
    wg_profile_file_require(sql, id == WG_PROFILE_APPLICATION_ID, "it is not a warpgauge profile");
    long long format = wg_profile_file_format(sql);
    if (format < 1 || format > WG_PROFILE_FORMAT)
        wg_sql_fail(
            sql, wg_error_create("it has format %lld, but this warpgauge reads formats 1 to %d%s",
                                 format, WG_PROFILE_FORMAT,
                                 format > WG_PROFILE_FORMAT ? "; use a newer one" : ""));
}

static void check_tables(struct wg_sql *sql)
{
    sqlite3_file *file = NULL;
    sqlite3_int64 file_bytes = 0;
    if (sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_FILE_POINTER, &file) == SQLITE_OK)
        file->pMethods->xFileSize(file, &file_bytes);
    int64_t pages = wg_sql_integer(sql, 0, "PRAGMA page_count", "");
    int64_t page_bytes = wg_sql_integer(sql, 0, "PRAGMA page_size", "");
    /* Pages in a write-ahead log may lie past the end. */
    bool has_log =
        wg_sql_integer(sql, 0, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", "");
    wg_profile_file_require(sql, has_log || pages * page_bytes <= file_bytes, "it is cut short");
    wg_profile_file_require(
        sql, wg_sql_integer(sql, 0, "SELECT count(*) FROM sqlite_master", "") <= MAX_TABLES,
        "it has too many tables");
    int64_t computed =
        wg_sql_integer(sql, 0,
                       "SELECT count(*) FROM sqlite_master AS t, "
                       "pragma_table_xinfo(t.name) WHERE t.type = 'table' AND hidden",
                       "");
    wg_profile_file_require(sql, computed == 0, "it has computed columns");
}

void wg_profile_file_open(const char *path, struct wg_sql *sql)
{
    wg_sql_open(path, SQLITE_OPEN_READONLY, sql);
    if (sql->error)
        return;
    distrust(sql->db);
    check_format(sql);
    wg_sql_script(sql, "PRAGMA cell_size_check = ON");
    check_tables(sql);
    if (sql->error && sqlite3_errcode(sql->db) == SQLITE_CORRUPT)
        wg_error_wrap(sql->error, "it is damaged or cut short");
}

struct wg_error *wg_profile_file_close(const char *path, struct wg_sql *sql)
{
    sqlite3_close_v2(sql->db);
    sql->db = NULL;
    return wg_error_wrap(wg_sql_finish(sql), "cannot read %s", path);
}

struct wg_blob wg_column_blob(sqlite3_stmt *row, int column)
{
    unsigned char *bytes = (unsigned char *)sqlite3_column_blob(row, column);
    return (struct wg_blob){bytes, sqlite3_column_bytes(row, column)};
}

static uint32_t column_within(struct wg_sql *sql, sqlite3_stmt *row, int column, int64_t lowest,
                              int64_t highest)
{
    int64_t value = sqlite3_column_int64(row, column);
    if (value >= lowest && value <= highest)
        return value;
    wg_sql_fail(sql, wg_error_create("%s is %lld, which no GPU has",
                                     sqlite3_column_name(row, column), (long long)value));
    return lowest;
}

struct wg_geometry wg_column_geometry(struct wg_sql *sql, sqlite3_stmt *row, int column)
{
    struct wg_geometry geometry;
    for (int axis = 0; axis < 3; axis++)
        geometry.grid[axis] = column_within(sql, row, column++, 1, axis ? MAX_GRID_YZ : INT32_MAX);
    for (int axis = 0; axis < 3; axis++)
        geometry.block[axis] = column_within(sql, row, column++, 1, MAX_THREADS);
    for (int axis = 0; axis < 3; axis++)
        geometry.cluster[axis] = column_within(sql, row, column++, 1, UINT8_MAX);
    geometry.registers = column_within(sql, row, column++, 0, UINT8_MAX);
    geometry.shared_bytes = column_within(sql, row, column++, 0, 1 << 24);
    geometry.local_bytes = column_within(sql, row, column++, 0, 1 << 24);
    geometry.carveout_bytes = column_within(sql, row, column, 0, 1 << 24);
    wg_profile_file_require(sql, wg_geometry_threads(&geometry) <= MAX_THREADS,
                            "a block has more threads than any GPU allows");
    return geometry;
}

static void read_device(struct wg_sql *sql, sqlite3_stmt *row, struct wg_device *device)
{
    const struct {
        uint32_t *field;
        int64_t lowest, highest;
    } columns[] = {
        {&device->architecture, 1, 1000},
        {&device->sm_count, 1, 4096},
        {&device->warps_per_sm, 1, 256},
        {&device->blocks_per_sm, 1, 256},
        {&device->registers_per_sm, 1, 1 << 20},
        {&device->shared_bytes_per_sm, 1, 1 << 24},
        {&device->reserved_shared_bytes_per_block, 0, 1 << 20},
        {&device->l2_bytes, 1, INT32_MAX},
        {&device->clock_khz, 0, INT32_MAX},
        {&device->memory_clock_khz, 0, INT32_MAX},
        {&device->memory_bus_bits, 0, INT32_MAX},
        {&device->driver_version, 0, INT32_MAX},
    };
    WG_AUTO_FREE char *name = wg_sql_text(row, 1), *uuid = wg_sql_text(row, 2);
    snprintf(device->name, sizeof device->name, "%s", name);
    snprintf(device->uuid, sizeof device->uuid, "%s", uuid);
    device->memory_bytes = sqlite3_column_int64(row, 3);
    for (size_t i = 0; i < WG_COUNT(columns); i++)
        *columns[i].field =
            column_within(sql, row, 4 + (int)i, columns[i].lowest, columns[i].highest);
}

void wg_profile_file_devices(struct wg_sql *sql, struct wg_device **devices, size_t *count)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(
        sql,
        "SELECT id, name, uuid, memory_bytes, architecture, sm_count, warps_per_sm, blocks_per_sm, "
        "registers_per_sm, shared_bytes_per_sm, reserved_shared_bytes_per_block, l2_bytes, "
        "clock_khz, memory_clock_khz, memory_bus_bits, driver_version FROM gpu",
        "");
    for (int64_t id = 1; wg_sql_next(sql, row); id++)
        if (wg_profile_file_require(sql, sqlite3_column_int64(row, 0) == id && id <= WG_LIMIT_GPUS,
                                    "its GPUs are too many, or not numbered in turn"))
            read_device(sql, row, WG_APPEND(*devices, *count));
}
