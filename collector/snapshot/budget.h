/* How long the program may be held up for replays, and how much of a long kernel one runs. Not
 * thread-safe. docs/replay.md states these rules. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wg_budget {
    double fixed_s;   /* Set by the user; 0 lets the budget grow with the run. */
    double elapsed_s; /* Since CUDA started, pauses included. */
    double spent_s;
    uint32_t replays, max_replays;
};

/* Whether there is time for a snapshot of a kernel. One that `matters` has taken a telling share of
 * the GPU's time without a trace, so leaving it out could cost a second run. */
bool wg_budget_allows(const struct wg_budget *budget, bool is_first_of_kernel, bool matters);

/* The most that copying a snapshot to the host may take. */
double wg_budget_left_s(const struct wg_budget *budget);

/* How many blocks of a launch to instrument; 0 for all. `fewest` is what fills the GPU twice. */
uint64_t wg_budget_blocks(const struct wg_budget *budget, double duration_s, uint64_t blocks,
                          uint64_t fewest);

/* What instrumenting so much of a kernel's time typically takes. */
double wg_budget_cost_s(double duration_s);
