/* Database files that are never changed in place. A writer makes a new version beside the file and
 * renames it, so a reader needs no lock and a failure leaves the file whole. That works on Lustre
 * and NFS mounts without locks, too. Private to db/. Failures stick to `sql`. */
#pragma once

#include "db/sql.h"

/* Opens a file for reading. If another program has left changes in a journal beside it, SQLite
 * needs its locks to apply them, and the file is opened with `flags_with_journal`. */
void wg_sql_open(const char *path, int flags_with_journal, struct wg_sql *sql);

enum wg_version_kind {
    WG_VERSION_FIRST,   /* The file must not exist. */
    WG_VERSION_REPLACE, /* Whatever the file holds is dropped. */
    WG_VERSION_UPDATE,  /* It builds on what the file holds, so other updates wait for it. */
};

struct wg_new_version {
    enum wg_version_kind kind;
    char *path; /* With links resolved. */
    char *temporary_path;
};

/* Opens an empty database. Whatever the result, the caller ends it with one of the two below. */
struct wg_new_version wg_new_version_begin(const char *path, enum wg_version_kind kind,
                                           struct wg_sql *sql);

/* Closes the database, and puts it in the file's place unless `sql` has failed. */
struct wg_error *wg_new_version_publish(struct wg_new_version *version, struct wg_sql *sql);
struct wg_error *wg_new_version_discard(struct wg_new_version *version, struct wg_sql *sql);

/* Fills a new version with all that `original` holds, unless either has failed. */
void wg_sql_copy(struct wg_sql *sql, const struct wg_sql *original);
