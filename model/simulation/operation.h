/* The instructions that a launch runs, each with what one execution asks of the SM. */
#pragma once

#include "model/timing/listing.h"
#include "model/traffic/usage.h"

/* Where a scheduler sends an instruction. */
enum wg_pipe {
    WG_PIPE_NONE,
    WG_PIPE_FP32,     /* Either half of the FP32 lanes. */
    WG_PIPE_MULTIPLY, /* The half that multiplies integers too. */
    WG_PIPE_INTEGER,
    WG_PIPE_UNIFORM,
    WG_PIPE_FP64,
    WG_PIPE_SPECIAL,
    WG_PIPE_ADDRESS,
    WG_PIPE_MEMORY,
    WG_PIPE_COUNT,
};

enum {
    WG_REGISTER_BANKS = 2,
    WG_BLOCKING = WG_SCOREBOARDS, /* A made-up scoreboard, which the next operation awaits. */
};

/* What one execution of a memory instruction does, on average. */
struct wg_memory_use {
    float passes;                   /* Through L1 or shared memory. */
    float l2_share, dram_share;     /* The chance that it waits for L2 or beyond, and for DRAM. */
    float far_share;                /* If it waits for L2: that it waits for the other partition. */
    float read_sectors, read_lines; /* That come from L2, if it waits for that. */
    float written_flits;            /* That its stores send to L2. */
    float slowest;      /* In DRAM: the slowest of its destinations over one, in spreads. */
    uint8_t neighbours; /* So many warps in a row go to the same places, and fare alike. */
    bool is_shared, is_fence;
    bool follows_itself, follows_others; /* As in wg_site_usage. */
    bool is_scattered; /* Whether it misses has nothing to do with the loads beside it. */
};

struct wg_operation {
    uint8_t pipe, unit; /* A wg_pipe and a wg_unit. */
    uint8_t issue_cycles;
    uint8_t stall_cycles, awaited_scoreboards, result_scoreboard, operand_scoreboard;
    uint8_t groups_in_flight;
    /* By bank: after an instruction of another warp, and after one of its own. */
    uint8_t reads[2][WG_REGISTER_BANKS];
    bool is_wide; /* A product of 64 bits. */
    bool yields, reconverges;
    bool is_async;     /* Its result is awaited through the next instruction that commits it. */
    bool is_counted;   /* An async wait counts the operations on its scoreboard. */
    bool precedes_gap; /* The code after it never runs, so it is a branch that is taken. */
    bool is_copy;      /* Of the operation before, for another item of a coarsened thread. */
    float address_passes;
    uint32_t step; /* In the listing. */
    struct wg_memory_use memory;
};

/* One for each step that runs, in their order, or `copies` for each. The caller frees them. */
struct wg_operation *wg_operations_create(const struct wg_listing *listing,
                                          const struct wg_trace *trace,
                                          const struct wg_site_usage *sites, uint32_t copies,
                                          size_t *count);
