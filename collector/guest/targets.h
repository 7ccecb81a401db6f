/* The launches that this process is to trace. Thread-safe. */
#pragma once

#include "collector/guest/registry.h"
#include "collector/spool/config.h"

/* False if none of the targets is for this process's rank. */
bool wg_targets_start(const struct wg_collector_config *config);

/* The unfinished target that wants this launch, or NULL. */
const struct wg_planned_launch *wg_targets_match(const struct wg_shape *shape, uint32_t ordinal,
                                                 uint32_t variant);

/* The same for a graph node, the `occurrence`-th of `siblings` with its shape in this launch. */
const struct wg_planned_launch *wg_targets_match_node(const struct wg_shape *shape,
                                                      uint32_t ordinal, uint32_t occurrence,
                                                      uint32_t siblings);

/* Whether an unfinished target has code in `module`, and is worth patching it for good. */
bool wg_targets_need(const struct wg_module *module);

/* False if another thread or process has taken the target. */
bool wg_target_claim(const struct wg_planned_launch *target);

/* Ends a claimed target. A `problem` is a clause on why it came to nothing, and becomes a note. */
void wg_target_finish(const struct wg_planned_launch *target, const char *problem,
                      const char *detail);

/* Leaves an unclaimed target to a later launch, and gives the reason in case none comes. */
void wg_target_excuse(const struct wg_planned_launch *target, const char *obstacle);

/* The same, but only a few times, as the obstacle has cost a wait. */
void wg_target_postpone(const struct wg_planned_launch *target, const char *obstacle);

bool wg_targets_are_finished(void);
