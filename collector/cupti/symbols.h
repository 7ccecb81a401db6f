/* What the host has copied into module variables. A __constant__ can make a launch do other work
 * just as an argument can. Thread-safe. */
#pragma once

#include "collector/guest/calls.h"

/* Call after a copy from the host has been accepted. */
void wg_symbols_saw_upload(const struct wg_transfer *copy);

/* Equal whenever the variables were last given the same values. */
uint32_t wg_symbols_hash(void);
