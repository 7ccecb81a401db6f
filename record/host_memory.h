/* How much of the host's memory can still be had. */
#pragma once

#include <stdint.h>

/* The least of what Linux says is available, and of what this process's control groups have left,
 * as a job under Slurm has its limit there. `root` is "", or for tests a copy of /proc and /sys. */
uint64_t wg_host_memory_available(const char *root);
