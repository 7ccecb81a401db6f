#include "tests/cures/cases.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#include "base/mix.h"
#include "replay/cures/reach.h"

#define A BASE
#define B (BASE + ARRAY_BYTES)
#define C (BASE + 2 * ARRAY_BYTES)
#define INTS(first, second) ((uint64_t)(second) << 32 | (first))
#define PLANES(array, offset, record, field)                                                       \
    {                                                                                              \
        WG_TRIAL_STRUCT_OF_ARRAYS, array, offset, record, field, 0, 0, 0, 0                        \
    }
#define PAD(array, offset, row, pitch, shift)                                                      \
    {                                                                                              \
        WG_TRIAL_PAD, array, offset, row, 0, pitch, shift, 0, 0                                    \
    }
#define PLAN(...)                                                                                  \
    {                                                                                              \
        .layouts = {__VA_ARGS__}, .layout_count = WG_COUNT(((struct wg_layout[]){__VA_ARGS__}))    \
    }

const struct launch_case launch_cases[] = {
    {"column_sums",
     "column_sums",
     {5, 1, 1},
     {16, 1, 1},
     {A, B, C, INTS(39, 70)},
     PLAN(PLANES(0, 0, 280, 4))},
    {"two_sums",
     "two_sums",
     {4, 1, 1},
     {16, 1, 1},
     {A, B, C, INTS(60, 37)},
     PLAN(PLANES(0, 0, 148, 4))},
    {"overlapping",
     "recurrence",
     {4, 1, 1},
     {16, 1, 1},
     {A, A + 256, INTS(21, 64)},
     PLAN(PAD(0, 8, 256, 288, 0))},
    {"one_allocation",
     "recurrence",
     {4, 1, 1},
     {16, 1, 1},
     {A, A + 8192, INTS(21, 64)},
     PLAN(PLANES(0, 0, 256, 4), PLANES(1, 8, 8, 4))},
    {"in_place", "in_place", {4, 1, 1}, {8, 1, 1}, {A, INTS(40, 0)}, PLAN(PLANES(0, 0, 160, 4))},
    {"in_place_back",
     "in_place",
     {4, 1, 1},
     {8, 1, 1},
     {A, INTS(40, 1)},
     PLAN(PLANES(0, 0, 160, 8))},
    {"lagging",
     "two_cursors",
     {2, 1, 1},
     {8, 1, 1},
     {A + 128, INTS(37, 16), (uint32_t)-32},
     {.layout_count = 0}},
    {"five_loops", "five_loops", {1, 1, 1}, {8, 1, 1}, {A, B, 19}, {.layout_count = 0}},
    {"fenced", "fenced", {1, 1, 1}, {8, 1, 1}, {A, B, 19}, {.layout_count = 0}},
    {"neighbours", "neighbours", {1, 1, 1}, {8, 1, 1}, {A, B, 19}, {.layout_count = 0}},
    {"quotients", "quotients", {1, 1, 1}, {8, 1, 1}, {A, B, 19}, {.layout_count = 0}},
    {"leading", "two_cursors", {2, 1, 1}, {8, 1, 1}, {A, INTS(37, 16), 80}, {.layout_count = 0}},
    {"gather_some",
     "gather_some",
     {4, 1, 1},
     {8, 1, 1},
     {A, B, C, 18},
     PLAN(PLANES(0, 16, 128, 4))},
    {"search", "search", {4, 1, 1}, {8, 1, 1}, {A, B}, {.layout_count = 0}},
    {"stencil",
     "stencil",
     {5, 5, 1},
     {4, 4, 1},
     {A, B, INTS(19, 18)},
     PLAN(PAD(0, 0, 76, 96, 28), PAD(0, 8, 76, 96, 28))},
    {"fixed_block",
     "fixed_block",
     {3, 6, 1},
     {8, 4, 1},
     {A, B},
     PLAN(PLANES(0, 0, 192, 8), PLANES(1, 8, 24, 4))},
    {"block_per_row",
     "block_per_row",
     {10, 1, 1},
     {12, 1, 1},
     {A, B, 100},
     PLAN(PAD(0, 8, 0, 0, 4))},
    {"grid_stride", "grid_stride", {5, 1, 1}, {20, 1, 1}, {A, B, 1950}, {.layout_count = 0}},
    {"partial_sums", "partial_sums", {5, 1, 1}, {20, 1, 1}, {A, B, 950}, {.layout_count = 0}},
    {"split_index",
     "split_index",
     {9, 1, 1},
     {32, 1, 1},
     {A, B, INTS(7, 280)},
     {.layout_count = 0}},
    {"records",
     "records",
     {8, 1, 1},
     {32, 1, 1},
     {0x40000000, 256, A, B},
     PLAN(PLANES(0, 16, 20, 4), PLANES(0, 24, 20, 4))},
    {"vectors",
     "vectors",
     {7, 1, 1},
     {32, 1, 1},
     {A, B},
     PLAN(PLANES(0, 0, 16, 4), PLANES(1, 8, 32, 16))},
    {"histogram",
     "histogram",
     {4, 1, 1},
     {32, 2, 1},
     {A, B},
     PLAN({WG_TRIAL_COMPACT, 0, 8, 8, 4, 0, 0, 0, 0})},
    {"either", "either", {4, 1, 1}, {32, 1, 1}, {A, B, C}, PLAN(PLANES(0, 0, 8, 4))},
    {"rows_of_64", "block_per_row", {8, 1, 1}, {64, 1, 1}, {A, B, 100}, {.layout_count = 0}},
    {"short_sums",
     "column_sums",
     {2, 1, 1},
     {8, 1, 1},
     {A, B, C, INTS(9, 14)},
     PLAN(PLANES(0, 0, 56, 4))},
    {"consuming",
     "consuming",
     {4, 1, 1},
     {16, 1, 1},
     {A, B, C},
     PLAN({WG_TRIAL_COMPACT, 0, 8, 8, 4, 0, 0, 0, 1024})},
    {"rewriting", "rewriting", {4, 1, 1}, {16, 1, 1}, {A, B, 0}, {.layout_count = 0}},
    /* The interpreter cannot run those from here on. */
    {"indirect", "indirect", {4, 1, 1}, {32, 1, 1}, {A, B}, {.layout_count = 0}},
    {"tiled", "tiled", {4, 1, 1}, {32, 1, 1}, {A, B}, {.layout_count = 0}},
    {"shuffled", "shuffled", {4, 1, 1}, {32, 1, 1}, {A, B}, {.layout_count = 0}},
    {"calling", "calling", {4, 1, 1}, {32, 1, 1}, {A, B}, PLAN(PLANES(0, 8, 8, 4))},
    {"bounded", "bounded", {8, 1, 1}, {128, 1, 1}, {A, B}, {.layout_count = 0}},
};
const size_t launch_case_count = WG_COUNT(launch_cases);

