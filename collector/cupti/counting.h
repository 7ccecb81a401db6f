/* Counts per instruction for one launch, from CUPTI's SASS metrics. The caller has closed the gate.
 */
#pragma once

#include "collector/guest/calls.h"

/* False, with the reason in the spool, if this GPU gives no counts. */
bool wg_counting_begin(CUcontext context, const struct wg_call *call);
void wg_counting_end(CUcontext context, const struct wg_call *call, uint32_t ordinal);

bool wg_counting_is_possible(int device);

/* Must precede the destruction of a context, and ends counting on its GPU for good. With the
 * configuration kept, kernels of the next context fault, or the program crashes on its way out. */
void wg_counting_release(CUcontext context);
