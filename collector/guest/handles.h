/* What a kernel's handle stands for. Drivers tell its name from CUDA 12.3 on, and its library from
 * 12.5 on. With older ones, both are noted when the program asks for the handle. Thread-safe. */
#pragma once

#include "collector/guest/driver.h"

bool wg_handles_need_watching(void);

/* For a handle that no watched call gave. `library` may be NULL. */
void wg_handles_note(const void *handle, const char *name, CUlibrary library);

/* Call on leaving a successful call of the kind WG_API_KERNEL_LOOKUP. */
void wg_handles_saw_lookup(uint32_t id, const void *parameters);

/* Says that `function` is `kernel` in some context. A graph's nodes are read back with such
 * functions, which the program never asked for. */
void wg_handles_link(CUfunction function, CUkernel kernel);

const char *wg_handles_name(CUfunction function); /* Or NULL. */
CUlibrary wg_handles_library(CUkernel kernel);    /* Or NULL. */
