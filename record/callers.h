/* Finds the user's own call in a stack: the innermost frame outside the profiler, NVIDIA's
 * libraries, their headers, the compiler's launch stubs and installed Python packages. */
#pragma once

#include <stdbool.h>

#include "collector/spool/host.h"

/* Its texts last as long as the map of codes. Any may be NULL. */
struct wg_caller {
    const char *api; /* The function of NVIDIA's that was called, unless that is the driver's. */
    const char *function, *file;
    uint32_t line;
    int64_t built_s; /* When the file's code was linked. */
};

/* `kernel` is the mangled name of the kernel that the call launches, or NULL. `codes` keeps the
 * files that have been opened, until wg_callers_clear. */
struct wg_caller wg_caller_find(struct wg_map **codes, const struct wg_host_records *host,
                                uint32_t stack, const char *kernel);
void wg_callers_clear(struct wg_map **codes);
