/* Compiles PTX with NVIDIA's assembler, ptxas, through memory alone. Threads may call it at once.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { WG_ASSEMBLER_OPTIONS = 6 };

struct wg_assembler {
    const char *path;
    char options[WG_ASSEMBLER_OPTIONS][48];
    size_t option_count;
};

struct wg_cubin_image {
    void *bytes;
    size_t size;
};

/* Compiles for `architecture` (90), or for the PTX's `target` if that is specific ("sm_90a"). It
 * takes over the options that change code from the original cubin, where that records them. */
struct wg_assembler wg_assembler_for(const char *path, uint32_t architecture, const char *target,
                                     const void *cubin, size_t cubin_size);

/* Gives up after `seconds`. On success the caller frees cubin->bytes. */
struct wg_error *wg_assemble(const struct wg_assembler *assembler, const char *ptx, double seconds,
                             struct wg_cubin_image *cubin);
