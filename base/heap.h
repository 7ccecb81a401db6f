#pragma once

#include <malloc.h>

/* For a program that takes and frees the same few megabytes again and again. Giving them back to
 * the kernel costs a fault for every page, and threads wait for each other's faults. */
static inline void wg_heap_keep_freed(void)
{
    enum { STEP_BYTES = 64 << 20 };
    mallopt(M_MMAP_THRESHOLD, STEP_BYTES / 2);
    mallopt(M_TOP_PAD, STEP_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * STEP_BYTES);
}
