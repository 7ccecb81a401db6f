/* The inside of a writer. Private to db/. */
#pragma once

#include "base/map.h"
#include "db/sql_file.h"
#include "db/writer.h"

enum { WG_LAUNCH_BATCH = 128 };

struct wg_writer {
    struct wg_sql sql;
    struct wg_new_version version;
    sqlite3_stmt *insert_launch, *insert_operation;
    struct wg_launch_row pending[WG_LAUNCH_BATCH];
    size_t pending_count;
    struct wg_map *call_sites; /* Their ids. */
    size_t call_site_count, operation_count;
    size_t cubin_bytes, source_bytes, source_count;
};

/* The id of a row of call_site, which is added if it is new. */
int64_t wg_writer_call_site(struct wg_writer *writer, const struct wg_call_site *call);

/* Writes the launches that are still pending. */
void wg_writer_finish_launches(struct wg_writer *writer);
