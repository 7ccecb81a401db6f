/* The GPU's work on copies and memsets, from CUPTI's activity records. */
#pragma once

#include "collector/cupti/api.h"

void wg_transfers_start(void); /* Until then, none is recorded. */

/* Ignores records of other kinds. */
void wg_transfers_record(const CUpti_Activity *activity);
