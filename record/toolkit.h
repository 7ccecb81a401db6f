/* Finding the driver, the collectors and NVIDIA's libraries on the machine that runs. Every error
 * names its cure, and every path is the caller's to free. */
#pragma once

#include "base/error.h"

/* The newest CUDA that the driver supports, as 13000 for 13.0. Does not start CUDA. */
struct wg_error *wg_driver_version(int *version);

enum wg_installed_part { WG_PART_CUPTI, WG_PART_TRACE, WG_PART_NVTX, WG_PART_REPLAY, WG_PARTS };

/* A collector or the replay program, beside this warpgauge. */
struct wg_error *wg_find_installed(enum wg_installed_part part, char **path);

enum wg_vendor_library { WG_LIBRARY_CUPTI, WG_LIBRARY_SANITIZER };

/* From the first toolkit that is not newer than the driver. One that does not say its version comes
 * last. */
struct wg_error *wg_find_vendor_library(enum wg_vendor_library library, int driver_version,
                                        char **path);

/* The root of the first toolkit that suits this build and the driver, or NULL. */
char *wg_find_toolkit(int driver_version, int *version);

/* That toolkit's assembler, or NULL. */
char *wg_find_ptxas_for(int driver_version);
char *wg_find_ptxas(void); /* For this machine's driver. */
