/* Writing the manifest of a snapshot. */
#pragma once

#include "collector/snapshot/snapshot.h"

/* Completes the steps from their nodes. Returns a file that the caller closes, or -1. */
int wg_manifest_write(const struct wg_snapshot *snapshot);
