/* Finding the driver, the collectors and NVIDIA's libraries on the machine that runs. Every error
 * names its cure, and every path is the caller's to free. */
#pragma once

#include "base/error.h"

/* The newest CUDA that the driver supports, as 13000 for 13.0. Does not start CUDA. */
struct wg_error *wg_driver_version(int *version);

/* `part` is "cupti", "trace" or "nvtx". */
struct wg_error *wg_find_collector(const char *part, char **path);

enum wg_vendor_library { WG_LIBRARY_CUPTI, WG_LIBRARY_SANITIZER };

/* From the first toolkit that is not newer than the driver. */
struct wg_error *wg_find_vendor_library(enum wg_vendor_library library, int driver_version,
                                        char **path);

/* The root of the first toolkit that suits this build and the driver, or NULL. */
char *wg_find_toolkit(int driver_version, int *version);
