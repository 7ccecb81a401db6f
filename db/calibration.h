/* Calibrations at rest: in the user's store, inside a profile, and shipped for reference. On
 * success the caller owns *calibration. One that another version of the model fitted has
 * `needs_fit` set. */
#pragma once

#include "base/error.h"
#include "model/calibration.h"

struct sqlite3;

/* $XDG_DATA_HOME/warpgauge/calibration.db. The caller frees the result. */
char *wg_calibration_default_path(void);

/* Adds a calibration to a store, creating it if need be. It replaces the same GPU's earlier one.
 * With no calibration, only makes sure that the store can take one. */
struct wg_error *wg_calibration_save(const char *path, const struct wg_calibration *calibration);

/* Finds this GPU in a store, or else a card of the same model. *calibration is NULL if the store
 * has neither, or does not exist. */
struct wg_error *wg_calibration_find(const char *path, const struct wg_device *device,
                                     struct wg_calibration **calibration);

/* Every entry of a store. Whether or not it fails, the caller owns the array and its entries. */
struct wg_error *wg_calibration_list(const char *path, struct wg_calibration ***calibrations,
                                     size_t *count);

/* Chooses the card to predict on: the entry whose name contains `gpu`, ignoring
 * case. With no `gpu`, the entry that suits `recorded`, or else the newest. With no `path`, looks
 * in the default store and then among the shipped calibrations. The error lists what there is. */
struct wg_error *wg_calibration_choose(const char *path, const char *gpu,
                                       const struct wg_device *recorded,
                                       struct wg_calibration **calibration);

/* Gives a calibration that has no machine code of its probes the shipped one, and a note of it. */
struct wg_error *wg_calibration_borrow_code(struct wg_calibration *calibration);

/* The same tables inside another database, which is how a profile carries its calibrations. Writing
 * creates them if need be. Reading gives NULL if there is no entry that suits `device`. */
struct wg_error *wg_calibration_write(struct sqlite3 *db, const struct wg_calibration *calibration);
struct wg_error *wg_calibration_read(struct sqlite3 *db, const struct wg_device *device,
                                     struct wg_calibration **calibration);