void require(struct wg_error *error)
{
    if (error)
        fail_msg("%s", error->message);
}

struct machine fixture_machine(const struct fixture *fixture)
{
    struct machine machine = {.base = BASE, .bytes = ARRAYS * ARRAY_BYTES + SPARE_BYTES};
    machine.memory = wg_allocate(machine.bytes, 1);
    const char *kernel = fixture->launch->kernel;
    bool has_keys =
        !strcmp(kernel, "gather_some") || !strcmp(kernel, "search") || !strcmp(kernel, "histogram");
    for (uint32_t i = 0; i < ARRAYS * ARRAY_BYTES / 4; i++) {
        uint32_t key = wg_mix32(i) >> 27;
        float real = (float)(wg_mix32(i) >> 20) / 4096;
        memcpy(machine.memory + 4 * i, has_keys && i < ARRAY_BYTES / 4 ? (void *)&key : &real, 4);
    }
    return machine;
}

static void measure_reach(struct fixture *fixture)
{
    const struct launch_case *launch = fixture->launch;
    WG_AUTO_FREE char *ptx = wg_reach_module(fixture->target);
    if (!ptx)
        return;
    struct machine machine = fixture_machine(fixture);
    machine.variable_bytes = wg_reach_bytes(fixture->target);
    machine.variable = wg_allocate(machine.variable_bytes, 1);
    require(interpret(ptx, launch->kernel, launch->grid, launch->block,
                      (const uint8_t *)launch->arguments, &machine));
    wg_reach_learn(fixture->target, machine.variable);
    free(machine.variable);
    free(machine.memory);
}

