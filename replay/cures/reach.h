/* Measures which addresses a launch reaches through each pointer, with a copy of the kernel that
 * keeps the least and the greatest. That tells apart the arrays within one allocation. */
#pragma once

#include "replay/cures/target.h"

#define WG_REACH_VARIABLE "warpgauge_reach"

/* The module to run once, or NULL if nothing depends on the answer. Free it. */
char *wg_reach_module(const struct wg_target *target);

/* Takes the contents of WG_REACH_VARIABLE after that run. */
size_t wg_reach_bytes(const struct wg_target *target);
void wg_reach_learn(struct wg_target *target, const uint64_t *contents);
