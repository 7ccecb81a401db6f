/* A struct that is passed by value is copied to each thread's stack once its address is taken. */
#include "analyzer/findings/locations.h"
#include "analyzer/limits/limit.h"
#include "base/memory.h"
#include "isa/operands.h"

/* Whether the value that an instruction stores came straight from the constant bank of parameters.
 */
static bool stores_parameter(const struct wg_kernel *kernel, int64_t offset)
{
    enum { FURTHEST = 512 };
    if ((uint64_t)offset + WG_INSTRUCTION_BYTES > kernel->code_bytes || offset < 0)
        return false;
    unsigned wanted = wg_operands_decode(kernel->code + offset).sources[1];
    for (int back = 0;
         back < FURTHEST && wanted != WG_ZERO_REGISTER && (offset -= WG_INSTRUCTION_BYTES) >= 0;
         back++) {
        struct wg_operands operands = wg_operands_decode(kernel->code + offset);
        if (wanted - operands.result >= operands.result_count)
            continue;
        if (operands.effect != WG_EFFECT_MOVE)
            return operands.effect == WG_EFFECT_CONSTANT && operands.bank == 0;
        if (operands.reads_uniform)
            return true;
        wanted =
            operands.sources[2] != WG_ZERO_REGISTER ? operands.sources[2] : operands.sources[1];
    }
    return false;
}

/* The argument that is nearest in size to the copy and no scalar; SIZE_MAX if there is none. */
static size_t find_argument(const struct wg_arguments *arguments, double copied_bytes)
{
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->layout[i].size > sizeof(void *) &&
            (best == SIZE_MAX || fabs(arguments->layout[i].size - copied_bytes) <
                                     fabs(arguments->layout[best].size - copied_bytes)))
            best = i;
    return best;
}

struct wg_sites wg_stack_copy_sites(const struct wg_kernel_analysis *analysis)
{
    const double least_share = 0.75;
    struct wg_sites sites = {0};
    double stored = 0, copied = 0;
    for (size_t i = 0; i < analysis->trace->site_count; i++) {
        const struct wg_site *site = &analysis->trace->sites[i];
        if (site->space != WG_SPACE_LOCAL || site->access != WG_ACCESS_STORE)
            continue;
        stored += (double)site->lanes * site->width_bytes;
        if (site->requests > 0 && stores_parameter(analysis->kernel, site->offset)) {
            copied += (double)site->lanes * site->width_bytes;
            *WG_APPEND(sites.items, sites.count) = i;
        }
    }
    const struct wg_arguments *arguments = &analysis->recorded->recording.arguments;
    if (copied < least_share * stored ||
        (arguments->count > 0 && find_argument(arguments, 0) == SIZE_MAX))
        sites.count = 0;
    return sites;
}

static char *name_argument(const struct wg_kernel_analysis *analysis, double copied_bytes)
{
    size_t argument = find_argument(&analysis->recorded->recording.arguments, copied_bytes);
    if (argument == SIZE_MAX)
        return wg_format("a struct parameter");
    WG_AUTO_FREE char *name = wg_parameter_name(&analysis->parameters, argument);
    return name ? wg_format("'%s'", name) : wg_format("argument %zu", argument);
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    WG_CLEANUP(wg_sites_clear) struct wg_sites sites = wg_stack_copy_sites(analysis);
    if (sites.count == 0 ||
        (analysis->recorded->image && analysis->recorded->image->is_debug_build))
        return;
    struct wg_kernel cured = *analysis->kernel;
    cured.change.no_local_memory = true;
    double cured_us = wg_predict_variant(analysis, &cured), bytes = 0;
    if (wg_saved_share(analysis, cured_us) < wg_least_share(analysis, WG_WORTHWHILE_SHARE / 2))
        return;
    for (size_t i = 0; i < sites.count; i++)
        bytes += analysis->trace->sites[sites.items[i]].width_bytes;
    struct wg_finding *finding = wg_finding_add(
        analysis, "stack-copy", "Each thread copies a parameter to its stack.", sites, kernel);
    WG_AUTO_FREE char *name = name_argument(analysis, bytes);
    finding->description = wg_format(
        "each thread copies %.0f bytes of %s to its stack, as its address is taken", bytes, name);
    finding->advice =
        wg_format("Declare %s as const __grid_constant__, so that it is read where it is. More "
                  "registers would not help.",
                  name);
    finding->cures = WG_CURE(GRID_CONSTANT);
    wg_finding_price(analysis, cured_us, finding);
    if (finding->verdict == WG_VERDICT_HARMLESS)
        wg_finding_leave("the copy costs a little", NULL, finding);
}

const struct wg_limit wg_limit_stack_copy = {find};
