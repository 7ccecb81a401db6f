/* One microbenchmark run: what the probe kernel did, and how long it took. */
#pragma once

#include <stdint.h>

/* Stored in calibrations: append only. */
enum wg_probe_kind {
    WG_PROBE_EMPTY,
    /* Each round makes all its loads, combines them, and makes all its stores. */
    WG_PROBE_STREAM,
    WG_PROBE_GATHER,      /* With the loads at random places. */
    WG_PROBE_SCATTER,     /* With the stores at random places. */
    WG_PROBE_BUSY_STREAM, /* With `work` multiply-adds and perhaps a barrier after the loads. */
    WG_PROBE_ATOMIC,      /* With atomic additions for stores; of integers if `work` is 1. */
    WG_PROBE_SCATTER_ATOMIC,
    /* Each round is WG_PROBE_UNROLL instructions of one kind, in `work` independent chains. */
    WG_PROBE_FP32,
    WG_PROBE_INTEGER,
    WG_PROBE_FP64,
    WG_PROBE_SPECIAL,
    WG_PROBE_SHUFFLE,
    WG_PROBE_SHARED,        /* Lanes are load_stride_bytes apart. */
    WG_PROBE_SHARED_ATOMIC, /* Likewise. */
    WG_PROBE_BARRIER,
    /* Each round writes and reads back 16 words of a local array, at a place known only then. */
    WG_PROBE_LOCAL,
    /* A stream whose loads are WG_PROBE_FIXED_STEP apart, and so need no arithmetic. */
    WG_PROBE_LEAN_STREAM,
    WG_PROBE_TILE, /* A stream with threads and blocks in two dimensions. */
    /* A stream whose loads pass through shared memory and a barrier, and are read from there `work`
     * times, with lanes load_near_bytes apart. */
    WG_PROBE_STAGED_STREAM,
    /* These three are like WG_PROBE_FP32. */
    WG_PROBE_CONSTANT,
    WG_PROBE_OPERANDS,      /* FP64 multiply-adds of three different registers. */
    WG_PROBE_WIDE_LOADS,    /* FP32, with a 16-byte load from shared memory as every ninth. */
    WG_PROBE_SHORT_LOOP,    /* FP32, with only WG_PROBE_SHORT_UNROLL instructions in a round. */
    WG_PROBE_WIDE_MULTIPLY, /* Of 32-bit integers, with a 64-bit result. */
    WG_PROBE_CONVERSION,    /* From float to double and back. */
    WG_PROBE_MIXED,         /* FP32 of three registers, with integer work in between. */
    WG_PROBE_LONG_CODE,     /* FP32, with `work` times WG_PROBE_UNROLL instructions in a round. */
    WG_PROBE_DIVISION,      /* Exact roots and reciprocals, which branch round their rare cases. */
    WG_PROBE_UNTAKEN,       /* FP32, each followed by a branch that is not taken. */
    WG_PROBE_SHARED_SWAP,   /* Compare-and-swap in shared memory. */
    WG_PROBE_LONE_WARP,     /* FP32, and all warps of a block but the first end at once. */
    WG_PROBE_MATCH,
    WG_PROBE_CALL, /* Of a function that is not inlined. */
    WG_PROBE_WARP_SUM,
    WG_PROBE_COUNTING_BARRIER,
    WG_PROBE_BLOCK_FENCE,
    WG_PROBE_DEVICE_FENCE,
    WG_PROBE_EXCHANGE,  /* A stream whose stores do not wait for its loads. */
    WG_PROBE_UNCACHED,  /* A stream whose loads bypass L1. */
    WG_PROBE_REDUCTION, /* Rounds of loads, and after the last one atomic addition. */
    WG_PROBE_KIND_COUNT,
};

enum {
    WG_PROBE_UNROLL = 64,
    WG_PROBE_BUSY_UNROLL = 32,
    WG_PROBE_STAGED_UNROLL = 4,
    WG_PROBE_SHORT_UNROLL = 4,
    WG_PROBE_MOST_ACCESSES = 16,
    WG_PROBE_LOCAL_WORDS = 16,
    WG_PROBE_FIXED_STEP = 1024,
};

/* In round r, access k of thread t is at
 *     shift + k * step + (t * stride + r * advance) mod window,
 * for loads in one buffer and for stores in another. A window of 0 does not wrap. Where places are
 * random, each run_bytes of that sequence go to their own place in the window.
 * In a tile probe, t * stride becomes x * stride + y * pitch; and each load_fan loads share a step
 * and lie load_near_bytes apart, as a stencil's do. */
#define WG_PROBE_SETTINGS(X)                                                                       \
    X(kind)                                                                                        \
    X(blocks)                                                                                      \
    X(repeats) /* The grid is this many copies of the blocks, one after another. */                \
    X(threads)                                                                                     \
    X(resident_blocks) /* Per SM. Asked for, with 0 for all that fit; then as granted. */          \
    X(rounds)                                                                                      \
    X(width_bytes)                                                                                 \
    X(loads)                                                                                       \
    X(load_stride_bytes)                                                                           \
    X(load_step_bytes)                                                                             \
    X(load_advance_bytes)                                                                          \
    X(load_shift_bytes)                                                                            \
    X(load_window_bytes)                                                                           \
    X(stores)                                                                                      \
    X(store_stride_bytes)                                                                          \
    X(store_step_bytes)                                                                            \
    X(store_advance_bytes)                                                                         \
    X(store_shift_bytes)                                                                           \
    X(store_window_bytes)                                                                          \
    X(in_place) /* Stores go to the buffer of the loads. */                                        \
    X(run_bytes)                                                                                   \
    X(work)                                                                                        \
    X(barrier)                                                                                     \
    X(alone) /* Each launch is timed by itself, between two events. */                             \
    X(block_x)                                                                                     \
    X(grid_x)                                                                                      \
    X(load_pitch_bytes)                                                                            \
    X(store_pitch_bytes)                                                                           \
    X(load_fan)                                                                                    \
    X(load_near_bytes)                                                                             \
    X(carveout_bytes) /* Shared memory that was asked for, to keep blocks out. */

struct wg_probe {
#define WG_PROBE_FIELD(name) uint32_t name;
    WG_PROBE_SETTINGS(WG_PROBE_FIELD)
#undef WG_PROBE_FIELD
};

/* How far load k lies from the first. */
static inline uint64_t wg_probe_load_offset(const struct wg_probe *probe, uint32_t k)
{
    uint32_t fan = probe->load_fan ? probe->load_fan : 1;
    return (uint64_t)(k / fan) * probe->load_step_bytes +
           (uint64_t)(k % fan) * probe->load_near_bytes;
}

/* The threads of the whole grid along x, and along y. */
static inline uint64_t wg_probe_columns(const struct wg_probe *probe)
{
    return probe->block_x ? (uint64_t)probe->grid_x * probe->block_x
                          : (uint64_t)probe->blocks * probe->threads;
}

static inline uint64_t wg_probe_rows(const struct wg_probe *probe)
{
    return (uint64_t)probe->blocks * probe->threads / wg_probe_columns(probe);
}

struct wg_sample {
    char sweep[24];
    struct wg_probe probe;
    double time_us;   /* Per launch, back to back; the median of several timings. */
    double spread;    /* Their range over the median. */
    double fitted_us; /* What the fitted model gives; 0 before the fit. */
};
