/* All the data flow of one function, and what the functions that it calls may do. */
#pragma once

#include "isa/ptx/provenance.h"

struct wg_ptx_flow {
    const struct wg_ptx_code *code;
    struct wg_ptx_graph graph;
    struct wg_ptx_ssa ssa;
    struct wg_ptx_values values; /* For any launch. */
    struct wg_ptx_provenance provenance;
    bool *is_pointer; /* For each 8 bytes of the parameter block. */
    struct wg_arena *arena;
};

/* `is_pointer` flags the words of the parameter block that are known to be pointers; with NULL,
 * all are. On success the caller owns *flow, and `code` must outlive it. */
struct wg_error *wg_ptx_flow_create(const struct wg_ptx_code *code, const bool *is_pointer,
                                    struct wg_ptx_flow **flow);
void wg_ptx_flow_destroy(struct wg_ptx_flow *flow); /* Accepts NULL. */

/* What a function and all that it may call do, taken together. */
struct wg_ptx_summary {
    uint32_t effects;
    bool uses_shared, uses_local;
    bool has_atomics;
    /* These are about the callees alone. */
    bool reads_indices;                /* One reads threadIdx or the like. */
    bool reads_others;                 /* One loads from who knows where. */
    bool writes_passed, writes_others; /* One stores through an argument, or to who knows where. */
};

struct wg_error *wg_ptx_summarize(const struct wg_ptx_code *code, struct wg_ptx_summary *summary);
