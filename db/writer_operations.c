/* The rows about the host's side of a run: the program, its calls and its operations. */
#include <string.h>

#include "base/hash.h"
#include "db/limits.h"
#include "db/writer_file.h"

void wg_write_program(struct wg_writer *writer, const struct wg_program *program)
{
    size_t size = 0;
    for (char *const *word = program->argv; *word; word++)
        size += strlen(*word) + 1;
    WG_AUTO_FREE char *words = wg_allocate(size, 1);
    char *end = words;
    for (char *const *word = program->argv; *word; word++)
        end = stpcpy(end, *word) + 1;
    wg_sql_run(&writer->sql,
               "UPDATE run SET argv = ?, folder = ?, executable = ?, executable_hash = ?", "btti",
               size <= WG_LIMIT_TEXT_BYTES ? words : NULL, size, program->folder,
               program->executable, program->executable_hash);
}

void wg_write_runs(struct wg_writer *writer, uint32_t runs)
{
    wg_sql_run(&writer->sql, "UPDATE run SET runs = ?", "u", runs);
}

void wg_write_wall_time(struct wg_writer *writer, uint64_t wall_ns)
{
    wg_sql_run(&writer->sql, "UPDATE run SET wall_ns = ?", "i", wall_ns);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? wg_hash(hash, text, strlen(text) + 1) : wg_hash(hash, "", 1);
}

int64_t wg_writer_call_site(struct wg_writer *writer, const struct wg_call_site *call)
{
    static const struct wg_call_site unknown;
    enum { RESERVED = 1 }; /* For the unknown one, which stands in past the limit. */
    uint64_t key = wg_hash(WG_HASH_START, &call->line, sizeof call->line);
    key = hash_text(hash_text(hash_text(key, call->api), call->file), call->nvtx_range);
    intptr_t id = (intptr_t)wg_map_find(writer->call_sites, key);
    if (id)
        return id;
    if (call != &unknown && writer->call_site_count + RESERVED >= WG_LIMIT_CALL_SITES)
        return wg_writer_call_site(writer, &unknown);
    wg_sql_run(&writer->sql,
               "INSERT INTO call_site VALUES (NULL, substr(?, 1, 256), substr(?, 1, 4096), "
               "nullif(?, 0), nullif(substr(?, 1, 4096), ''))",
               "ttut", call->api, call->file, call->line, call->nvtx_range);
    id = writer->sql.error ? 1 : sqlite3_last_insert_rowid(writer->sql.db);
    writer->call_site_count = id;
    wg_map_add(&writer->call_sites, key, (void *)id);
    return id;
}

bool wg_write_operation(struct wg_writer *writer, uint32_t process_id,
                        const struct wg_operation *operation, const struct wg_call_site *call)
{
    if (writer->operation_count++ >= WG_LIMIT_OPERATIONS)
        return false;
    if (!writer->insert_operation)
        writer->insert_operation =
            wg_sql_query(&writer->sql,
                         "INSERT INTO operation VALUES "
                         "(?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0), nullif(?, 0), ?, ?, ?)",
                         "");
    int64_t call_site = wg_writer_call_site(writer, call ? call : &(struct wg_call_site){0});
    wg_sql_rerun(&writer->sql, writer->insert_operation, "tuuiiiiiuui",
                 wg_operation_name(operation->kind), process_id, operation->stream,
                 operation->start_ns, operation->duration_ns, operation->bytes,
                 operation->device_address, operation->host_address, operation->is_pageable,
                 operation->is_unchanged, call_site);
    return true;
}
