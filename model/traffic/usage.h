/* What each site asks of the memory system. The L1 and L2 simulations fill it in. */
#pragma once

#include "model/parameters.h"
#include "model/predict.h"

/* Counts that add up over requests and sites. */
struct wg_flow {
    union {
        struct {
            double l1_cycles;
            double l2_read_sectors, l2_read_lines;
            double l2_read_pairs; /* L2 returns up to two sectors of a line at a time. */
            double l2_write_sectors, l2_write_lines;
            double l2_write_partial_lines; /* With a sector that is written in part. */
            double local_write_sectors;
            double atomic_lines, atomic_sectors; /* Lanes on one address count one after another. */
            double atomic_missed_sectors;
            double l2_write_shared_lines;  /* Written after being read. */
            double l2_write_crowd;         /* Sum over those of the other blocks that read them. */
            double l2_write_again_lines;   /* Not read, and last written by the same warp. */
            double l2_write_waiting_lines; /* Written again while they are being filled. */
            /* Written piecemeal, and apart in time from the other line of their chunk. */
            double l2_write_late_lines;
            /* A fetch has 64 bytes. A lone fetch or line has no other in its 256-byte chunk. */
            double dram_read_bytes, dram_read_fetches, dram_read_lone_fetches;
            double dram_read_late_lines; /* Whole, but too late to share a page with the other of
                                            its chunk. */
            double dram_write_sectors, dram_write_lone_lines;
            double dram_write_gaps; /* Sectors that a line lacks to be worth its trip. */
            /* Sectors that are put together from the stores of several warps: of one block, or of
             * several. */
            double dram_split_near, dram_split_far;
            /* Lines that several warps fetch and then write. */
            double dram_contested_near, dram_contested_far;
            double first_touch_bytes;
        };
        double all[28];
    };
};

_Static_assert(offsetof(struct wg_flow, first_touch_bytes) + sizeof(double) ==
                   sizeof(struct wg_flow),
               "`all` must cover every count");

enum { WG_DRAM_FETCH_BYTES = 64 };

static inline void wg_flow_add(struct wg_flow *sum, const struct wg_flow *flow, double factor)
{
    for (size_t i = 0; i < sizeof sum->all / sizeof sum->all[0]; i++)
        sum->all[i] += factor * flow->all[i];
}

static inline double wg_flow_dram_bytes(const struct wg_flow *flow)
{
    return flow->dram_read_bytes + flow->dram_write_sectors * WG_SECTOR_BYTES;
}

struct wg_site_usage {
    struct wg_flow flow; /* Over the whole grid. */
    double l2_share;     /* Of its requests, those that wait for L2 or beyond. */
    double dram_share;   /* Of its lines, those that wait for DRAM. */
    double far_share;    /* And those that only their home partition holds. */
    /* The separate spots in memory that one request goes to. Each has a latency of its own, and the
     * slowest counts. */
    double destinations;
    double destination_warps; /* How many warps of a block go to each of them. */
    double critical_factor;   /* How often a block's busiest warp runs it, over the mean. */
    /* Mostly it waits for lines that its own warp waits for already, or that others asked for. */
    bool follows_itself, follows_others;
    bool is_replayed; /* The replay of the warp sample got as far as this site. */
    bool is_spoiled;  /* Mostly it misses L1 because of writes to its lines. */
    bool bypasses_l1, is_float_atomic;
    bool closes_warp;  /* A warp runs it once at most, and after its last loop. */
    bool starts_round; /* A load, and its warp has waited for memory since the one before. */
    bool passes_load;  /* A store that is issued before the load in front of it has returned. */
};

/* What a simulation needs to know beyond the trace. */
struct wg_cache_sim {
    const struct wg_kernel *kernel;
    const struct wg_device *device;
    const struct wg_parameters *parameters;
    uint32_t resident_blocks;
    double warp_requests; /* Requests of a warp, on average. */
    double warp_rounds;   /* How often a warp waits for memory, on average. */
};

/* Simulates the warp sample through one SM's L1. */
void wg_simulate_l1(const struct wg_cache_sim *sim, struct wg_site_usage *sites);

/* Simulates the line sample through L2, after wg_simulate_l1. Returns the kernel's footprint in
 * bytes.
 */
double wg_simulate_l2(const struct wg_cache_sim *sim, struct wg_site_usage *sites);

/* Sets each site's destinations and critical_factor, from the warp sample. */
void wg_survey_blocks(const struct wg_trace *trace, struct wg_site_usage *sites);

/* What comes to the busiest slice of L2, which takes it one pass at a time. */
struct wg_hot_spot {
    double passes, sectors; /* Of atomics; a load that bypasses L1 is a pass too. */
    double stored_pairs;    /* Of sectors. */
    double float_passes;    /* On its busiest line, where each waits for the sum before it. */
    double closing_share;   /* Of the load, that of atomics which end warps that have looped. */
};

/* How much memory the atomics of one wave of blocks are spread over; 0 if there are none. */
double wg_atomic_window_bytes(const struct wg_cache_sim *sim);

struct wg_hot_spot wg_find_hot_spot(const struct wg_trace *trace,
                                    const struct wg_site_usage *sites);
