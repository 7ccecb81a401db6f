/* What one step of a loop hands to the next in registers. */
#pragma once

#include "analyzer/dataflow/loops.h"

/* `keeps_total` has an entry for each instruction of the loop, true for a store that keeps
 * returning to one address. Counters and pointers that advance evenly tie no steps together. */
enum wg_dependence wg_carried_dependence(const struct wg_kernel *kernel, struct wg_loop loop,
                                         const bool *keeps_total);
