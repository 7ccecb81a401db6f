/* The readers of fatbins and of PTX, the data flow, and every cure on what they make of it. */
#include "isa/ptx/containers.h"
#include "replay/cures/reach.h"
#include "replay/trials/search.h"

enum { WORDS = 16, KERNELS = 4 };

static void try_cures(const struct wg_ptx_module *module, const char *name)
{
    static const struct wg_trial_plan plan = {
        .layouts = {{WG_TRIAL_STRUCT_OF_ARRAYS, 0, 0, 20, 4, 0, 0, 0, 0},
                    {WG_TRIAL_PAD, 1, 8, 76, 0, 96, 4, 0, 0}},
        .layout_count = 2};
    uint64_t arguments[WORDS];
    struct wg_address_range allocations[WORDS];
    for (uint64_t i = 0; i < WORDS; i++) {
        arguments[i] = (i + 1) << 40 | 64;
        allocations[i] = (struct wg_address_range){arguments[i], arguments[i] + (1 << 20)};
    }
    struct wg_target_launch launch = {.name = name,
                                      .grid = {64, 4, 1},
                                      .block = {32, 4, 1},
                                      .registers = 200,
                                      .sm_count = 1,
                                      .arguments = (uint8_t *)arguments,
                                      .argument_bytes = sizeof arguments,
                                      .allocations = allocations,
                                      .allocation_count = WORDS,
                                      .plan = &plan};
    struct wg_target *target = wg_target_create(&launch, module, "");
    free(wg_reach_module(target));
    struct wg_search search = {.target = target};
    wg_search_next(&search);
    for (size_t i = 0; i < search.count; i++) {
        struct wg_candidate candidate;
        struct wg_error *error = wg_candidate_build(target, &search.entries[i].recipe, &candidate);
        if (!error)
            free(wg_candidate_module(&candidate));
        wg_error_destroy(error);
        wg_candidate_clear(&candidate);
    }
    wg_search_clear(&search);
    wg_target_destroy(target);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct wg_ptx_module *module = NULL;
    wg_error_destroy(
        wg_ptx_find(&(struct wg_ptx_containers){data, size, data, size, 90}, "k", &module));
    wg_ptx_module_destroy(module);
    module = NULL;
    wg_error_destroy(wg_ptx_module_parse(data, size, &module));
    for (size_t i = 0, kernels = 0; module && i < module->item_count && kernels < KERNELS; i++) {
        if (module->items[i].kind == WG_PTX_KERNEL) {
            try_cures(module, module->items[i].name);
            kernels++;
        }
    }
    wg_ptx_module_destroy(module);
    return 0;
}
