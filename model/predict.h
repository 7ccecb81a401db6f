/* Predicts the time of one launch from what it does and from a calibration. Thread-safe. */
#pragma once

#include "base/error.h"
#include "base/trace.h"

struct wg_calibration;

/* Memory that earlier work touched, and that L2 may still hold. */
struct wg_recent_span {
    uint64_t begin, end;
    double touched_bytes; /* At most end - begin. */
    uint32_t age; /* 0 for the operation just before the launch. Extents are sorted by it. */
    bool is_written;
};

/* A load from constant memory, or a match, whose lanes differ. It takes a pass for each value. */
struct wg_divergence {
    uint32_t offset;
    double passes;
};

/* What a cure changes beyond addresses and geometry. All zero for the kernel as recorded. */
struct wg_change {
    /* Per site, or NULL: the site's data is reused on chip, so DRAM moves each byte only once. */
    const bool *reused_sites;
    /* Per site, or NULL: the site's data passes through shared memory, behind one barrier. */
    const bool *staged_sites;
    /* Each thread does the work of this many, with all their loads in flight together. The model
     * shrinks the grid itself. */
    uint32_t coarsening;
    /* Loops make the loads of this many rounds together, and then work through them in order. */
    uint32_t rounds_ahead;
    bool no_bank_conflicts;
    bool no_local_memory;
};

/* The model scales the warp sample by each site's `requests` and `sectors`, and the line sample by
 * its `lines`. So a cure that rewrites the warp sample updates the first two and leaves `lines`
 * alone. A cure that maps threads anew also rewrites `block` and `order` in the line sample. */
struct wg_kernel {
    struct wg_geometry geometry;
    uint32_t architecture;     /* Of the code. */
    const unsigned char *code; /* The function's machine code, or NULL. */
    size_t code_bytes;
    const struct wg_count *counts; /* By offset. Without them, the trace's totals stand in. */
    size_t count_count;
    const struct wg_trace *trace;
    const struct wg_recent_span *history;
    size_t history_count;
    const struct wg_divergence *divergences;
    size_t divergence_count;
    const bool *host_sites; /* Per site, or NULL: its memory is the host's. */
    struct wg_change change;
};

enum wg_resource {
    WG_RESOURCE_DRAM,
    WG_RESOURCE_L2,
    WG_RESOURCE_L1,
    WG_RESOURCE_SHARED,
    WG_RESOURCE_ATOMIC,
    WG_RESOURCE_ISSUE,
    WG_RESOURCE_FP64,
    WG_RESOURCE_SPECIAL, /* Transcendentals and conversions. */
    WG_RESOURCE_DISPATCH,
    WG_RESOURCE_LATENCY, /* The time that the resident warps would need with nothing to queue for.
                          */
    WG_RESOURCE_LAUNCH,
    WG_RESOURCE_CONSTANT, /* The address unit: constants, matches and indirect jumps. */
    WG_RESOURCE_LINK,     /* To the host. */
    WG_RESOURCE_COUNT,
};

/* A stable lower-case key, such as "dram". */
const char *wg_resource_name(enum wg_resource resource);

struct wg_traffic {
    double l1_read_sectors, l1_write_sectors;
    double l2_read_sectors, l2_write_sectors;
    double dram_read_bytes, dram_write_bytes;
    double footprint_bytes; /* Distinct global memory touched. */
};

/* What a warp waits for before it can issue an instruction. */
enum wg_stall_cause {
    WG_STALL_DRAM, /* These three: a load that is served from there. */
    WG_STALL_L2,
    WG_STALL_L1,
    WG_STALL_SHARED,     /* A load from shared memory, or a shuffle. */
    WG_STALL_CONSTANT,   /* A load from constant memory, or a special register. */
    WG_STALL_QUEUE,      /* Room in the queue to L1 and shared memory. */
    WG_STALL_BARRIER,    /* The other warps of its block. */
    WG_STALL_DEPENDENCY, /* The result of its own arithmetic. */
    WG_STALL_ISSUE,      /* Its scheduler, or the arithmetic pipe, which other warps keep busy. */
    WG_STALL_CAUSES,
};

struct wg_stall {
    int64_t offset; /* Of the load that is awaited; for the other causes, of the instruction. */
    enum wg_stall_cause cause;
    double share; /* Of the time of all simulated warps. */
};

enum { WG_MOST_STALLS = 48 };

struct wg_prediction {
    double time_us;
    double resource_us[WG_RESOURCE_COUNT]; /* The time if that resource were the only limit. */
    enum wg_resource bound, next_bound;
    struct wg_traffic traffic;
    uint32_t resident_warps; /* Per SM. */
    double waves;
    double stall_shares[WG_STALL_CAUSES];   /* They add up to 1, or are all 0. */
    struct wg_stall stalls[WG_MOST_STALLS]; /* The largest parts of those, largest first. */
    size_t stall_count;
    /* A static phrase, such as "tensor cores", if the kernel uses what the model leaves out. */
    const char *unmodelled;
};

/* Per launch, for one site. */
struct wg_site_traffic {
    double l2_sectors, dram_bytes;
    double first_touch_bytes; /* The part of dram_bytes that no cache could save. */
};

/* Fails if the kernel cannot run on the calibrated GPU. `sites` is NULL or has room for every site.
 */
struct wg_error *wg_predict(const struct wg_kernel *kernel,
                            const struct wg_calibration *calibration,
                            struct wg_prediction *prediction, struct wg_site_traffic *sites);
