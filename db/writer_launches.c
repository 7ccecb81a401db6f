/* The launch table. One statement inserts many rows, which takes a third of the time. */
#include <string.h>

#include "db/writer_file.h"

#define INSERT "INSERT INTO launch VALUES "
#define ROW "(?,?,?,?,?,?,?)"

static sqlite3_stmt *prepare(struct wg_sql *sql, size_t rows)
{
    char text[sizeof INSERT + WG_LAUNCH_BATCH * sizeof ROW], *end = stpcpy(text, INSERT ROW);
    for (size_t i = 1; i < rows; i++)
        end = stpcpy(end, "," ROW);
    return wg_sql_query(sql, text, "");
}

static void insert(struct wg_writer *writer, sqlite3_stmt *statement)
{
    int index = 0;
    for (size_t i = 0; statement && i < writer->pending_count; i++) {
        const struct wg_launch_row *row = &writer->pending[i];
        sqlite3_bind_int64(statement, ++index, row->class_id);
        sqlite3_bind_int64(statement, ++index, row->process_id);
        sqlite3_bind_int64(statement, ++index, row->stream);
        sqlite3_bind_int64(statement, ++index, (int64_t)row->start_ns);
        if (row->duration_ns)
            sqlite3_bind_int64(statement, ++index, (int64_t)row->duration_ns);
        else
            sqlite3_bind_null(statement, ++index);
        sqlite3_bind_int64(statement, ++index, row->disturbed);
        sqlite3_bind_int64(statement, ++index, row->flags);
    }
    wg_sql_rerun(&writer->sql, statement, "");
    writer->pending_count = 0;
}

void wg_write_launch(struct wg_writer *writer, const struct wg_launch_row *launch)
{
    writer->pending[writer->pending_count++] = *launch;
    if (writer->pending_count < WG_LAUNCH_BATCH)
        return;
    if (!writer->insert_launch)
        writer->insert_launch = prepare(&writer->sql, WG_LAUNCH_BATCH);
    insert(writer, writer->insert_launch);
}

void wg_writer_finish_launches(struct wg_writer *writer)
{
    WG_AUTO_STATEMENT *rest =
        writer->pending_count ? prepare(&writer->sql, writer->pending_count) : NULL;
    if (rest)
        insert(writer, rest);
    sqlite3_finalize(writer->insert_launch);
}
