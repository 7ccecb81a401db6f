/* The machine code of the probe kernels, as it ran. A calibration keeps it, so that the model sees
 * probes as it sees any kernel. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/sample.h"

struct wg_probe_code {
    uint32_t architecture;
    /* For each kernel its mangled name, a NUL, four bytes of length and its code. */
    unsigned char *bytes;
    size_t size;
};

enum { WG_PROBE_NAME_BYTES = 64 };

/* The mangled name of the kernel that runs a probe. */
void wg_probe_kernel_name(const struct wg_probe *probe, char name[WG_PROBE_NAME_BYTES]);

void wg_probe_code_add(struct wg_probe_code *code, const struct wg_probe *probe,
                       const void *instructions, uint32_t bytes);

/* NULL if the probe's kernel is not there. The code may be any bytes. */
const unsigned char *wg_probe_code_find(const struct wg_probe_code *code,
                                        const struct wg_probe *probe, size_t *bytes);
