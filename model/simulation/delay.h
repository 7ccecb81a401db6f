/* The kinds of time that pass in a simulated SM. Each has a length in cycles, which follows from
 * the parameters and from the load on memory. */
#pragma once

enum wg_delay {
    /* A unit is busy, with one instruction or one pass. */
    WG_DELAY_ISSUE,
    WG_DELAY_SWITCH, /* An issue after one of another warp. */
    WG_DELAY_WIDE_ISSUE,
    WG_DELAY_FP32,
    WG_DELAY_INTEGER,
    WG_DELAY_FP64,
    WG_DELAY_SPECIAL,
    WG_DELAY_CONSTANT,
    WG_DELAY_L1_PASS,
    WG_DELAY_PORT_READ,
    WG_DELAY_PORT_WRITE,
    WG_DELAY_BARRIER_WARP,
    WG_DELAY_FETCH,
    WG_DELAY_DISPATCH,
    /* A warp or a block waits, and keeps no other from working. */
    WG_DELAY_STALL_COUNT,
    WG_DELAY_JUMP,
    WG_DELAY_RECONVERGE,
    WG_DELAY_BARRIER,
    WG_DELAY_SPECIAL_LATENCY,
    WG_DELAY_CONSTANT_LATENCY,
    WG_DELAY_SHARED_LATENCY,
    WG_DELAY_L1_LATENCY,
    WG_DELAY_L2_LATENCY,
    WG_DELAY_FAR_LATENCY,
    WG_DELAY_DRAM_LATENCY,
    WG_DELAY_DRAM_SPREAD,
    WG_DELAY_TURNOVER,
    WG_DELAY_COUNT,
    WG_FIRST_WAITING_DELAY = WG_DELAY_STALL_COUNT,
};

/* A number for each kind of delay: its cycles, or how often it lies on a path. */
struct wg_delays {
    double of[WG_DELAY_COUNT];
};

static inline double wg_delays_total(const struct wg_delays *counts, const struct wg_delays *cycles,
                                     enum wg_delay first)
{
    double total = 0;
    for (unsigned delay = first; delay < WG_DELAY_COUNT; delay++)
        total += counts->of[delay] * cycles->of[delay];
    return total;
}
