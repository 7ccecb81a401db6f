/* The target of the cures: one launch of a kernel, its PTX, and what is known of its pointers. */
#pragma once

#include "base/trial.h"
#include "isa/ptx/flow.h"

struct wg_address_range {
    uint64_t begin, end;
};

/* The caller fills this in. All that it points to must outlive the target. */
struct wg_target_launch {
    const char *name;
    uint32_t grid[3], block[3];
    uint32_t registers, shared_bytes; /* As compiled and launched; shared is static and dynamic. */
    bool fixed_grid;                  /* A cooperative launch, or one of clusters. */
    bool machine_code_cooperates;     /* Consulted only where there is no PTX. */
    uint32_t sm_count;
    const uint8_t *arguments;
    size_t argument_bytes;
    const struct wg_address_range *allocations;
    size_t allocation_count;
    const struct wg_trial_plan *plan;
};

/* A word of the parameter block that is a pointer. */
struct wg_target_pointer {
    uint32_t offset;
    uint64_t value;
    struct wg_address_range allocation; /* Empty for a null pointer; everything if unknown. */
    struct wg_address_range reach;      /* The allocation, until it is measured (reach.h). */
    bool measured;
};

struct wg_target {
    struct wg_target_launch launch;
    struct wg_ptx_code *code; /* NULL without PTX, and then so is `flow`. */
    struct wg_ptx_flow *flow;
    struct wg_ptx_summary summary;
    struct wg_target_pointer pointers[WG_PTX_MAX_POINTERS]; /* As the provenance numbers them. */
    uint32_t pointer_count;
    char *why_no_code;
};

/* With no module, or one that cannot be used, the target has no code and says why. `why_no_module`
 * is read only then. The module must outlive the target. */
struct wg_target *wg_target_create(const struct wg_target_launch *launch,
                                   const struct wg_ptx_module *module, const char *why_no_module);
void wg_target_destroy(struct wg_target *target); /* Accepts NULL. */

/* Gives up the code, for a reason that is found later. */
void wg_target_drop_code(struct wg_target *target, const char *reason);

struct wg_error *wg_target_needs_code(const struct wg_target *target);

/* An error that says how, unless each thread works alone, whatever its warp and block. */
struct wg_error *wg_target_needs_lone_threads(const struct wg_target *target);

/* The pointers that reach some of what these reach in this launch, themselves included. */
uint64_t wg_target_overlapping(const struct wg_target *target, uint64_t pointers);

/* The number of the parameter that is, or holds, this pointer. The target must have code. */
uint32_t wg_target_parameter_of(const struct wg_target *target, uint32_t pointer);

bool wg_target_may_alias(const struct wg_target *target, struct wg_ptx_origin a,
                         struct wg_ptx_origin b);

static inline bool wg_ranges_overlap(struct wg_address_range a, struct wg_address_range b)
{
    return a.begin < a.end && b.begin < b.end && a.begin < b.end && b.begin < a.end;
}

#define WG_BIT(index) (UINT64_C(1) << (index))
