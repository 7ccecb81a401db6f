/* A sweep lists the probes that isolate one mechanism. Each is a file in microbench/sweeps/. */
#pragma once

#include <stddef.h>

#include "base/device.h"
#include "base/memory.h"
#include "base/sample.h"

enum {
    WG_KIB = 1 << 10,
    WG_MIB = 1 << 20,
    WG_PROBE_SLACK_BYTES = 16 << 20, /* Past buffer_bytes, for shifts and steps. */
};

struct wg_sweep_plan {
    const struct wg_device *device;
    uint32_t buffer_bytes; /* The most that a probe may span. A power of two. */
    uint32_t dram_bytes;   /* Traffic that dwarfs L2. */
    uint32_t l2_bytes;     /* A window that stays in L2 but not in L1. A power of two. */
    const char *sweep;     /* The name under which probes are being added. */
    struct wg_sample *samples;
    size_t sample_count;
};

/* Lists every sweep's probes for this GPU, untimed. The caller frees `samples`. */
struct wg_sweep_plan wg_sweep_plan_create(const struct wg_device *device, uint32_t buffer_bytes);

/* A coalesced stream in blocks of 256 threads, to be adjusted and then laid out by one of the
 * below. */
struct wg_probe wg_probe_stream(uint32_t loads, uint32_t stores, uint32_t width_bytes);

/* Sizes the grid so that the probe spans about `bytes` in all, each access in an array of its own
 * unless it has a step already. With several rounds and no advance, rounds stride by the grid. */
struct wg_probe wg_probe_spanning(const struct wg_sweep_plan *plan, struct wg_probe probe,
                                  uint64_t bytes);

/* Likewise for a single wave of blocks, which loops until it has spanned `bytes`. */
struct wg_probe wg_probe_looping(const struct wg_sweep_plan *plan, struct wg_probe probe,
                                 uint64_t bytes);

/* How far into its buffers a probe reaches. */
uint64_t wg_probe_span_bytes(const struct wg_probe *probe);

/* Adds a probe, unless it asks for more warps, rows of blocks or memory than there are. */
void wg_sweep_plan_add(struct wg_sweep_plan *plan, struct wg_probe probe);

#define WG_EACH_SWEEP(X)                                                                           \
    X(launch)                                                                                      \
    X(arithmetic)                                                                                  \
    X(latency) X(capacity) X(obrecht) X(strides) X(stores) X(scatter) X(overlap) X(atomics) X(tiles)

#define WG_DECLARE_SWEEP(name) void wg_sweep_##name(struct wg_sweep_plan *plan);
WG_EACH_SWEEP(WG_DECLARE_SWEEP)

/* Loops over a list of unsigned values. */
#define WG_FOR(name, ...)                                                                          \
    for (uint32_t name##_all[] = {__VA_ARGS__}, name##_at = 0, name = 0;                           \
         name##_at < WG_COUNT(name##_all) && ((name) = name##_all[name##_at], 1); name##_at++)
