/* What the trials of one launch hold on the GPU: helper kernels, events and buffers. All work goes
 * to the default stream. */
#pragma once

#include "replay/driver.h"
#include "replay/trials/statistics.h"

enum wg_helper {
    WG_HELPER_RESTORE,
    WG_HELPER_HASH,
    WG_HELPER_COMPARE,
    WG_HELPER_RELAYOUT,
    WG_HELPER_SWEEP,
    WG_HELPER_DELAY,
    WG_HELPERS,
};

enum { WG_BENCH_TIMERS = 16 };

struct wg_buffer {
    CUdeviceptr address;
    size_t bytes;
};

struct wg_bench {
    uint32_t architecture, sm_count, l2_bytes;
    CUmodule module;
    CUfunction helpers[WG_HELPERS];
    CUevent starts[WG_BENCH_TIMERS], stops[WG_BENCH_TIMERS], drained;
    struct wg_buffer moved; /* Arrays in their new layouts. */
    struct wg_buffer cold;  /* Read before each timed launch, if the program ran with a cold L2. */
    double timer_us;        /* What a timer shows with nothing in it. */
    bool lost;              /* A kernel faulted or hangs, so no more calls may be made. */
};

struct wg_error *wg_bench_open(struct wg_bench *bench);
void wg_bench_close(struct wg_bench *bench); /* Also after a failure to open. */

struct wg_error *wg_bench_launch(struct wg_bench *bench, enum wg_helper helper, size_t blocks,
                                 void **arguments);

/* Waits for all that is queued. After a fault, or after `seconds`, the bench is lost. */
struct wg_error *wg_bench_drain(struct wg_bench *bench, double seconds);

struct wg_error *wg_bench_start_timer(struct wg_bench *bench, unsigned timer);
struct wg_error *wg_bench_stop_timer(struct wg_bench *bench, unsigned timer);
struct wg_error *wg_bench_read_timer(const struct wg_bench *bench, unsigned timer, double *us);

/* Makes the buffer at least so large. Its contents are lost if it grows. */
struct wg_error *wg_buffer_reserve(struct wg_buffer *buffer, size_t bytes);
void wg_buffer_release(const struct wg_bench *bench, struct wg_buffer *buffer);
