/* Runs a kernel that is written as a C function of addresses, and records it as base/trace.h says.
 * The GPU is a sixteenth of an H100, so that small grids fill it. */
#pragma once

#include "analyzer/kernel_report.h"

enum { TRACER_SITES = 128, TRACER_ARRAYS = 4 };

/* Argument i of every kernel points to ARRAY(i), an allocation of 1 GiB. */
#define ARRAY(i) (0x7f0000000000ULL + ((uint64_t)(i) << 32) + (1 << 20))

struct thread {
    int64_t x, y, z; /* In the whole grid. */
    int64_t tx, ty, tz, bx, by, bz;
    int64_t flat, threads; /* Linear index in the grid, block by block, and how many there are. */
    const int64_t *p;      /* The test's parameters. */
    struct recorder *recorder;
    uint32_t lane;
};

/* The k-th accesses that the lanes of a warp make at one site form a request. */
void line_access(const struct thread *t, uint32_t site, enum wg_space space, enum wg_access access,
                 uint32_t width, uint64_t address);

/* Element `index` of an array of `width`-byte elements. */
void load(const struct thread *t, uint32_t site, int array, uint32_t width, int64_t index);
void store(const struct thread *t, uint32_t site, int array, uint32_t width, int64_t index);

struct launch {
    void (*kernel)(const struct thread *t);
    uint32_t grid[3], block[3]; /* 0 stands for 1. */
    int64_t p[6];
    uint32_t registers;
};

/* It points into itself, so it lives on the heap. */
struct run {
    struct wg_class class;
    struct wg_recorded_kernel recorded;
    struct wg_analysis_options options;
    struct wg_kernel_report report;
    unsigned char code[(3 * TRACER_SITES + 2) * WG_INSTRUCTION_BYTES];
};

struct run *record(struct launch launch);

/* Makes a loop of the kernel's code. In a recurrence, each step multiplies what the last one left.
 */
void close_loop(struct run *run, bool is_recurrence);

/* After close_loop: makes another loop of the first sites alone. */
void close_inner_loop(struct run *run, uint32_t sites);

void analyse(struct run *run);
struct run *record_and_analyse(struct launch launch);
void run_destroy(struct run *run);

/* A seeded stream of numbers below `limit`. */
int64_t draw(uint32_t *seed, int64_t limit);
