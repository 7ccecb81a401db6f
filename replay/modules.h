/* The modules of snapshots. They stay loaded, since a library's take long to load. */
#pragma once

#include "collector/guest/driver.h"
#include "collector/snapshot/manifest.h"

/* Gives a handle for each module of the manifest. They last until wg_modules_trim. */
CUresult wg_modules_load(const struct wg_manifest *manifest, CUmodule *handles);

/* Unloads them all, if they have come to take much memory. */
void wg_modules_trim(void);
