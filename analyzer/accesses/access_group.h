/* An access group is the sites that walk one array in the same form and with the same stride. What
 * a stride means depends on who touches the bytes between the lanes, and only the group shows that.
 */
#pragma once

#include "analyzer/accesses/arrays.h"
#include "analyzer/accesses/walk.h"

enum wg_gap_filler {
    WG_FILLED_BY_NOBODY,
    WG_FILLED_BY_FIELDS,  /* The same thread, in other instructions. */
    WG_FILLED_BY_LOOP,    /* The same thread, in later iterations. */
    WG_FILLED_BY_THREADS, /* Other warps: the lanes go down a column. */
};

struct wg_access_group {
    size_t array;
    enum wg_form form;
    int64_t stride_bytes; /* Never negative. */
    const size_t *sites;  /* By origin. */
    size_t site_count;
    struct wg_steps steps; /* Those that most of its sites have. */
    double requests;
    uint64_t lowest_address, highest_address;

    enum wg_gap_filler filler;
    enum wg_axis filling_axis; /* For WG_FILLED_BY_THREADS; WG_AXES if it is no single axis. */
    uint32_t field_count;      /* Distinct places within one stride that a thread touches, */
    uint32_t field_bytes;      /* and their total size. */
    uint32_t narrowest_bytes, widest_bytes; /* Of its accesses. */
    bool has_even_fields;                   /* They divide the stride equally, with gaps between. */
    bool has_sparse_runs;                   /* Its loop skips whole sectors. */
    bool reaches_neighbours;                /* Some field is also used in other threads' records. */
};

struct wg_access_groups {
    struct wg_access_group *items; /* By array. */
    size_t count;
    const struct wg_access_group **of_site; /* NULL for a site outside global memory. */
    size_t *members;                        /* Owns what the groups' `sites` point to. */
};

/* Release the result with wg_access_groups_clear. */
struct wg_access_groups wg_access_groups_find(const struct wg_trace *trace,
                                              const struct wg_arrays *arrays,
                                              const struct wg_walk *walks);
void wg_access_groups_clear(struct wg_access_groups *groups);
