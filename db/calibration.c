/* The calibration tables. docs/file-formats.md describes them. */
#include "db/calibration.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "db/blob.h"
#include "db/calibration_tables.h"
#include "db/profile_file.h"

enum { MOST_SAMPLES = 5000, MOST_NOTES = 16, MOST_CODE_BYTES = 2 << 20 };

/* clang-format off */
#define DEVICE_NUMBERS(X) \
    X(architecture) X(sm_count) X(warps_per_sm) X(blocks_per_sm) X(registers_per_sm) \
    X(shared_bytes_per_sm) X(reserved_shared_bytes_per_block) X(l2_bytes) X(clock_khz) \
    X(memory_clock_khz) X(memory_bus_bits) X(driver_version)
/* clang-format on */

#define DEFINITION(name) ", " #name " INTEGER NOT NULL"
#define COLUMN(name) ", " #name
#define PLACEHOLDER(name) ", ?"
#define UNSIGNED(name) "u"

/* clang-format off */
static const char SCHEMA[] =
    "CREATE TABLE IF NOT EXISTS calibration (id INTEGER PRIMARY KEY, name TEXT NOT NULL,"
    " uuid TEXT NOT NULL, created_unix_s INTEGER NOT NULL, model_version INTEGER NOT NULL,"
    " memory_bytes INTEGER NOT NULL" DEVICE_NUMBERS(DEFINITION) ");"
    "CREATE TABLE IF NOT EXISTS calibration_sample (calibration INTEGER NOT NULL,"
    " sweep TEXT NOT NULL, time_us REAL NOT NULL, spread REAL NOT NULL, residual REAL NOT NULL"
    WG_PROBE_SETTINGS(DEFINITION) ");"
    "CREATE TABLE IF NOT EXISTS calibration_parameter (calibration INTEGER NOT NULL,"
    " name TEXT NOT NULL, value REAL NOT NULL);"
    "CREATE TABLE IF NOT EXISTS calibration_note (calibration INTEGER NOT NULL, text TEXT NOT NULL);"
    "CREATE TABLE IF NOT EXISTS calibration_code (calibration INTEGER NOT NULL,"
    " architecture INTEGER NOT NULL, kernels BLOB NOT NULL);";
static const char INSERT_CALIBRATION[] =
    "INSERT INTO calibration VALUES (NULL, ?, ?, ?, ?, ?" DEVICE_NUMBERS(PLACEHOLDER) ")";
static const char INSERT_SAMPLE[] =
    "INSERT INTO calibration_sample (calibration, sweep, time_us, spread, residual"
    WG_PROBE_SETTINGS(COLUMN) ") VALUES (?, ?, ?, ?, ?" WG_PROBE_SETTINGS(PLACEHOLDER) ")";
static const char SELECT_CALIBRATION[] =
    "SELECT name, uuid, created_unix_s, model_version, memory_bytes" DEVICE_NUMBERS(COLUMN)
    " FROM calibration WHERE id = ?";
/* clang-format on */

static void forget(struct wg_sql *sql, const char *uuid)
{
#define OF_THIS_GPU " WHERE calibration IN (SELECT id FROM calibration WHERE uuid = ?)"
    wg_sql_run(sql, "DELETE FROM calibration_sample" OF_THIS_GPU, "t", uuid);
    wg_sql_run(sql, "DELETE FROM calibration_parameter" OF_THIS_GPU, "t", uuid);
    wg_sql_run(sql, "DELETE FROM calibration_note" OF_THIS_GPU, "t", uuid);
    wg_sql_run(sql, "DELETE FROM calibration_code" OF_THIS_GPU, "t", uuid);
    wg_sql_run(sql, "DELETE FROM calibration WHERE uuid = ?", "t", uuid);
}

/* A store of an earlier release lacks the later settings. */
static void add_setting(struct wg_sql *sql, const char *name)
{
    WG_AUTO_FREE char *script =
        wg_format("ALTER TABLE calibration_sample ADD %s INTEGER NOT NULL DEFAULT 0", name);
    if (!wg_sql_integer(
            sql, 0, "SELECT count(*) FROM pragma_table_info('calibration_sample') WHERE name = ?",
            "t", name))
        wg_sql_script(sql, script);
}

static void write_code(struct wg_sql *sql, int64_t id, const struct wg_probe_code *code)
{
    struct wg_blob packed = wg_blob_compress(code->bytes, code->size);
    wg_sql_run(sql, "INSERT INTO calibration_code VALUES (?, ?, ?)", "iub", id, code->architecture,
               packed.bytes, packed.size);
    free(packed.bytes);
}

static void write_samples(struct wg_sql *sql, int64_t id, const struct wg_calibration *calibration)
{
    WG_AUTO_STATEMENT *insert = wg_sql_query(sql, INSERT_SAMPLE, "");
    for (size_t i = 0; i < calibration->sample_count; i++) {
        const struct wg_sample *sample = &calibration->samples[i];
#define SETTING(name) , sample->probe.name
        wg_sql_rerun(sql, insert, "itddd" WG_PROBE_SETTINGS(UNSIGNED), id, sample->sweep,
                     sample->time_us, sample->spread,
                     sample->fitted_us / sample->time_us - 1 WG_PROBE_SETTINGS(SETTING));
    }
}

