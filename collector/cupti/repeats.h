/* Tells which launches repeat an earlier one, as those of a graph must. Thread-safe. */
#pragma once

#include "collector/guest/calls.h"

/* Whether an earlier call had this kernel, geometry and arguments. After some 100,000 different
 * calls, new ones are no longer remembered. */
bool wg_repeats_note(const struct wg_call *call);
