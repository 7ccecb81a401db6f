/* Launches of the kernels of kernels.cu, on memory that the interpreter can run them on. */
#pragma once

#include "replay/cures/candidate.h"
#include "tests/cures/interpreter.h"

enum { ARRAYS = 3, ARRAY_BYTES = 16 << 10, SPARE_BYTES = 160 << 10 };
#define BASE (UINT64_C(0x7f) << 40)

struct launch_case {
    const char *name, *kernel;
    uint32_t grid[3], block[3];
    uint64_t arguments[5]; /* The parameter block. */
    struct wg_trial_plan plan;
};

extern const struct launch_case launch_cases[];
extern const size_t launch_case_count;
extern const char test_kernels_ptx[];

struct fixture {
    const struct launch_case *launch;
    struct wg_address_range allocations[ARRAYS];
    struct wg_ptx_module *module;
    struct wg_target *target;
};

/* With `measures`, the pointers' reach is measured as the runner does it. */
struct fixture *fixture_create(const char *name, bool measures);
void fixture_destroy(struct fixture *fixture);

/* The arrays, filled with small integers or floats, and then room for moved ones. Free its memory.
 */
struct machine fixture_machine(const struct fixture *fixture);

/* Builds and runs a recipe, moving arrays there and back. Any error fails the test. */
struct machine fixture_run(const struct fixture *fixture, const struct wg_recipe *recipe);

void require(struct wg_error *error);
