/* A store that might alias a loop's loads keeps the compiler from making them early, and
 * from keeping the stored value in a register. */
#include <sys/param.h>

#include "analyzer/cures/loading_ahead.h"
#include "analyzer/cures/totals.h"
#include "analyzer/dataflow/loops.h"
#include "analyzer/limits/limit.h"
#include "base/memory.h"
#include "isa/operands.h"
#include "isa/sass.h"

enum { ROOMY_REGISTERS = 64 };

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

static bool is_in_loop(const struct wg_kernel_analysis *analysis, struct wg_loop loop, size_t site)
{
    int64_t offset = analysis->trace->sites[site].offset;
    return analysis->arrays.of_site[site] != WG_NO_ARRAY && wg_loop_holds(loop, offset) &&
           offset % WG_INSTRUCTION_BYTES == 0;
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
        if (!is_in_loop(analysis, loop, site))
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

/* The assembler aims at full occupancy, which a grid of under half a wave cannot use. */
static bool has_registers_to_spare(const struct wg_kernel_analysis *analysis)
{
    return analysis->language == WG_CUDA && analysis->prediction.waves <= 0.5 &&
           analysis->geometry->registers <= ROOMY_REGISTERS / 2;
}

static struct wg_finding *add_finding(const struct wg_kernel_analysis *analysis,
                                      struct wg_sites sites, struct wg_kernel_report *kernel)
{
    struct wg_finding *finding = wg_finding_add(
        analysis, "aliasing",
        "Pointers that might overlap make each step of a loop wait for the one before.", sites,
        kernel);
    WG_CLEANUP(wg_notes_clear) struct wg_notes labels = {0};
    for (size_t argument = 0; argument < analysis->recorded->recording.arguments.count; argument++)
        for (const struct wg_array *array = analysis->arrays.items;
             array < analysis->arrays.items + analysis->arrays.count; array++)
            if (array->argument_offset >= 0 && array->argument == argument)
                wg_notes_add(&labels, "%s", array->label);
    WG_AUTO_FREE char *arrays = wg_sentence_list(&labels);
    finding->advice = wg_format("Declare %s as T *__restrict__.", arrays);
    if (has_registers_to_spare(analysis))
        wg_sentence_add(&finding->advice,
                        "Put __maxnreg__(%d) before the kernel's name too, or the assembler may "
                        "keep to %u registers and make few loads early.",
                        ROOMY_REGISTERS, analysis->geometry->registers);
    finding->cures = WG_CURE(RESTRICT);
    return finding;
}

static double predict_restricted(const struct wg_kernel_analysis *analysis, uint32_t steps)
{
    WG_CLEANUP(wg_variant_clear) struct wg_variant variant;
    wg_variant_init(analysis->kernel, &variant);
    wg_load_ahead(analysis, wg_restrict_loop(analysis, steps, &variant), &variant);
    return wg_predict_variant(analysis, &variant.kernel);
}

/* The compiler moves no load past a barrier, and few past a branch. */
static bool is_straight(const struct wg_kernel *kernel, struct wg_loop loop)
{
    for (int64_t offset = loop.begin; offset + WG_INSTRUCTION_BYTES < loop.end;
         offset += WG_INSTRUCTION_BYTES) {
        enum wg_unit unit =
            wg_instruction_at(kernel->code, kernel->code_bytes, offset, kernel->architecture).unit;
        if (unit == WG_UNIT_BRANCH || unit == WG_UNIT_BARRIER)
            return false;
    }
    return true;
}

static bool report_held_loads(const struct wg_kernel_analysis *analysis, struct wg_loop loop,
                              struct wg_kernel_report *kernel)
{
    WG_CLEANUP(wg_sites_clear) struct wg_sites loads = {0};
    size_t store = 0, holders = find_held_loads(analysis, kernel, loop, &loads, &store);
    if (holders == 0)
        return false;
    double cured_us = predict_restricted(analysis, MIN(holders + 1, WG_UNROLLED_STEPS));
    if (!(wg_saved_share(analysis, cured_us) >= wg_least_share(analysis, WG_WORTHWHILE_SHARE)))
        return false;
    struct wg_finding *finding = add_finding(analysis, loads, kernel);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(analysis, loads);
    finding->description =
        wg_format("%s wait behind stores to %s, which the compiler must take to overlap them",
                  accesses, analysis->arrays.items[analysis->arrays.of_site[store]].label);
    finding->saving_is_bound = !is_straight(analysis->kernel, loop);
    wg_finding_price(analysis, cured_us, finding);
    return true;
}

/* The stores that go to the same element at every step, if the loop has a load that might see it.
 */
static struct wg_sites find_repeated_stores(const struct wg_kernel_analysis *analysis,
                                            const struct wg_kernel_report *kernel,
                                            struct wg_loop loop)
{
    struct wg_sites stores = {0};
    bool has_load = false;
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        if (!is_in_loop(analysis, loop, site))
            continue;
        has_load |= is_held_back(analysis, kernel, site);
        if (wg_stores_a_total(analysis, site))
            *WG_APPEND(stores.items, stores.count) = site;
    }
    stores.count = has_load ? stores.count : 0;
    return stores;
}

static double share_of_requests(const struct wg_trace *trace, struct wg_sites sites)
{
    double all = 0, own = 0;
    for (size_t site = 0; site < trace->site_count; site++)
        all += (double)trace->sites[site].requests;
    for (size_t i = 0; i < sites.count; i++)
        own += (double)trace->sites[sites.items[i]].requests;
    return own / all;
}

/* Where other limits hide what these stores cost, the model's word is not enough to leave them. */
static void report_repeated_stores(const struct wg_kernel_analysis *analysis, struct wg_loop loop,
                                   struct wg_kernel_report *kernel)
{
    WG_CLEANUP(wg_sites_clear)
    struct wg_sites stores = find_repeated_stores(analysis, kernel, loop);
    if (stores.count == 0 || share_of_requests(analysis->trace, stores) < WG_WORTHWHILE_SHARE ||
        analysis->prediction.bound == WG_RESOURCE_LAUNCH)
        return;
    struct wg_finding *finding = add_finding(analysis, stores, kernel);
    WG_AUTO_FREE char *accesses = wg_describe_accesses(analysis, stores);
    finding->description = wg_format("%s write the same element at every step of a loop, since "
                                     "the compiler must take its loads to overlap it",
                                     accesses);
    wg_sentence_add(
        &finding->advice,
        "Keep the running value in a local variable, and store it once after the loop.");
    double cured_us = predict_restricted(analysis, WG_UNROLLED_STEPS);
    if (wg_saved_share(analysis, cured_us) >= wg_least_share(analysis, WG_WORTHWHILE_SHARE))
        wg_finding_price(analysis, cured_us, finding);
    else
        wg_notes_add(&finding->notes, "Not priced: other limits hide what these stores cost. "
                                      "'warpgauge prove' measures the cure.");
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    size_t busiest = wg_busiest_looping_site(analysis);
    if (analysis->unpriced || busiest == WG_NO_LOOPING_SITE ||
        wg_loop_dependence(analysis, busiest) == WG_STEPS_RECUR_IN_MEMORY)
        return;
    struct wg_loop loop = wg_loop_around(analysis->kernel, analysis->trace->sites[busiest].offset);
    if (!report_held_loads(analysis, loop, kernel))
        report_repeated_stores(analysis, loop, kernel);
}

const struct wg_limit wg_limit_aliasing = {find};
