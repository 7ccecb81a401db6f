/* The program's live allocations. Thread-safe. */
#pragma once

#include "collector/guest/registry.h"
#include "collector/spool/sampling.h"

enum { WG_HOST = -1 }; /* In place of a device. */

void wg_regions_add(uint64_t address, uint64_t size, int device);
void wg_regions_remove(uint64_t address);

/* The GPU whose allocation holds this address, or else WG_HOST. */
int wg_regions_device_at(uint64_t address);

/* Whether it lies in memory that the host has pinned. */
bool wg_regions_is_on_host(uint64_t address);

/* Writes the allocations, and the variables of `module`. Of very many, only those near the sites.
 */
void wg_regions_spool(const struct wg_module *module, const struct wg_raw_site *sites,
                      size_t site_count);
