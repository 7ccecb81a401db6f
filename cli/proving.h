/* What `prove` and `profile --prove` share. */
#pragma once

#include "record/proving.h"

/* For --budget and --snapshot-memory. Every error is one of usage. */
struct wg_error *wg_option_budget(const char *option, const char *text, double *seconds);
struct wg_error *wg_option_snapshot_memory(const char *text, uint64_t *bytes);

/* Opens the profile, proves it, and says on stderr what came of it. `proving` lacks its profile.
 * *interruption is the signal that cut it short, or 0. */
struct wg_error *wg_prove_file(struct wg_proving proving, int *interruption);
