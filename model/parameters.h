/* The model's constants. Every one is fitted to microbenchmark samples; the values here are only
 * where the fit starts, near those of an H100. Cycles are SM cycles. Costs of shared resources (L2,
 * DRAM, dispatch) are cycles of one SM's share of them, so a grid's cost is count * cycles / SMs.
 * docs/model.md has the equations. */
#pragma once

#include <stddef.h>

#include "base/device.h"

/* These shape a kernel's demand, so fitting them replays the probes. */
#define WG_DEMAND_PARAMETERS(X)                                                                    \
    X(l1_capacity_share, 0.84)        /* Of the memory that the carve-out leaves. */               \
    X(l1_tag_cycles, 0.32)            /* Per line of a request. */                                 \
    X(l1_queue_sectors, 32)           /* That stores may span and still become one. */             \
    X(l1_intrusion_share, 0.9)        /* Of stores, those that follow one of another warp. */      \
    X(l1_paced_intrusion_share, 0.11) /* Where loads pace them: per further word. */               \
    X(l1_fair_cycles, 750)            /* With more work in a round, young warps starve. */         \
    X(l2_capacity_share, 0.74)        /* The reuse distance at which half the lines are gone. */   \
    X(l2_edge_sharpness, 11)                                                                       \
    X(l2_shared_growth, 1.3) /* Of the room that a line takes once several SMs use it. */          \
    X(l2_own_growth, 1.4)    /* Of the capacity, for a warp that returns to its own line. */       \
    X(l2_own_sharpness, 3.3)                                                                       \
    X(l2_round_growth, 2)     /* Likewise, for one that waits only once. */                        \
    X(dram_page_closings, 16) /* In the time of one trip to memory. */                             \
    X(shared_latency, 24)                                                                          \
    X(special_latency, 17)