static void write_host_cost(struct wg_sql *sql, int64_t id, const char *name, double cost)
{
    if (cost > 0)
        wg_sql_run(sql, "INSERT INTO calibration_parameter VALUES (?, ?, ?)", "itd", id, name,
                   cost);
}

/* They lie among the parameters, where a release that does not know them skips them. */
static void write_host_costs(struct wg_sql *sql, int64_t id, const struct wg_host_costs *costs)
{
#define WRITE_COST(name, kin) write_host_cost(sql, id, "host_" #name, costs->name);
    WG_HOST_COSTS(WRITE_COST)
}

struct wg_error *wg_calibration_write(struct sqlite3 *db, const struct wg_calibration *calibration)
{
    struct wg_sql sql = {.db = db};
    const struct wg_device *device = &calibration->device;
    wg_sql_script(&sql, SCHEMA);
#define ADD_SETTING(name) add_setting(&sql, #name);
    WG_PROBE_SETTINGS(ADD_SETTING)
    forget(&sql, device->uuid);
#define NUMBER(name) , device->name
    wg_sql_run(&sql, INSERT_CALIBRATION, "ttiui" DEVICE_NUMBERS(UNSIGNED), device->name,
               device->uuid, calibration->created_unix_s,
               calibration->needs_fit ? 0 : WG_MODEL_VERSION,
               (int64_t)device->memory_bytes DEVICE_NUMBERS(NUMBER));
    int64_t id = sqlite3_last_insert_rowid(db);
    write_samples(&sql, id, calibration);
    if (calibration->code.size > 0)
        write_code(&sql, id, &calibration->code);
    for (size_t i = 0; i < WG_PARAMETER_COUNT; i++)
        wg_sql_run(&sql, "INSERT INTO calibration_parameter VALUES (?, ?, ?)", "itd", id,
                   wg_parameter_descriptions[i].name, calibration->parameters->all[i]);
    write_host_costs(&sql, id, &calibration->host);
    for (size_t i = 0; i < calibration->notes.count; i++)
        wg_sql_run(&sql, "INSERT INTO calibration_note VALUES (?, ?)", "it", id,
                   calibration->notes.items[i]);
    return wg_sql_finish(&sql);
}

static void copy_text(sqlite3_stmt *row, int column, char *out, size_t size)
{
    WG_AUTO_FREE char *text = wg_sql_text(row, column);
    snprintf(out, size, "%s", text);
}

/* Returns the version of the model that it was fitted with. */
static int read_device(struct wg_sql *sql, int64_t id, struct wg_calibration *calibration)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(sql, SELECT_CALIBRATION, "i", id);
    if (!wg_sql_next(sql, row))
        return 0;
    struct wg_device *device = &calibration->device;
    copy_text(row, 0, device->name, sizeof device->name);
    copy_text(row, 1, device->uuid, sizeof device->uuid);
    calibration->created_unix_s = sqlite3_column_int64(row, 2);
    device->memory_bytes = sqlite3_column_int64(row, 4);
    int column = 5;
#define READ_NUMBER(name) device->name = (uint32_t)sqlite3_column_int64(row, column++);
    DEVICE_NUMBERS(READ_NUMBER)
    return sqlite3_column_int(row, 3);
}

/* Each setting's column. It is 0 for one that an older file lacks, which then stays 0. */
struct setting_columns {
#define SETTING_COLUMN(name) int name;
    WG_PROBE_SETTINGS(SETTING_COLUMN)
};

static struct setting_columns find_settings(sqlite3_stmt *row)
{
    struct setting_columns columns = {0};
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        const char *title = sqlite3_column_name(row, column);
#define FIND_SETTING(name)                                                                         \
    if (strcmp(title, #name) == 0)                                                                 \
        columns.name = column;
        WG_PROBE_SETTINGS(FIND_SETTING)
    }
    return columns;
}

static uint32_t read_setting(sqlite3_stmt *row, int column)
{
    return column ? (uint32_t)sqlite3_column_int64(row, column) : 0;
}

static void read_samples(struct wg_sql *sql, int64_t id, struct wg_calibration *calibration)
{
    WG_AUTO_STATEMENT *row =
        wg_sql_query(sql,
                     "SELECT sweep, time_us, spread, residual, *"
                     " FROM calibration_sample WHERE calibration = ? ORDER BY rowid",
                     "i", id);
    struct setting_columns columns = find_settings(row);
    while (wg_sql_next(sql, row)) {
        if (calibration->sample_count == MOST_SAMPLES)
            wg_sql_fail(sql, wg_error_create("it has more than %d samples", MOST_SAMPLES));
        struct wg_sample *sample = WG_APPEND(calibration->samples, calibration->sample_count);
        copy_text(row, 0, sample->sweep, sizeof sample->sweep);
        sample->time_us = sqlite3_column_double(row, 1);
        sample->spread = sqlite3_column_double(row, 2);
        sample->fitted_us = sample->time_us * (1 + sqlite3_column_double(row, 3));
#define READ_SETTING(name) sample->probe.name = read_setting(row, columns.name);
        WG_PROBE_SETTINGS(READ_SETTING)
    }
}

/* Returns whether all of them are there and possible. */
static bool read_parameters(struct wg_sql *sql, int64_t id, struct wg_parameters *parameters)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(
        sql, "SELECT name, value FROM calibration_parameter WHERE calibration = ?", "i", id);
    while (wg_sql_next(sql, row)) {
        WG_AUTO_FREE char *name = wg_sql_text(row, 0);
        for (size_t i = 0; i < WG_PARAMETER_COUNT; i++)
            if (strcmp(name, wg_parameter_descriptions[i].name) == 0)
                parameters->all[i] = sqlite3_column_double(row, 1);
    }
    for (size_t i = 0; i < WG_PARAMETER_COUNT; i++)
        if (!(parameters->all[i] > 1e-9 && parameters->all[i] < 1e9))
            return false;
    return true;
}

