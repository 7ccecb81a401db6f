/* The edits that advice can ask for, and how well their savings are known. */
#pragma once

#include "base/trial.h"

/* Those that a trial can make come first, with the numbers of wg_trial_cure. */
enum wg_cure {
    WG_CURE_RESTRICT = WG_TRIAL_RESTRICT,
    WG_CURE_REGISTERS = WG_TRIAL_REGISTERS,
    WG_CURE_BLOCK_SHAPE = WG_TRIAL_BLOCK_SHAPE,
    WG_CURE_SWAP_AXES = WG_TRIAL_SWAP_AXES,
    WG_CURE_STRUCT_OF_ARRAYS = WG_TRIAL_STRUCT_OF_ARRAYS,
    WG_CURE_COMPACT = WG_TRIAL_COMPACT,
    WG_CURE_PAD = WG_TRIAL_PAD,
    WG_CURE_COARSEN = WG_TRIAL_COARSEN,
    WG_CURE_LOAD_AHEAD = WG_TRIAL_LOAD_AHEAD,
    WG_CURE_SPLIT_LOOP = WG_TRIAL_CURES,
    WG_CURE_INTERLEAVE,
    WG_CURE_TILE,
    WG_CURE_REDUCE_ATOMICS,
    WG_CURE_GRID_CONSTANT,
    WG_CURE_FLOAT_MATH,
    WG_CURE_REORDER,
    WG_CURE_GLOBAL_TABLE,
    WG_CURE_DEVICE_MEMORY,
    WG_CURE_FUSE,
    WG_CURE_PIN_MEMORY,
    WG_CURE_DROP_COPY,
    WG_CURE_DROP_SYNC,
    WG_CURE_GRAPH,
    WG_CURES,
};

/* A set of cures is a uint32_t that is the sum of these, such as WG_CURE(RESTRICT). */
#define WG_CURE_BIT(cure) (UINT32_C(1) << (cure))
#define WG_CURE(name) WG_CURE_BIT(WG_CURE_##name)

const char *wg_cure_name(enum wg_cure cure); /* A stable key, such as "block-shape". */

/* The names of a set, with `separator` between them. The caller frees the result. */
char *wg_cure_names(uint32_t cures, const char *separator);

/* What must stay true of the program for a cure to keep its results, as a sentence; or NULL. */
const char *wg_cure_condition(enum wg_cure cure);

enum wg_evidence {
    WG_PREDICTED,
    WG_MEASURED, /* By a trial. */
    WG_BOUND,    /* Predicted, and the real saving can only be smaller. */
};

const char *wg_evidence_name(enum wg_evidence evidence);

/* For CUDA kernels that are to make their loads early. */
extern const char wg_load_fence_advice[];
