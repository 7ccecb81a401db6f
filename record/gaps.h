/* What the first pass missed, and why, in words for the user. */
#pragma once

#include "collector/spool/run.h"
#include "record/import.h"

/* Fails, with the likeliest cause, if the run gives no profile. */
struct wg_error *wg_gaps_check(const struct wg_run *run, const struct wg_import_options *options);

bool wg_gaps_exist(const struct wg_run *run, const struct wg_import_options *options);

/* The notes on the whole run. */
void wg_write_gaps(struct wg_writer *writer, const struct wg_run *run,
                   const struct wg_import_options *options);
