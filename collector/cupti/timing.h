/* Kernel times, from CUPTI's activity records. CUPTI has two timers. The serial one is the more
 * exact, but it keeps kernels from overlapping and gets graph nodes wrong. */
#pragma once

#include "collector/guest/calls.h"

bool wg_timing_start(void);

/* Chooses the timer before a launch. True if it is the concurrent one. */
bool wg_timing_prepare(const struct wg_call *call);

/* Before a graph is launched, and before it is instantiated: CUPTI prepares it for the timer then.
 */
void wg_timing_prepare_graph(void);

/* The concurrent timer zeroes all counts, so a counted launch borrows the serial one. */
void wg_timing_borrow_serial(bool borrow);

/* Between these two, in one thread, the timer stays as it is. For calls such as a memset, in which
 * the driver launches kernels of its own. */
void wg_timing_hold(void);
void wg_timing_release(void);

void wg_timing_saw_new_stream(void);
void wg_timing_saw_managed_memory(void);
void wg_timing_saw_synchronize(bool whole_context);
void wg_timing_saw_blocking_copy(void);

/* Whether the program has waited for the GPU since this was last asked. */
bool wg_timing_has_waited(void);

/* Moves finished records to the spool file; with `is_final`, unfinished ones too. */
void wg_timing_flush(bool is_final);
