/* The executable and the shared libraries that return addresses lie in. Not thread-safe. */
#pragma once

#include <stddef.h>

#include "collector/spool/host_format.h"

/* Turns addresses in this process into addresses in objects, which it spools when they are new.
 * One that lies in no object stays as it is. */
void wg_objects_locate(struct wg_spool_return *returns, size_t count);
