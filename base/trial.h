/* Trials: what a profile asks to have tried on a kernel, and what came of it. A trial runs a
 * rewritten copy of a kernel on a snapshot, compares its result with the original's, and times
 * both. These structs hold no pointers, so they can be written to a pipe or a file as they are. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum wg_trial_cure {
    WG_TRIAL_RESTRICT,
    WG_TRIAL_REGISTERS,
    WG_TRIAL_BLOCK_SHAPE,
    WG_TRIAL_SWAP_AXES,
    WG_TRIAL_STRUCT_OF_ARRAYS,
    WG_TRIAL_COMPACT,
    WG_TRIAL_PAD,
    WG_TRIAL_COARSEN,
    WG_TRIAL_LOAD_AHEAD,
    WG_TRIAL_CURES,
};

#define WG_TRIAL_BIT(cure) (1u << (cure)) /* A set of cures is the sum of these. */
#define WG_TRIAL_LAYOUT_BITS                                                                       \
    (WG_TRIAL_BIT(WG_TRIAL_STRUCT_OF_ARRAYS) | WG_TRIAL_BIT(WG_TRIAL_COMPACT) |                    \
     WG_TRIAL_BIT(WG_TRIAL_PAD))

enum {
    WG_TRIAL_LAYOUTS = 12,
    WG_TRIAL_SHAPES = 4,
    WG_TRIAL_POINTERS = 64,
    WG_TRIAL_LOOPS = 4,
    WG_TRIAL_PATH_BYTES = 256,
    WG_TRIAL_REASON_BYTES = 200,
};

/* Another layout for one array. */
struct wg_layout {
    uint32_t cure;  /* WG_TRIAL_STRUCT_OF_ARRAYS, WG_TRIAL_COMPACT or WG_TRIAL_PAD. */
    uint32_t array; /* The planner's own number for the array, handed back untouched. */
    /* Where the launch's parameter block holds a pointer into the array. Other parameters that
     * point into the same array follow by themselves. */
    uint32_t pointer_offset;
    /* A record of a struct of arrays, the stride of a compacted array, or the pitch of a padded
     * one. A padded array without rows has 0. */
    uint32_t record_bytes;
    uint32_t field_bytes; /* A field, or the element of a compacted array. Not for padding. */
    /* Padding only: the new pitch, and by how much the whole array moves up. */
    uint32_t pitch_bytes, shift_bytes;
    /* The first record or row, in bytes from that pointer (0 or less), and the array's length from
     * there. With no length, the array runs to the end of its allocation or to the next array. */
    int64_t start_bytes;
    uint64_t array_bytes;
};

/* What a profile suggests for one kernel. All zero is a valid plan: the cures that need no hint
 * are tried wherever they are legal. */
struct wg_trial_plan {
    /* Layouts with the same `array` are one edit. Each edit is tried alone, with the other cures,
     * and with all the other edits; it gets an outcome whether it wins or loses. */
    struct wg_layout layouts[WG_TRIAL_LAYOUTS];
    uint32_t layout_count;
    uint32_t shapes[WG_TRIAL_SHAPES][3]; /* Blocks to try besides the usual ones. */
    uint32_t shape_count;
};

/* A pointer among a kernel's parameters. */
struct wg_trial_pointer {
    uint16_t parameter; /* From 0, in the order of the kernel's signature. */
    uint16_t member;    /* Bytes from the start of that parameter; 0 unless `in_struct`. */
    uint16_t offset;    /* Bytes from the start of the parameter block. */
    bool in_struct;     /* The parameter is a struct, an array or a lambda, passed by value. */
    bool read_only;     /* The kernel never stores through it, so it can be const too. */
};

/* A place in the source, by the PTX's line information. The line is 0 if there is none. */
struct wg_trial_line {
    char file[WG_TRIAL_PATH_BYTES];
    uint32_t line;
};

/* The edit that a trial stands for. Only the members of its cures are set, and the launch. */
struct wg_trial_edit {
    uint32_t cures;             /* WG_TRIAL_BIT of each. */
    uint32_t grid[3], block[3]; /* The launch as it was tried, changed or not. */
    /* restrict: these become __restrict__. No store through one may reach what another reaches. */
    struct wg_trial_pointer pointers[WG_TRIAL_POINTERS];
    uint32_t pointer_count;
    uint32_t register_limit; /* registers: for __maxnreg__. */
    /* registers, for a kernel with __launch_bounds__, which excludes __maxnreg__: its two new
     * arguments. Otherwise 0. */
    uint32_t bound_threads, bound_blocks;
    uint32_t swapped_axis; /* swap-axes: 1 or 2, as x trades places with y or with z. */
    /* swap-axes, for a kernel that splits one index t into t / n and t % n: n, with
     * `swapped_axis` 0. The quotient and the remainder trade places. */
    uint32_t split_extent;
    /* block-shape, swap-axes and coarsen: the code takes the old block's size for granted, so its
     * index lines must change with the launch. If not set, a new shape is an edit of the launch. */
    bool rewrites_indices;
    /* The new blocks do not tile the old grid exactly, and the code has no bounds check to stop
     * the extra threads: the edit must add one. */
    bool adds_guard;
    struct wg_layout layouts[WG_TRIAL_LAYOUTS]; /* As planned, with their lengths filled in. */
    uint32_t layout_count;
    /* coarsen: each thread does the work of so many, a block's width apart along that axis, and
     * makes all their loads before their stores. */
    uint32_t coarsen_factor, coarsen_axis;
    /* load-ahead: these loops make the loads of so many steps before the first step's stores. */
    uint32_t ahead_steps;
    struct wg_trial_line loops[WG_TRIAL_LOOPS];
    uint32_t loop_count;
    bool has_more_loops; /* Than that list holds. */
    /* Bit i: they load ahead through parameter i. 0 if they do so through anything else too. */
    uint64_t ahead_parameters;
};

enum wg_trial_result {
    WG_TRIAL_IDENTICAL,
    WG_TRIAL_CLOSE, /* The kernel does not repeat itself, and the trial is within its spread. */
    WG_TRIAL_DIFFERS,
    WG_TRIAL_FAILED,  /* It did not compile or launch, or it faulted or hung. */
    WG_TRIAL_UNTRIED, /* No trial: `edit.cures` were illegal or had nothing to work on. */
};

struct wg_trial {
    uint64_t key; /* Names the candidate among its kernel's, the same in every process. */
    struct wg_trial_edit edit;
    uint32_t result; /* An enum wg_trial_result. */
    /* Medians of alternating launches; 0 unless the result is identical or close. The difference
     * between the two is known to within `noise_us`, either way. */
    double baseline_us, us, noise_us;
    uint32_t repeats;
    uint32_t registers, local_bytes; /* Per thread, as compiled. */
    /* Why it differs, failed or was not tried: words for the user, without a final full stop. */
    char reason[WG_TRIAL_REASON_BYTES];
};

static inline const char *wg_trial_cure_name(enum wg_trial_cure cure)
{
    static const char *const names[WG_TRIAL_CURES] = {
        "restrict", "registers", "block-shape", "swap-axes",  "struct-of-arrays",
        "compact",  "pad",       "coarsen",     "load-ahead",
    };
    return names[cure];
}

static inline const char *wg_trial_result_name(enum wg_trial_result result)
{
    static const char *const names[] = {"identical", "close", "differs", "failed", "untried"};
    return names[result];
}

static inline bool wg_trial_accepted(const struct wg_trial *trial)
{
    return trial->result == WG_TRIAL_IDENTICAL || trial->result == WG_TRIAL_CLOSE;
}
