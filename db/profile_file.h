/* Opening one profile file, which may be anybody's. Private to db/. */
#pragma once

#include "base/device.h"
#include "base/trace.h"
#include "db/blob.h"
#include "db/sql.h"

/* Read-only. Refuses all but a regular file that is a profile of a known format. Whatever the
 * result, the caller ends with wg_profile_file_close. */
void wg_profile_file_open(const char *path, struct wg_sql *sql);

/* Returns the first failure since opening, with the file's name. */
struct wg_error *wg_profile_file_close(const char *path, struct wg_sql *sql);

int64_t wg_profile_file_format(struct wg_sql *sql);

/* Fails the connection unless `holds`, and returns whether it is still sound. */
bool wg_profile_file_require(struct wg_sql *sql, bool holds, const char *problem);

/* Valid until the next step. */
struct wg_blob wg_column_blob(sqlite3_stmt *row, int column);

/* From the columns of WG_GEOMETRY_COLUMNS, which start at `column`. */
struct wg_geometry wg_column_geometry(struct wg_sql *sql, sqlite3_stmt *row, int column);

#define WG_GEOMETRY_COLUMNS                                                                        \
    "grid_x, grid_y, grid_z, block_x, block_y, block_z, cluster_x, cluster_y, cluster_z, "         \
    "registers, shared_bytes, local_bytes, carveout_bytes"

/* Appends the file's GPUs, whose ids count from 1. */
void wg_profile_file_devices(struct wg_sql *sql, struct wg_device **devices, size_t *count);
