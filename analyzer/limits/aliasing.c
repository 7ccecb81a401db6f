/* A store that might alias a loop's loads keeps the compiler from making them early. */
#include <sys/param.h>

#include "analyzer/cures/loading_ahead.h"
#include "analyzer/dataflow/loops.h"
#include "analyzer/limits/limit.h"
#include "base/memory.h"
#include "isa/operands.h"

/* The compiler unrolls by 4 at least, which is how many steps it would then load at once. */
enum { STEPS = 4 };

static bool overlaps_written(const struct wg_kernel_report *kernel, const struct wg_array_use *use)
{
    for (const struct wg_array_use *other = kernel->uses; other < kernel->uses + kernel->use_count;
         other++)
        if (other->is_written && other->address + other->begin < use->address + use->end &&
            use->address + use->begin < other->address + other->end)
            return true;
    return false;
}

/* A load from an array that nothing writes, which the compiler does not know. */
static bool is_held_back(const struct wg_kernel_analysis *analysis,
                         const struct wg_kernel_report *kernel, size_t site)
{
    const struct wg_site *at = &analysis->trace->sites[site];
    const struct wg_array_use *use = &kernel->uses[analysis->arrays.of_site[site]];
    return at->access == WG_ACCESS_LOAD && use->argument_offset >= 0 &&
           !overlaps_written(kernel, use) &&
           !wg_operands_decode(analysis->kernel->code + at->offset).is_read_only_load;
}

/* Those that wait behind a store in the loop. Returns how many stores hold some back. */
static size_t find_held_loads(const struct wg_kernel_analysis *analysis,
                              const struct wg_kernel_report *kernel, struct wg_loop loop,
                              struct wg_sites *loads, size_t *store)
{
    size_t holders = 0;
    bool is_new_store = false;
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        const struct wg_site *at = &analysis->trace->sites[site];
        if (analysis->arrays.of_site[site] == WG_NO_ARRAY || !wg_loop_holds(loop, at->offset) ||
            at->offset % WG_INSTRUCTION_BYTES != 0)
            continue;
        if (at->access == WG_ACCESS_STORE) {
            is_new_store = true;
            *store = site;
        } else if ((is_new_store || holders > 0) && is_held_back(analysis, kernel, site)) {
            holders += is_new_store;
            is_new_store = false;
            *WG_APPEND(loads->items, loads->count) = site;
        }
    }
    return holders;
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    size_t busiest = wg_busiest_looping_site(analysis), store = 0;
    if (analysis->unpriced || busiest == WG_NO_LOOPING_SITE)
        return;
    struct wg_loop loop = wg_loop_around(analysis->kernel, analysis->trace->sites[busiest].offset);
    WG_CLEANUP(wg_sites_clear) struct wg_sites loads = {0};
    size_t holders = find_held_loads(analysis, kernel, loop, &loads, &store);
    if (holders == 0 || wg_loop_dependence(analysis, busiest) == WG_STEPS_RECUR_IN_MEMORY)
        return;
    double cured_us = wg_predict_loading_ahead(analysis, MIN(holders + 1, STEPS));
    if (!(wg_saved_share(analysis, cured_us) >= wg_least_share(analysis, WG_WORTHWHILE_SHARE)))
        return;
    struct wg_finding *finding = wg_finding_add(
        analysis, "aliasing",
        "Pointers that might overlap make each step of a loop wait for the one before.", loads,
        kernel);
    WG_CLEANUP(wg_notes_clear) struct wg_notes labels = {0};
    for (size_t argument = 0; argument < analysis->recorded->recording.arguments.count; argument++)
        for (const struct wg_array *array = analysis->arrays.items;
             array < analysis->arrays.items + analysis->arrays.count; array++)
            if (array->argument_offset >= 0 && array->argument == argument)
                wg_notes_add(&labels, "%s", array->label);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(analysis, loads),
                      *arrays = wg_sentence_list(&labels);
    finding->description =
        wg_format("%s wait behind stores to %s, which the compiler must take to overlap them",
                  accesses, analysis->arrays.items[analysis->arrays.of_site[store]].label);
    finding->advice = wg_format("Declare %s as T *__restrict__.", arrays);
    finding->cures = WG_CURE(RESTRICT);
    wg_finding_price(analysis, cured_us, finding);
}

const struct wg_limit wg_limit_aliasing = {find};
