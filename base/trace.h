/* What is observed of one launch. The collectors produce it, db/ stores it, cures rewrite it, and
 * the model reads it. It holds no measured time and no name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WG_LANES = 32,
    WG_SCHEDULERS = 4, /* Of one SM. */
    WG_SECTOR_BYTES = 32,
    WG_LINE_BYTES = 128,
    WG_CHUNK_BYTES = 256, /* The unit of the line sample: DRAM serves these best as a whole. */
    WG_INSTRUCTION_BYTES = 16,
};

struct wg_geometry {
    uint32_t grid[3], block[3], cluster[3];
    uint32_t registers;      /* Per thread. */
    uint32_t shared_bytes;   /* Per block, static and dynamic. */
    uint32_t local_bytes;    /* Per thread. */
    uint32_t carveout_bytes; /* Shared memory configured per SM, which L1 loses; 0 if unknown. */
    bool is_carveout_fixed;  /* The program chose it, so blocks have to fit in it. Not stored. */
};

/* CUPTI's whole-grid counts for one instruction of the kernel's own function. */
struct wg_count {
    uint32_t offset;                       /* Bytes from the start of the function. */
    uint64_t warps;                        /* Executions, whatever the predicate. */
    uint64_t threads;                      /* Lanes whose predicate held. */
    uint64_t sectors, ideal_sectors, tags; /* Global memory. */
    uint64_t wavefronts, ideal_wavefronts; /* Shared memory. */
    uint64_t local_sectors;
};

enum wg_space { WG_SPACE_GLOBAL, WG_SPACE_SHARED, WG_SPACE_LOCAL, WG_SPACE_NONE };

enum wg_access {
    WG_ACCESS_LOAD,
    WG_ACCESS_STORE,
    WG_ACCESS_ATOMIC,
    WG_ACCESS_ASYNC,   /* cp.async: a global load that lands in shared memory. */
    WG_ACCESS_BARRIER, /* In WG_SPACE_NONE; its requests have no addresses. */
};

/* One memory instruction in one space, with exact totals over the whole grid. */
struct wg_site {
    /* Bytes from the start of the kernel's function. A site in a separately compiled callee lies
     * outside the function's size, or is negative. */
    int64_t offset;
    enum wg_space space;
    enum wg_access access;
    uint32_t width_bytes;     /* Per lane. */
    uint64_t requests, lanes; /* Warp-level executions with an active lane, and those lanes. */
    /* For global memory only: distinct sectors per request; the fewest that could hold the
     * request's distinct bytes; and distinct lines, which is the population of the line sample. */
    uint64_t sectors, ideal_sectors, lines;
    uint64_t lowest_address, highest_address;
};

#define WG_AFFINE UINT32_MAX

/* One warp-level execution of a site. Shared and local addresses are offsets in their windows. */
struct wg_request {
    uint64_t base; /* With WG_AFFINE, lane i is at base + i * stride, modulo 2^64. */
    int64_t stride;
    uint32_t
        list; /* WG_AFFINE, or the row of wg_trace.lists that has each lane's offset from base. */
    uint32_t mask;  /* Active lanes; never 0. */
    uint32_t site;  /* Index in wg_trace.sites. */
    uint32_t order; /* How many requests this warp made before it. */
};

struct wg_lane_offsets {
    int64_t lane[WG_LANES]; /* 0 for inactive lanes. */
};

/* A warp of the warp sample. Its requests have rising `order`, from 0 and without gaps up to a cap;
 * past the cap only a few examples of each site are kept. */
struct wg_warp {
    uint64_t block; /* Linear: x + grid.x * (y + grid.y * z). */
    uint32_t warp;  /* Within the block. */
    /* Blocks of one run stand for those that one SM would hold together and in turn: one block out
     * of each sm_count consecutive ones. WG_NEIGHBOUR_RUN marks the blocks next in x, y and z to a
     * sampled one, which show how addresses depend on the block index. */
    uint32_t run;
    uint32_t first_request, request_count; /* In wg_trace.requests. */
    uint32_t total_requests;               /* Made by the warp, whether kept or not. */
};

#define WG_NEIGHBOUR_RUN UINT32_MAX

/* One global request's use of one line of the line sample. */
struct wg_line_access {
    uint64_t line; /* Address / WG_LINE_BYTES. */
    uint64_t block;
    uint32_t order;  /* As in wg_request. */
    uint32_t words;  /* Bit i: bytes 4i to 4i + 3 of the line are touched, wholly or in part. */
    uint16_t site;   /* Index in wg_trace.sites. */
    uint16_t thread; /* Linear index, in its block, of the first lane that touches the line. */
};

struct wg_trace {
    struct wg_site *sites; /* By offset. */
    size_t site_count;

    /* The warp sample: every warp of a few blocks, ordered by run, block and warp. It shows
     * patterns, and what happens inside one SM. */
    struct wg_warp *warps;
    size_t warp_count;
    struct wg_request *requests;
    size_t request_count;
    struct wg_lane_offsets *lists; /* Requests may share a row. */
    size_t list_count;

    /* The line sample: every access, by the whole grid, of one chunk in 2^sample_level, chosen by a
     * hash of its address. It shows reuse at any distance, and so what L2 keeps. In no particular
     * order. */
    struct wg_line_access *line_accesses;
    size_t line_access_count;
    uint32_t sample_level;
    /* If only part of the grid was traced, the blocks that are left out for each one that is in the
     * line sample. The totals of the sites have been scaled up already. */
    double unsampled_blocks;

    uint32_t longest_warp_requests; /* Over the whole grid. */
};

static inline bool wg_site_writes(const struct wg_site *site)
{
    return site->access == WG_ACCESS_STORE || site->access == WG_ACCESS_ATOMIC;
}

/* A spill is known from counts alone, and takes no place in the order of requests. */
static inline bool wg_site_is_spill(const struct wg_site *site)
{
    return site->space == WG_SPACE_LOCAL && site->highest_address == 0;
}

static inline uint64_t wg_request_address(const struct wg_trace *trace,
                                          const struct wg_request *request, unsigned lane)
{
    if (request->list == WG_AFFINE)
        return request->base + lane * (uint64_t)request->stride;
    return request->base + (uint64_t)trace->lists[request->list].lane[lane];
}

static inline uint64_t wg_geometry_blocks(const struct wg_geometry *geometry)
{
    return (uint64_t)geometry->grid[0] * geometry->grid[1] * geometry->grid[2];
}

static inline uint32_t wg_geometry_threads(const struct wg_geometry *geometry)
{
    return geometry->block[0] * geometry->block[1] * geometry->block[2];
}

static inline uint32_t wg_geometry_warps(const struct wg_geometry *geometry)
{
    return (wg_geometry_threads(geometry) + WG_LANES - 1) / WG_LANES;
}

/* The bytes of all the lines that the launch touches from `begin` to `end`, by the line sample. */
double wg_trace_footprint_bytes(const struct wg_trace *trace, uint64_t begin, uint64_t end);

/* A deep copy, for rewriting. Release it with wg_trace_clear. */
struct wg_trace wg_trace_copy(const struct wg_trace *trace);
void wg_trace_clear(struct wg_trace *trace);
