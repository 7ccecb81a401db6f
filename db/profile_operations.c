/* Reads the host's side of one file's run: the program, its calls and its operations. */
#include <string.h>
#include <sys/param.h>

#include "db/limits.h"
#include "db/profile_files.h"

static char *text_or_null(struct wg_profile *profile, struct wg_sql *sql, sqlite3_stmt *row,
                          int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL
               ? NULL
               : wg_profile_take_text(profile->files, sql, row, column);
}

static char **split_words(struct wg_sql *sql, struct wg_blob blob)
{
    bool is_sound = blob.size <= WG_LIMIT_TEXT_BYTES && blob.bytes[blob.size - 1] == '\0';
    if (!wg_profile_file_require(sql, is_sound, "its command line makes no sense"))
        return NULL;
    char **words = NULL;
    size_t count = 0;
    for (size_t at = 0; at < blob.size; at += strlen((char *)blob.bytes + at) + 1)
        *WG_APPEND(words, count) = wg_format("%s", blob.bytes + at);
    *WG_APPEND(words, count) = NULL;
    return words;
}

void wg_profile_merge_program(struct wg_profile *profile, struct wg_sql *sql)
{
    struct wg_file *file = &profile->files->files[profile->files->file_count - 1];
    /* Until it counted its runs, `profile` made one to time and another to trace. */
    int64_t runs = wg_sql_integer(sql, 1, "SELECT 2 FROM trace LIMIT 1", "");
    if (wg_profile_file_format(sql) >= 2) {
        WG_AUTO_STATEMENT *row = wg_sql_query(
            sql,
            "SELECT ifnull(runs, ?), wall_ns, argv, folder, executable, executable_hash FROM run",
            "i", runs);
        if (!wg_sql_next(sql, row))
            return;
        runs = sqlite3_column_int64(row, 0);
        file->wall_ns = MAX(sqlite3_column_int64(row, 1), 0);
        struct wg_blob argv = wg_column_blob(row, 2);
        if (!profile->program.argv && argv.size > 0)
            profile->program = (struct wg_program){
                split_words(sql, argv), text_or_null(profile, sql, row, 3),
                text_or_null(profile, sql, row, 4), sqlite3_column_int64(row, 5)};
    }
    profile->runs = MAX(profile->runs, MIN(MAX(runs, 1), INT32_MAX));
    bool is_known = file->wall_ns > 0 && (profile->wall_ns > 0 || profile->files->file_count == 1);
    profile->wall_ns = is_known ? profile->wall_ns + (double)file->wall_ns : 0;
}

void wg_profile_merge_call_sites(struct wg_profile *profile, struct wg_sql *sql)
{
    struct wg_file *file = &profile->files->files[profile->files->file_count - 1];
    if (wg_profile_file_format(sql) < 2)
        return;
    WG_AUTO_STATEMENT *row =
        wg_sql_query(sql, "SELECT id, api, file, line, nvtx_range FROM call_site", "");
    for (int64_t id = 1; wg_sql_next(sql, row); id++)
        if (wg_profile_file_require(sql,
                                    sqlite3_column_int64(row, 0) == id && id <= WG_LIMIT_CALL_SITES,
                                    "its call sites are too many, or not numbered in turn"))
            *WG_APPEND(file->call_sites, file->call_site_count) = (struct wg_call_site){
                text_or_null(profile, sql, row, 1), text_or_null(profile, sql, row, 2),
                MAX(sqlite3_column_int(row, 3), 0), text_or_null(profile, sql, row, 4)};
}

static enum wg_operation_kind column_kind(sqlite3_stmt *row, int column)
{
    const char *name = (const char *)sqlite3_column_text(row, column);
    int kind = 0;
    while (kind < WG_OPERATION_KINDS && !(name && strcmp(name, wg_operation_name(kind)) == 0))
        kind++;
    return kind;
}

void wg_profile_merge_operations(struct wg_profile *profile, struct wg_sql *sql)
{
    const int64_t longest_ns = 1LL << 60;
    const struct wg_file *file = &profile->files->files[profile->files->file_count - 1];
    if (wg_profile_file_format(sql) < 2)
        return;
    WG_AUTO_STATEMENT *row =
        wg_sql_query(sql,
                     "SELECT kind, process, stream, start_ns, duration_ns, bytes, device_address, "
                     "host_address, pageable, unchanged, call_site FROM operation",
                     "");
    while (wg_sql_next(sql, row)) {
        enum wg_operation_kind kind = column_kind(row, 0);
        uint64_t process = sqlite3_column_int64(row, 1), call = sqlite3_column_int64(row, 10);
        int64_t start_ns = sqlite3_column_int64(row, 3), duration_ns = sqlite3_column_int64(row, 4);
        bool is_sound = kind < WG_OPERATION_KINDS && process - 1 < file->process_count &&
                        call - 1 < file->call_site_count && start_ns > -longest_ns &&
                        start_ns < longest_ns && duration_ns >= 0 && duration_ns < longest_ns &&
                        sqlite3_column_int64(row, 5) >= 0;
        wg_profile_file_require(sql, profile->operation_count < WG_LIMIT_OPERATIONS,
                                "it has more than the limit of 4 million copies and waits");
        if (!wg_profile_file_require(sql, is_sound, "a copy or wait makes no sense") || !is_sound)
            return;
        *WG_APPEND(profile->operations, profile->operation_count) = (struct wg_recorded_operation){
            .operation = {kind, sqlite3_column_int(row, 2), (int64_t)(file->origin_ns + start_ns),
                          duration_ns, sqlite3_column_int64(row, 5), sqlite3_column_int64(row, 6),
                          sqlite3_column_int64(row, 7), sqlite3_column_int(row, 8),
                          sqlite3_column_int(row, 9)},
            .process = file->processes[process - 1].pid,
            .rank = file->processes[process - 1].rank,
            .call = &file->call_sites[call - 1],
        };
    }
}
