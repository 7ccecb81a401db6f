/* The rewrites of addresses that several cures share. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

/* Turns a strided group's array of records into one aligned array per field. For a matrix that is
 * its transposition. */
void wg_layout_split(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                     struct wg_variant *variant);

/* The same for lanes that turn to run along the rows, where the data stays and so keeps the
 * alignment of its first element and of its pitch. */
void wg_layout_turn(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
                    struct wg_variant *variant);

/* How far apart the lanes are after that, if the rows hold records; or else 0. */
uint64_t wg_turned_stride(const struct wg_access_group *group);

/* Makes each request one aligned run, whatever it was. */
void wg_layout_pack(const struct wg_access_group *group, struct wg_variant *variant);
