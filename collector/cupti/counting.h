/* Counts per instruction for one launch, from CUPTI's SASS metrics. The caller has closed the gate.
 */
#pragma once

#include "base/trace.h"
#include "collector/guest/driver.h"

struct wg_counts {
    struct wg_count *items; /* By offset. */
    size_t count;
};

/* Does ahead of time what the first count would have to. */
void wg_counting_prepare(int device);

/* False, with the reason in the spool, if this GPU gives no counts. CUPTI's serial timer is on. */
bool wg_counting_begin(CUcontext context, int device, uint64_t shape);

/* Those of the kernel with this name; empty if there are none. */
struct wg_counts wg_counting_end(CUcontext context, int device, const char *name);

/* Writes and releases them. */
void wg_counts_spool(struct wg_counts *counts, uint64_t shape, uint64_t ordinal);

bool wg_counting_is_possible(int device);

/* Must precede the destruction of a context, and ends counting on its GPU for good. With the
 * configuration kept, kernels of the next context fault, or the program crashes on its way out. */
void wg_counting_release(CUcontext context);
