/* Large rises in measured time that counts and predictions do not explain. The model may be blind
 * to their cause, or the machine may have been busy. */
#pragma once

#include "analyzer/diff/diff.h"

/* Sets `is_slower` in the judged pairs, and fills diff->slowdowns. */
void wg_find_slowdowns(struct wg_diff *diff);
