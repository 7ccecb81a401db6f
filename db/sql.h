/* A thin layer over SQLite statements, private to db/. The first failure sticks to the connection
 * and turns later calls into no-ops, so a run of statements needs one check, at its end. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

struct wg_sql {
    sqlite3 *db;
    struct wg_error *error;
};

#define WG_AUTO_STATEMENT WG_CLEANUP(wg_sql_finalize) sqlite3_stmt
void wg_sql_finalize(sqlite3_stmt **statement);

/* Runs any number of statements without parameters. */
void wg_sql_script(struct wg_sql *sql, const char *script);

/* `types` has one letter for each parameter that follows: i is an int64_t, u an unsigned int or
 * smaller, d a double, t a text or NULL, and b a pointer and a size_t. Nothing is copied. */
sqlite3_stmt *wg_sql_query(struct wg_sql *sql, const char *text, const char *types, ...);
void wg_sql_run(struct wg_sql *sql, const char *text, const char *types, ...);
void wg_sql_rerun(struct wg_sql *sql, sqlite3_stmt *statement, const char *types, ...);

/* The first column of the first row, or `fallback` if there is no row or it is NULL. */
int64_t wg_sql_integer(struct wg_sql *sql, int64_t fallback, const char *text, const char *types,
                       ...);

/* Steps to the next row. False at the end, and after any failure. */
bool wg_sql_next(struct wg_sql *sql, sqlite3_stmt *statement);

/* A copy of a text column, "" for NULL. The caller frees it. */
char *wg_sql_text(sqlite3_stmt *statement, int column);

/* The latest failure of a connection, with the system's cause where that says more. */
struct wg_error *wg_sql_error(sqlite3 *db);

/* Adopts `error`, which may be NULL, as the connection's failure unless it already has one. */
void wg_sql_fail(struct wg_sql *sql, struct wg_error *error);

/* Hands over the failure, if any, and makes the connection usable again. */
struct wg_error *wg_sql_finish(struct wg_sql *sql);
