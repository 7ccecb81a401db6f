#include "db/sql.h"

#include <string.h>

void wg_sql_finalize(sqlite3_stmt **statement)
{
    sqlite3_finalize(*statement);
}

void wg_sql_fail(struct wg_sql *sql, struct wg_error *error)
{
    if (sql->error)
        wg_error_destroy(error);
    else
        sql->error = error;
}

struct wg_error *wg_sql_finish(struct wg_sql *sql)
{
    struct wg_error *error = sql->error;
    sql->error = NULL;
    return error;
}

struct wg_error *wg_sql_error(sqlite3 *db)
{
    bool is_system = sqlite3_errcode(db) == SQLITE_IOERR;
    int cause = is_system ? sqlite3_system_errno(db) : 0;
    if (is_system && !cause) /* A commit that fails leaves it only with the file. */
        sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    return wg_error_create("%s", cause ? strerror(cause) : sqlite3_errmsg(db));
}

static void check(struct wg_sql *sql, int status)
{
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
        wg_sql_fail(sql, wg_sql_error(sql->db));
}

void wg_sql_script(struct wg_sql *sql, const char *script)
{
    if (!sql->error)
        check(sql, sqlite3_exec(sql->db, script, NULL, NULL, NULL));
}

static int bind_one(sqlite3_stmt *statement, int index, char type, va_list *values)
{
    if (type == 'i')
        return sqlite3_bind_int64(statement, index, va_arg(*values, int64_t));
    if (type == 'u')
        return sqlite3_bind_int64(statement, index, va_arg(*values, unsigned));
    if (type == 'd')
        return sqlite3_bind_double(statement, index, va_arg(*values, double));
    const void *bytes = va_arg(*values, const void *);
    if (type == 't')
        return sqlite3_bind_text(statement, index, bytes, -1, SQLITE_STATIC);
    return sqlite3_bind_blob64(statement, index, bytes, va_arg(*values, size_t), SQLITE_STATIC);
}

static void bind(struct wg_sql *sql, sqlite3_stmt *statement, const char *types, va_list *values)
{
    for (int i = 0; types[i] && !sql->error; i++)
        check(sql, bind_one(statement, i + 1, types[i], values));
}

static sqlite3_stmt *prepare(struct wg_sql *sql, const char *text, const char *types,
                             va_list *values)
{
    sqlite3_stmt *statement = NULL;
    if (!sql->error)
        check(sql, sqlite3_prepare_v2(sql->db, text, -1, &statement, NULL));
    bind(sql, statement, types, values);
    return statement;
}

bool wg_sql_next(struct wg_sql *sql, sqlite3_stmt *statement)
{
    if (sql->error)
        return false;
    int status = sqlite3_step(statement);
    check(sql, status);
    return status == SQLITE_ROW;
}

sqlite3_stmt *wg_sql_query(struct wg_sql *sql, const char *text, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare(sql, text, types, &values);
    va_end(values);
    return statement;
}

void wg_sql_run(struct wg_sql *sql, const char *text, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    WG_AUTO_STATEMENT *statement = prepare(sql, text, types, &values);
    va_end(values);
    wg_sql_next(sql, statement);
}

void wg_sql_rerun(struct wg_sql *sql, sqlite3_stmt *statement, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    bind(sql, statement, types, &values);
    va_end(values);
    wg_sql_next(sql, statement);
    sqlite3_reset(statement);
}

int64_t wg_sql_integer(struct wg_sql *sql, int64_t fallback, const char *text, const char *types,
                       ...)
{
    va_list values;
    va_start(values, types);
    WG_AUTO_STATEMENT *statement = prepare(sql, text, types, &values);
    va_end(values);
    if (!wg_sql_next(sql, statement) || sqlite3_column_type(statement, 0) == SQLITE_NULL)
        return fallback;
    return sqlite3_column_int64(statement, 0);
}

char *wg_sql_text(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite3_column_text(statement, column);
    return wg_format("%s", text ? (const char *)text : "");
}