#define WG_TIMING_PARAMETERS(X)                                                                    \
    X(launch_cycles, 3800)                                                                         \
    X(lone_launch_cycles, 5900) /* The least time that a launch by itself shows. */                \
    X(dispatch_cycles, 160)                                                                        \
    X(turnover_cycles, 280)                                                                        \
    X(turnover_warp_cycles, 1.8)                                                                   \
    X(issue_cycles, 1.1) /* These four: per instruction, on one of four schedulers. */             \
    X(integer_cycles, 2.1)                                                                         \
    X(fp64_cycles, 2)                                                                              \
    X(special_cycles, 8.1)                                                                         \
    X(constant_cycles, 8)                                                                          \
    X(operand_cycles, 0.5) /* Per register read. */                                                \
    X(result_cycles, 0.85) /* Of issue that each further register of a wide load takes. */         \
    X(l1_cycles, 1)                                                                                \
    X(shared_cycles, 1)                                                                            \
    X(barrier_cycles, 4.2)                                                                         \
    X(barrier_warp_cycles, 2)                                                                      \
    X(port_read_cycles, 0.27) /* Per sector, on an SM's own link to L2. */                         \
    X(port_write_cycles, 1)                                                                        \
    X(l2_read_cycles, 1.9)  /* Per pair of sectors in a line. */                                   \
    X(l2_merge_share, 0.01) /* Per other block that reads the line at the same time. */            \
    X(l2_write_sector_cycles, 2.1)                                                                 \
    X(l2_write_lone_cycles, 0.62)                                                                  \
    X(l2_write_partial_cycles, 1.6)                                                                \
    X(l2_write_shared_cycles, 1.5)                                                                 \
    X(l2_write_again_cycles, 0.85)                                                                 \
    X(l2_write_waiting_cycles, 18)                                                                 \
    X(l2_write_split_cycles, 3)                                                                    \
    X(l2_far_cycles, 1)                                                                            \
    X(l2_request_cycles, 0.66) /* A read's request travels the way of the writes. */               \
    X(l2_tag_read_cycles, 1.8) /* These eleven: of the tags. */                                    \
    X(l2_tag_write_cycles, 3.1)                                                                    \
    X(l2_tag_partial_cycles, 0.91)                                                                 \
    X(l2_tag_shared_cycles, 0.44) /* The line was read too, so has a copy in each partition. */    \
    X(l2_tag_crowd_cycles, 0.18)                                                                   \
    X(l2_tag_split_near_cycles, 0.8)                                                               \
    X(l2_tag_split_far_cycles, 1)                                                                  \
    X(l2_tag_contested_cycles, 4.5)                                                                \
    X(l2_tag_late_cycles, 11)                                                                      \
    X(l2_tag_fill_cycles, 1.6)   /* Per fetch that arrives from DRAM. */                           \
    X(l2_tag_evict_cycles, 0.41) /* Per sector that leaves for it. */                              \
    X(l2_sharpness, 15)                                                                            \
    X(local_write_share, 1.2)                                                                      \
    X(atomic_line_cycles, 0.4)                                                                     \
    X(atomic_sector_cycles, 2.6)                                                                   \
    X(atomic_wide_cycles, 1.2)                                                                     \
    X(atomic_miss_cycles, 4.7)                                                                     \
    X(atomic_uneven_bytes, 15000) /* A window this small takes twice as long. */                   \
    X(hot_pass_cycles, 0.56)      /* These three: on one slice, not shared among SMs. */           \
    X(hot_float_cycles, 3.5)                                                                       \
    X(hot_sector_cycles, 1.1)                                                                      \
    X(dram_read_cycles, 5.2) /* Per 64-byte fetch. The next nine start in proportion. */           \
    X(dram_fill_cycles, 3.5) /* In its place, for a sector that a partial write needs. */          \
    X(dram_read_half_line_cycles, 0.6)                                                             \
    X(dram_read_lone_cycles, 2.3)                                                                  \
    X(dram_read_late_cycles, 0.8)                                                                  \
    X(dram_write_cycles, 2.55) /* Per sector. */                                                   \
    X(dram_write_gap_cycles, 2.3)                                                                  \
    X(dram_write_lone_cycles, 3.6)                                                                 \
    X(dram_contested_cycles, 10)                                                                   \
    X(dram_split_sector_cycles, 33)                                                                \
    X(dram_split_depth, 460)                                                                       \
    X(dram_split_exponent, 0.53)                                                                   \
    X(split_unpaced_stores, 4.5) /* With so many in a warp and no load, half stay split. */        \
    X(split_near_share, 0.28)                                                                      \
    X(split_drift_share, 0.78)                                                                     \
    X(contested_near_share, 0.15)                                                                  \
    X(contested_drift_share, 0.91)                                                                 \
    X(dram_turn_share, 0.099)                                                                      \
    X(dram_write_knee, 0.13)                                                                       \
    X(dram_read_knee, 0.016)                                                                       \
    X(dram_depth, 300)                                                                             \
    X(dram_depth_share, 0.098)                                                                     \
    X(dram_drift_share, 0.11)                                                                      \
    X(l1_latency, 38)                                                                              \
    X(l2_latency, 290)                                                                             \
    X(l2_far_latency, 200)                                                                         \
    X(l2_spread, 6.4)                                                                              \
    X(l2_queue, 50)                                                                                \
    X(dram_latency, 700)                                                                           \
    X(dram_spread, 71)                                                                             \
    X(dram_read_queue, 77)                                                                         \
    X(dram_mixed_queue, 790)                                                                       \
    X(dram_mixed_exponent, 0.8)                                                                    \
    X(dram_full_queue, 440)                                                                        \
    X(dram_queue_spread, 0.42)                                                                     \
    X(burst_share, 0.22)                                                                           \
    X(skew_share, 0.5)                                                                             \
    X(lockstep_share, 1.1)                                                                         \
    X(contention_share, 0.58)                                                                      \
    X(pipe_queue_share, 0.79)                                                                      \
    X(pipe_queue_exponent, 0.81)                                                                   \
    X(barrier_queue_share, 0.27)                                                                   \
    X(straggler_share, 0.046)                                                                      \
    X(last_wave_share, 0.84)                                                                       \
    X(ramp_share, 4.1)                                                                             \
    X(memory_sharpness, 7.9)                                                                       \
    X(sm_sharpness, 8)                                                                             \
    X(sharpness, 9.4)

#define WG_PARAMETERS(X) WG_DEMAND_PARAMETERS(X) WG_TIMING_PARAMETERS(X)

#define WG_PARAMETER_FIELD(name, start) double name;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a term of a sum. */
#define WG_PARAMETER_ONE(name, start) +1
enum {
    WG_DEMAND_PARAMETER_COUNT = WG_DEMAND_PARAMETERS(WG_PARAMETER_ONE),
    WG_PARAMETER_COUNT = WG_PARAMETERS(WG_PARAMETER_ONE),
};

struct wg_parameters {
    union {
        struct {
            WG_PARAMETERS(WG_PARAMETER_FIELD)
        };
        double all[WG_PARAMETER_COUNT];
    };
};

extern const char *const wg_parameter_names[WG_PARAMETER_COUNT];

/* Changes whenever the same names would be fitted to other values. A stored calibration of another
 * version is refitted from its samples. */
enum { WG_MODEL_VERSION = 3 };

struct wg_parameters wg_parameters_start(const struct wg_device *device);
