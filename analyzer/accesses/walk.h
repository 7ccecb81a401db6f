/* How one global site walks through memory, judged from the warp sample. */
#pragma once

#include "analyzer/accesses/steps.h"

/* What the addresses of one request look like. Those from WG_FORM_STRIDED on leave gaps between
 * lanes. */
enum wg_form {
    WG_FORM_UNSAMPLED,
    WG_FORM_FEW, /* So few places that no layout could do better: a broadcast, a halo cell. */
    WG_FORM_RUN, /* Consecutive elements, in any order, maybe with idle lanes. */
    WG_FORM_SHORT_ROWS, /* One short run for each row of the block. */
    WG_FORM_STRIDED,    /* Single elements at a constant distance. */
    WG_FORM_CLUSTERS,   /* Short runs at a constant distance. */
    WG_FORM_SCATTERED,
};

struct wg_walk {
    enum wg_form form;
    struct wg_steps steps;
    int64_t stride_bytes; /* Between lanes, or between clusters; 0 unless it is constant. */
    double segment_bytes; /* The mean length of a contiguous segment of a request. */
    double stray_lanes;   /* Per request: lanes that do not follow on from the one before. */
    bool is_regular;      /* Its segments lie at a constant distance, as the rows of an array do. */
    /* Block after block has the same lanes at the same distances, so the data has no say. */
    bool is_repeated;
    /* For runs: how far past a sector boundary they start, and how many do not start on one. */
    struct wg_winner phase;
    double misaligned_share;
    /* Where the first thread of the typical warp goes first. Sites are compared by it. */
    uint64_t origin;
};

/* One entry per site, which the caller frees. Those outside global memory are left unsampled. */
struct wg_walk *wg_walks_measure(const struct wg_geometry *geometry, const struct wg_trace *trace,
                                 const struct wg_request_index *by_site);

/* Where the run that holds `lane` would begin if every lane of its row were active. */
uint64_t wg_run_start(const struct wg_geometry *geometry, int64_t step_bytes, uint32_t warp,
                      uint32_t lane, uint64_t address);
