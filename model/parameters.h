/* The model's constants. Every one is fitted to microbenchmark samples; the values here are only
 * where the fit starts, near those of an H100. docs/model.md has the equations. */
#pragma once

#include <stddef.h>

#include "base/device.h"

/* Each row has a name, a start, a unit, the sweep of probes that shows it best, and a meaning.
 * "cycles" are those of an SM. "SM-cycles" are cycles of one SM's share of what all SMs use, so a
 * grid takes count * cost / SMs. */

/* clang-format off */
/* These shape a kernel's demand, so fitting them replays the probes. */
#define WG_DEMAND_PARAMETERS(X) \
    X(l1_capacity_share, 0.81, "share", "gather-capacity", "Of what the carve-out leaves, the part that keeps lines") \
    X(l1_tag_cycles, 0.32, "cycles", "stride-l1", "L1 looks up one line of a request") \
    X(l1_fair_cycles, 750, "cycles", "record-again", "The work of a round beyond which young warps starve") \
    X(l2_capacity_share, 0.72, "share", "capacity-relaunch", "The reuse distance at which half the lines are gone") \
    X(l2_edge_sharpness, 9, "exponent", "capacity-relaunch", "How suddenly they go") \
    X(l2_shared_growth, 1.3, "factor", "tile-planes", "The room of a line that several SMs use") \
    X(l2_own_growth, 1.45, "factor", "store-runs", "The capacity that a warp sees for its own lines") \
    X(dram_page_closings, 8, "per trip", "tile-late", "How often a page closes during a trip to DRAM")

#define WG_SM_PARAMETERS(X) \
    X(launch_cycles, 4000, "cycles", "dispatch", "A launch starts and ends") \
    X(lone_launch_cycles, 6000, "cycles", "lone-launch", "The least time that a launch by itself shows") \
    X(dispatch_cycles, 157, "cycles", "dispatch", "Between two blocks that start on one SM") \
    X(turnover_cycles, 260, "cycles", "turnover", "From room being free to the next block's start") \
    X(switch_cycles, 0.1, "cycles", "registers", "A scheduler loses, on average, by turning to another warp") \
    X(wide_issue_cycles, 2.9, "cycles", "wide-products", "A 64-bit product holds the scheduler") \
    X(fp32_cycles, 2, "cycles", "units", "An instruction holds half of the FP32 lanes") \
    X(integer_cycles, 2, "cycles", "units", "One holds the integer or the uniform pipe") \
    X(fp64_cycles, 2, "cycles", "units", "One holds the FP64 pipe") \
    X(special_cycles, 8.1, "cycles", "units", "A transcendental or a conversion holds its unit") \
    X(special_latency, 17, "cycles", "units", "Until its result is there") \
    X(constant_cycles, 8, "cycles", "constants", "A pass holds a scheduler's way to the address unit") \
    X(constant_latency, 28, "cycles", "constants", "Until its result is there") \
    X(jump_cycles, 6, "cycles", "branches", "A warp waits after a branch that is taken") \
    X(reconverge_cycles, 11, "cycles", "divisions", "A warp waits where its lanes come together again") \
    X(fetch_cycles, 18, "cycles", "long-code", "A line of instructions that the SM's cache lacks") \
    X(barrier_cycles, 11.5, "cycles", "barriers", "From the last warp's arrival to the release") \
    X(barrier_warp_cycles, 2, "cycles", "barriers", "A warp's arrival holds the barrier unit") \
    X(l1_cycles, 1, "cycles", "banks", "One pass over the banks of L1 or shared memory") \
    X(shared_latency, 21, "cycles", "banks", "A shared load, after its passes") \
    X(l1_latency, 27, "cycles", "latency-l1", "A hit in L1, after its passes") \
    X(port_read_cycles, 0.26, "cycles", "links", "A sector holds the link from L2 to the SM") \
    X(port_write_cycles, 1, "cycles", "links", "A sector or a request holds the link to L2")

