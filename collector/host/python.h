/* The line of a Python program that the calling thread is in.
 *
 * CuPy and PyTorch call CUDA without the GIL, and taking it could deadlock. But the function behind
 * faulthandler is made for that: it needs no GIL, allocates nothing, runs no Python code and
 * changes no object. CPython exports it up to 3.12. */
#pragma once

#include "collector/spool/host_format.h"

void wg_python_start(void);

/* Gives the site the innermost line outside installed packages, if that can be had. */
void wg_python_locate(struct wg_spool_site *site);
