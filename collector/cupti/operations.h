/* Records the program's calls that copy, set memory or wait, and where they and its launches come
 * from. Thread-safe. */
#pragma once

#include <stdatomic.h>

#include "collector/cupti/api.h"
#include "collector/spool/config.h"
#include "collector/spool/format.h"

void wg_operations_start(const struct wg_collector_config *config);

bool wg_operations_watch(uint32_t id); /* Whether this driver call needs a callback. */

/* For every driver call of the program, as near to the call itself as may be. */
void wg_operations_enter(uint32_t id, const CUpti_CallbackData *api);
void wg_operations_leave(uint32_t id, const CUpti_CallbackData *api);

/* For every launch of a kernel that is about to run. */
void wg_operations_saw_launch(uint32_t id, const struct wg_spool_call *launch, bool is_taken);

/* Keeps the transfers of calls that were left out from filling the spool. May err towards true. */
bool wg_operations_may_have_taken(uint32_t correlation);

/* A limit on one kind of record. */
struct wg_quota {
    const char *what; /* For a note when it is reached; or NULL. */
    atomic_ullong taken;
};

bool wg_quota_take(struct wg_quota *quota);
