/* Which of the first report's actions the second profile shows to have been taken. */
#pragma once

#include "analyzer/diff/diff.h"

/* Sets diff->actions. Its pairs must have been judged. */
void wg_diff_follow_actions(struct wg_diff *diff);
