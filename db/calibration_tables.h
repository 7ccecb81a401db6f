/* Private to db/: what the store needs of the calibration tables. */
#pragma once

#include "db/sql.h"
#include "model/calibration.h"

bool wg_calibration_has_tables(struct wg_sql *sql);

/* The id of this GPU's entry, or else of the newest for the same model; -1 if there is none. */
int64_t wg_calibration_suiting(struct wg_sql *sql, const struct wg_device *device);

/* Gives NULL for an id of -1. Hands over any failure of `sql`. */
struct wg_error *wg_calibration_load(struct wg_sql *sql, int64_t id, struct wg_calibration **out);