struct fixture *fixture_create(const char *name, bool measures)
{
    struct fixture *fixture = wg_allocate(1, sizeof *fixture);
    const struct launch_case *launch = launch_cases;
    while (strcmp(launch->name, name) != 0)
        launch++;
    fixture->launch = launch;
    for (uint64_t i = 0; i < ARRAYS; i++)
        fixture->allocations[i] =
            (struct wg_address_range){BASE + i * ARRAY_BYTES, BASE + (i + 1) * ARRAY_BYTES};
    struct wg_target_launch described = {.name = launch->kernel,
                                         .registers = 40,
                                         .sm_count = 1,
                                         .arguments = (const uint8_t *)launch->arguments,
                                         .argument_bytes = sizeof launch->arguments,
                                         .allocations = fixture->allocations,
                                         .allocation_count = ARRAYS,
                                         .plan = &launch->plan};
    memcpy(described.grid, launch->grid, sizeof described.grid);
    memcpy(described.block, launch->block, sizeof described.block);
    require(wg_ptx_module_parse(test_kernels_ptx, strlen(test_kernels_ptx), &fixture->module));
    fixture->target = wg_target_create(&described, fixture->module, NULL);
    require(wg_target_needs_code(fixture->target));
    if (measures)
        measure_reach(fixture);
    return fixture;
}

void fixture_destroy(struct fixture *fixture)
{
    wg_target_destroy(fixture->target);
    wg_ptx_module_destroy(fixture->module);
    free(fixture);
}

/* Swapping moves the array there or back, and leaves zeros in its place meanwhile. */
static void swap_array(uint8_t *memory, const struct wg_array_move *move, uint64_t address)
{
    for (uint64_t at = 0; at < move->array.end - move->array.begin; at++) {
        uint64_t within = at % move->record_bytes;
        uint64_t to = move->lead_bytes + at / move->record_bytes * move->record_step +
                      within / move->field_bytes * move->field_step + within % move->field_bytes;
        if (to >= move->moved_bytes)
            fail_msg("a byte moves beyond the array's new memory");
        uint8_t *old = &memory[move->array.begin + at - BASE], *new = &memory[address + to - BASE],
                byte = *old;
        *old = *new;
        *new = byte;
    }
}

struct machine fixture_run(const struct fixture *fixture, const struct wg_recipe *recipe)
{
    struct wg_candidate candidate;
    struct machine machine = fixture_machine(fixture);
    require(wg_candidate_build(fixture->target, recipe, &candidate));
    uint64_t addresses[WG_TRIAL_LAYOUTS];
    for (uint32_t i = 0; i < candidate.edit.layout_count; i++) {
        addresses[i] = BASE + ARRAYS * ARRAY_BYTES + i * (SPARE_BYTES / 2);
        swap_array(machine.memory, &candidate.moves[i], addresses[i]);
    }
    WG_AUTO_FREE char *rewritten = wg_candidate_module(&candidate);
    WG_AUTO_FREE char *original = rewritten ? NULL : wg_ptx_code_print(fixture->target->code);
    WG_AUTO_FREE uint8_t *arguments = wg_candidate_arguments(&candidate, addresses);
    require(wg_error_wrap(interpret(rewritten ? rewritten : original, fixture->launch->kernel,
                                    candidate.edit.grid, candidate.edit.block, arguments, &machine),
                          "%s with cures %#x", fixture->launch->name, recipe->cures));
    for (uint32_t i = 0; i < candidate.edit.layout_count; i++)
        swap_array(machine.memory, &candidate.moves[i], addresses[i]);
    wg_candidate_clear(&candidate);
    return machine;
}
