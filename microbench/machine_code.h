/* Finds the machine code of the probe kernels in this very program. */
#pragma once

#include "base/error.h"
#include "base/probe_code.h"

/* Takes the code that a GPU of this architecture runs. It stays empty where the program has none,
 * and the driver compiles the probes from PTX. The caller frees `code->bytes`. */
struct wg_error *wg_find_machine_code(uint32_t architecture, const struct wg_sample *samples,
                                      size_t sample_count, struct wg_probe_code *code);
