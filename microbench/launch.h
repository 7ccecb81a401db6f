/* The probe kernels, as the host sees them. */
#pragma once

#include "base/sample.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

/* The one argument of every probe kernel. */
struct wg_probe_arguments {
    struct wg_probe probe;
    const char *in[WG_PROBE_MOST_ACCESSES];
    char *out[WG_PROBE_MOST_ACCESSES];
    uint32_t load_mask, store_mask; /* Window - 1; for random places, the number of runs. */
    uint32_t run_shift;
    uint32_t rare; /* A result that is stored if it ever turns up, so that the work is not dead. */
};

/* The kernel for a probe's kind and shape, for cudaLaunchKernel; NULL if there is none. */
const void *wg_memory_kernel(const struct wg_probe *probe);
const void *wg_compute_kernel(const struct wg_probe *probe);

/* The argument of a kernel that counts how many of its blocks the whole GPU holds at once. */
struct wg_census {
    uint32_t present, most;
};
const void *wg_census_kernel(void);

/* Fills a buffer with noise, since zeros can move faster than real data. */
void wg_launch_fill(void *buffer, uint64_t bytes);

/* Copies in a kernel. With no bytes, that is one block that does nothing. */
void wg_launch_copy(void *to, const void *from, uint64_t bytes, struct CUstream_st *stream);

/* Keeps the GPU waiting, so that launches behind it are all queued when their turn comes. */
void wg_launch_pause(uint32_t nanoseconds);

#ifdef __cplusplus
}
#endif
