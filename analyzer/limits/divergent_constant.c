#include "analyzer/findings/locations.h"
#include "analyzer/limits/limit.h"
#include "base/memory.h"
#include "isa/operands.h"
#include "model/calibration.h"

static struct wg_operands operands_of(const struct wg_kernel *kernel, size_t divergence)
{
    return wg_operands_decode(kernel->code + kernel->divergences[divergence].offset);
}

static double executions_of(const struct wg_kernel *kernel, size_t divergence)
{
    for (size_t i = 0; i < kernel->count_count; i++)
        if (kernel->counts[i].offset == kernel->divergences[divergence].offset)
            return (double)kernel->counts[i].warps;
    return 0;
}

/* From global memory, each address costs L1 at most a tag. */
static double predict_cured(const struct wg_kernel_analysis *analysis)
{
    if (analysis->unpriced)
        return NAN;
    const struct wg_parameters *parameters = analysis->calibration->parameters;
    double ratio = parameters->l1_cycles * parameters->l1_tag_cycles /
                   (parameters->constant_cycles / WG_SCHEDULERS);
    struct wg_kernel cured = *analysis->kernel;
    WG_AUTO_FREE struct wg_divergence *fewer =
        wg_duplicate(cured.divergences, cured.divergence_count, sizeof *fewer);
    for (size_t i = 0; i < cured.divergence_count; i++)
        if (!operands_of(&cured, i).matches)
            fewer[i].passes = fmax(1, fewer[i].passes * ratio);
    cured.divergences = fewer;
    return wg_predict_variant(analysis, &cured);
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    const struct wg_kernel *code = analysis->kernel;
    double loads = 0, passes = 0;
    for (size_t i = 0; i < code->divergence_count; i++) {
        double executions = operands_of(code, i).matches ? 0 : executions_of(code, i);
        loads += executions;
        passes += executions * code->divergences[i].passes;
    }
    if (loads == 0)
        return;
    double cured_us = predict_cured(analysis);
    if (wg_saved_share(analysis, cured_us) < wg_least_share(analysis, WG_WORTHWHILE_SHARE))
        return;
    struct wg_finding *finding =
        wg_finding_add(analysis, "divergent-constant",
                       "Constant memory serves a warp's different addresses one after another.",
                       (struct wg_sites){0}, kernel);
    bool is_parameter = true;
    for (size_t i = 0; i < code->divergence_count; i++) {
        if (operands_of(code, i).matches)
            continue;
        wg_finding_locate_instruction(analysis, code->divergences[i].offset, executions_of(code, i),
                                      finding);
        is_parameter &= operands_of(code, i).bank == 0;
    }
    finding->description =
        wg_format("loads from %s are indexed by lane, so each takes about %.0f passes",
                  is_parameter ? "a parameter" : "constant memory", passes / loads);
    finding->advice =
        wg_format("Keep the table in global memory instead of %s, and read it through a const "
                  "__restrict__ pointer, so that L1 serves the lanes together.",
                  is_parameter ? "passing it by value" : "__constant__");
    finding->cures = WG_CURE(GLOBAL_TABLE);
    wg_notes_add(&finding->notes,
                 "No trace sees these addresses: the lanes' indices are taken to differ "
                 "as far as the code lets them.");
    wg_finding_price(analysis, cured_us, finding);
}

const struct wg_limit wg_limit_divergent_constant = {find};