#define WG_L2_PARAMETERS(X) \
    X(l2_latency, 305, "cycles", "latency-l2", "A hit in the SM's own partition") \
    X(l2_far_latency, 180, "cycles", "latency-far", "More, for a hit in the other partition") \
    X(l2_read_cycles, 2, "SM-cycles", "stride-l2", "A pair of sectors leaves L2") \
    X(l2_request_cycles, 1.1, "SM-cycles", "latency-l2", "The request for a line enters L2") \
    X(l2_write_sector_cycles, 2.1, "SM-cycles", "store-stride-l2", "A sector enters L2") \
    X(l2_write_partial_cycles, 1.6, "SM-cycles", "store-stride-l2", "More, for a line with a partial sector") \
    X(l2_write_shared_cycles, 1, "SM-cycles", "store-shift-l2", "More, for a line that was read before") \
    X(l2_write_again_cycles, 0.8, "SM-cycles", "store-runs", "More, for a line that the same warp wrote last") \
    X(l2_write_waiting_cycles, 20, "SM-cycles", "store-fields", "More, for a line that is being filled") \
    X(local_write_cycles, 2.6, "SM-cycles", "local", "A sector of local memory enters L2") \
    X(l2_tag_read_cycles, 1.9, "SM-cycles", "gather-l2", "The tags look up a line that is read") \
    X(l2_tag_write_cycles, 3.9, "SM-cycles", "scatter-l2", "They look up a line that is written") \
    X(l2_tag_crowd_cycles, 0.17, "SM-cycles", "tile-swapped-l2", "More, for each other block that has read it") \
    X(l2_tag_late_cycles, 11, "SM-cycles", "tile-swapped", "More, if it is written piecemeal and apart from its neighbour") \
    X(l2_tag_fill_cycles, 1.5, "SM-cycles", "tile-width", "They take in a fetch from DRAM") \
    X(atomic_sector_cycles, 2.8, "SM-cycles", "atomics", "L2 adds to a sector") \
    X(atomic_miss_cycles, 4.7, "SM-cycles", "atomics", "More, if it has to fetch the sector") \
    X(atomic_uneven_bytes, 12000, "bytes", "atomics", "So small a window falls on half the slices") \
    X(hot_pass_cycles, 0.55, "cycles", "atomics", "One slice takes in an atomic") \
    X(hot_sector_cycles, 1.05, "cycles", "atomics", "It adds to one sector") \
    X(hot_float_cycles, 3.5, "cycles", "atomics", "A floating-point sum waits for the one before") \
    X(hot_store_cycles, 1.3, "cycles", "hot-stores", "One slice stores a pair of sectors")

/* Those in SM-cycles start in proportion to the rated bandwidth. */
#define WG_DRAM_PARAMETERS(X) \
    X(dram_read_cycles, 5.2, "SM-cycles", "size", "A fetch of 64 bytes") \
    X(dram_read_lone_cycles, 3, "SM-cycles", "gather-dram", "More, if it is alone in its 256 bytes") \
    X(dram_write_cycles, 2.5, "SM-cycles", "size", "A sector is written") \
    X(dram_write_gap_cycles, 2.8, "SM-cycles", "store-stride-dram", "Each sector that a written line lacks of three") \
    X(dram_write_lone_cycles, 2.9, "SM-cycles", "scatter-dram", "A written line is alone in its 256 bytes") \
    X(dram_contested_cycles, 10, "SM-cycles", "tile-fields", "Several blocks fetch a line and write it") \
    X(dram_split_cycles, 36, "SM-cycles", "store-shift-dram", "Several warps put a sector together") \
    X(dram_store_depth, 450, "stores", "store-shift-depth", "With so many waiting in an SM, half arrive late") \
    X(dram_turn_share, 0.08, "share", "mix", "Of its time, what the bus loses to an even mix of reads and writes") \
    X(dram_scatter_share, 0.1, "share", "tile-march", "More, if the writes come scattered in time") \
    X(dram_latency, 690, "cycles", "latency-dram", "The shortest trip to idle DRAM") \
    X(dram_spread, 42, "cycles", "gather-latency", "The mean of the random delay beyond that") \
    X(dram_write_queue, 430, "cycles", "latency-dram", "What writes add to a trip, at full load") \
    X(dram_full_queue, 550, "cycles", "obrecht", "What any traffic adds, at full load") \
    X(ramp_cycles, 3000, "cycles", "size", "DRAM idles while a launch fills and drains") \
    X(sharpness, 7.5, "exponent", "overlap", "How well the SMs, L2 and DRAM overlap")
/* clang-format on */

#define WG_PARAMETERS(X)                                                                           \
    WG_DEMAND_PARAMETERS(X) WG_SM_PARAMETERS(X) WG_L2_PARAMETERS(X) WG_DRAM_PARAMETERS(X)

#define WG_PARAMETER_FIELD(name, ...) double name;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a term of a sum. */
#define WG_PARAMETER_ONE(...) +1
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

struct wg_parameter_description {
    const char *name, *unit, *sweep, *meaning;
};

extern const struct wg_parameter_description wg_parameter_descriptions[WG_PARAMETER_COUNT];

/* Changes whenever the same names would be fitted to other values. A stored calibration of another
 * version is refitted from its samples. */
enum { WG_MODEL_VERSION = 4 };

struct wg_parameters wg_parameters_start(const struct wg_device *device);
