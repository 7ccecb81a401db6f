/* A private copy of a kernel, for cures to rewrite before it is predicted again. */
#pragma once

#include "analyzer/accesses/lanes.h"
#include "model/predict.h"

/* It points into itself, so it must not be copied. */
struct wg_variant {
    struct wg_kernel kernel;
    struct wg_trace trace;
    struct wg_count *counts;
    struct wg_recent_span *history;
    bool *staged_sites;       /* As in wg_change. */
    bool *moved_sites;        /* Their addresses have been rewritten. */
    bool is_retiled;          /* The requests no longer match those of the original one by one. */
    bool has_dropped_threads; /* The grid has lost its idle lanes already. */
    size_t list_capacity;
};

/* The variant borrows the kernel's code. Release it with wg_variant_clear. */
void wg_variant_init(const struct wg_kernel *kernel, struct wg_variant *variant);
void wg_variant_clear(struct wg_variant *variant);

/* Changes the addresses of one request, made by warp `warp` of its block. */
typedef void wg_move(const void *context, size_t site, uint32_t warp,
                     struct wg_lane_addresses *lanes);

/* Moves every request of the given sites, and brings their sector totals up to date. A site that an
 * earlier cure has moved stays where it is. */
void wg_variant_move(struct wg_variant *variant, const size_t *sites, size_t site_count,
                     wg_move *move, const void *context);

/* Stores the lanes in a request of the variant, as base and stride if they allow it. */
void wg_variant_encode(struct wg_variant *variant, const struct wg_lane_addresses *lanes,
                       struct wg_request *request);

/* Sets the sector totals of the marked sites from their requests in the warp sample. */
void wg_variant_recount(struct wg_variant *variant, const bool *sites);

/* Passes the sites' data through a tile of shared memory, which takes so many bytes of each block.
 */
void wg_variant_stage(struct wg_variant *variant, const size_t *sites, size_t site_count,
                      uint32_t tile_bytes);

/* Deals the same work to `factor` times as many blocks. The grid loses its shape. */
void wg_variant_scale_grid(struct wg_variant *variant, double factor);

/* The same lanes do their work in `factor` times as many warp instructions. */
void wg_variant_scale_instructions(struct wg_variant *variant, double factor);

/* Leaves a site one of its requests in `factor`. */
void wg_variant_thin_site(struct wg_variant *variant, size_t index, double factor);

/* Orders the line sample by line, and within a line by warp and request. */
void wg_variant_sort_line_accesses(struct wg_variant *variant);