/* 0 if it is absent or absurd. */
static double read_host_cost(struct wg_sql *sql, int64_t id, const char *name)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(
        sql, "SELECT value FROM calibration_parameter WHERE calibration = ? AND name = ?", "it", id,
        name);
    double cost = wg_sql_next(sql, row) ? sqlite3_column_double(row, 0) : 0;
    return cost > 1e-9 && cost < 1e9 ? cost : 0;
}

static struct wg_host_costs read_host_costs(struct wg_sql *sql, int64_t id)
{
    struct wg_host_costs costs;
#define READ_COST(name, kin) costs.name = read_host_cost(sql, id, "host_" #name);
    WG_HOST_COSTS(READ_COST)
    return costs;
}

static bool has_table(struct wg_sql *sql, const char *name)
{
    return wg_sql_integer(sql, 0, "SELECT count(*) FROM sqlite_schema WHERE name = ?", "t", name);
}

static void read_code(struct wg_sql *sql, int64_t id, struct wg_probe_code *code)
{
    if (!has_table(sql, "calibration_code"))
        return;
    WG_AUTO_STATEMENT *row = wg_sql_query(
        sql, "SELECT architecture, kernels FROM calibration_code WHERE calibration = ?", "i", id);
    struct wg_blob plain = {0};
    if (!wg_sql_next(sql, row))
        return;
    wg_sql_fail(sql, wg_blob_expand(wg_column_blob(row, 1), MOST_CODE_BYTES, &plain));
    *code = (struct wg_probe_code){sqlite3_column_int(row, 0), plain.bytes, plain.size};
}

static void read_notes(struct wg_sql *sql, int64_t id, struct wg_notes *notes)
{
    WG_AUTO_STATEMENT *row =
        wg_sql_query(sql, "SELECT text FROM calibration_note WHERE calibration = ? LIMIT ?", "iu",
                     id, MOST_NOTES);
    while (wg_sql_next(sql, row)) {
        WG_AUTO_FREE char *text = wg_sql_text(row, 0);
        wg_notes_add(notes, "%s", text);
    }
}

struct wg_error *wg_calibration_load(struct wg_sql *sql, int64_t id, struct wg_calibration **out)
{
    *out = NULL;
    if (id < 0)
        return wg_sql_finish(sql);
    struct wg_calibration *calibration = wg_allocate(1, sizeof *calibration);
    calibration->parameters = wg_allocate(1, sizeof *calibration->parameters);
    int version = read_device(sql, id, calibration);
    read_samples(sql, id, calibration);
    read_code(sql, id, &calibration->code);
    read_notes(sql, id, &calibration->notes);
    calibration->host = read_host_costs(sql, id);
    calibration->needs_fit =
        !read_parameters(sql, id, calibration->parameters) || version != WG_MODEL_VERSION;
    struct wg_error *error = wg_sql_finish(sql);
    if (!error)
        error = wg_calibration_check(calibration);
    if (error)
        wg_calibration_destroy(calibration);
    else
        *out = calibration;
    return wg_error_wrap(error, "its calibration is damaged");
}

bool wg_calibration_has_tables(struct wg_sql *sql)
{
    return has_table(sql, "calibration");
}

int64_t wg_calibration_suiting(struct wg_sql *sql, const struct wg_device *device)
{
    if (!wg_calibration_has_tables(sql))
        return -1;
    return wg_sql_integer(
        sql, -1,
        "SELECT id FROM calibration WHERE name = ? AND sm_count = ? AND l2_bytes = ?"
        " AND clock_khz = ? AND memory_clock_khz = ?"
        " ORDER BY uuid = ? DESC, created_unix_s DESC",
        "tuuuut", device->name, device->sm_count, device->l2_bytes, device->clock_khz,
        device->memory_clock_khz, device->uuid);
}

struct wg_error *wg_calibration_read(struct sqlite3 *db, const struct wg_device *device,
                                     struct wg_calibration **calibration)
{
    struct wg_sql sql = {.db = db};
    return wg_calibration_load(&sql, wg_calibration_suiting(&sql, device), calibration);
}
