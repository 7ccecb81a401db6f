/* Following the program's allocations, copies and memsets, for snapshots. */
#pragma once

#include "collector/cupti/api.h"
#include "collector/guest/calls.h"

/* Call on entering and on leaving every watched driver call. */
void wg_memory_enter(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api);
void wg_memory_leave(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api);
