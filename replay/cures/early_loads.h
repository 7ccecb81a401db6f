/* Which loads of an innermost loop can be made several steps early, and what they depend on. */
#pragma once

#include "replay/cures/accesses.h"

/* How early a statement can run. Each level includes those above it. */
enum wg_earliness {
    WG_LATE,       /* Only in its turn. */
    WG_WITH_LOADS, /* Once it is certain that its step will run. */
    WG_ANY_TIME,   /* It is pure, and depends on no load of the loop. */
};

struct wg_early_loop {
    uint32_t loop;
    uint32_t *blocks; /* By rank, so the header is first. */
    uint32_t block_count;
    uint32_t exit;       /* The one block that may leave the loop. */
    bool exits_last;     /* Nothing is done between that exit and the next pass. */
    uint32_t unrolled;   /* How many of the source's steps one pass holds already. */
    uint32_t passes;     /* How many passes make one batch. */
    uint8_t *earliness;  /* By statement. */
    bool *leads_to_load; /* By statement: an early load, or what one needs. */
    bool *leads_to_exit; /* By statement: what the exit's condition needs. */
    uint32_t load_count; /* The early loads of one pass. */
    uint32_t first_load; /* A statement. */
    bool is_remainder;   /* It is marked as not to be unrolled. */
};

/* False if no load of the loop can be made `steps` steps early, or that would change nothing.
 * `values` must be those of the launch; the result lives in their arena. */
bool wg_early_loop_find(const struct wg_target *target, const struct wg_ptx_values *values,
                        const struct wg_global_access **accesses, uint32_t loop, uint32_t steps,
                        struct wg_early_loop *early);

/* Visits the statements of the loop but for its labels, in the order of its blocks. */
#define WG_EACH_IN_LOOP(at, graph, early)                                                          \
    for (uint32_t wg_rank = 0, at; wg_rank < (early)->block_count; wg_rank++)                      \
        for ((at) = (graph)->blocks[(early)->blocks[wg_rank]].begin + 1;                           \
             (at) < (graph)->blocks[(early)->blocks[wg_rank]].end; (at)++)
