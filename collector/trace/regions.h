/* The allocations and variables that go with a trace. */
#pragma once

#include "collector/guest/registry.h"
#include "collector/spool/sampling.h"

/* Writes the allocations, and the variables of `module`. Of very many, only those near the sites.
 */
void wg_regions_spool(const struct wg_module *module, const struct wg_raw_site *sites,
                      size_t site_count);
