/* Kernels that are written in Python, for Triton or Numba. */
#pragma once

#include "analyzer/location.h"

enum wg_language { WG_CUDA, WG_TRITON, WG_NUMBA };

/* `mangled` is the kernel's name in its cubin, and `definition` its first line. */
enum wg_language wg_language_of(const char *mangled, const struct wg_frame *definition);

/* Numba passes each array as several arguments. Gives the Python parameter that one belongs to. */
size_t wg_numba_parameter(const struct wg_arguments *arguments, size_t argument);

/* The name of a parameter of the function whose `def` is at or just after `line`, not counting
 * those that are tl.constexpr; or NULL. The caller frees it. */
char *wg_python_parameter_name(const char *source, uint32_t line, size_t index);
