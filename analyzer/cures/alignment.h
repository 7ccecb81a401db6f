/* Why the runs of an access group start off a sector boundary, and how they would lie if they did
 * not. */
#pragma once

#include "analyzer/cures/variant.h"
#include "analyzer/kernel_analysis.h"

enum wg_misalignment_cause {
    WG_MISALIGNED_BY_NEIGHBOURS, /* Stencil points beside an aligned one, or a sliding window. */
    WG_MISALIGNED_BY_OFFSET,     /* Every run is off by the same amount: a shifted pointer, a ghost
                                    cell. */
    WG_MISALIGNED_BY_PITCH,      /* Rows or planes are not a whole number of sectors apart. */
    WG_MISALIGNED_BY_TILE,       /* Nor are the blocks within a row. */
    WG_MISALIGNED_BY_SHIFTS,     /* Each site has a shift of its own, as in streaming. */
    WG_MISALIGNED_BY_DATA,       /* The starts vary in no way that the launch explains. */
};

struct wg_misalignment {
    enum wg_misalignment_cause cause;
    int64_t bytes;          /* The offset past a sector boundary, the pitch or the tile. */
    int64_t boundary_bytes; /* For an offset or a pitch: what to align to. */
    int64_t padding_bytes;  /* For an offset. */
};

static inline bool wg_is_misaligned(const struct wg_walk *walk)
{
    return walk->form == WG_FORM_RUN && walk->misaligned_share >= 0.15;
}

struct wg_misalignment wg_misalignment_of(const struct wg_kernel_analysis *analysis,
                                          const struct wg_access_group *group);

/* Moves each run to the nearest sector boundary. Stencil neighbours move with their anchor. */
void wg_align(const struct wg_kernel_analysis *analysis, const struct wg_access_group *group,
              struct wg_variant *variant);

/* Moves up to `count` aligned loads by one element, as pulling data instead of pushing it does. */
void wg_shift_loads(const struct wg_kernel_analysis *analysis, size_t count,
                    struct wg_variant *variant);
