#include "analyzer/findings/locations.h"
#include "analyzer/limits/limit.h"
#include "base/memory.h"
#include "model/calibration.h"

/* From global memory, each address costs L1 at most a tag. */
static double predict_cured(const struct wg_kernel_analysis *analysis)
{
    if (analysis->unpriced)
        return NAN;
    const struct wg_parameters *parameters = analysis->calibration->parameters;
    struct wg_kernel cured = *analysis->kernel;
    cured.constant_passes *= parameters->l1_cycles * parameters->l1_tag_cycles /
                             (parameters->constant_cycles / WG_SCHEDULERS);
    return wg_predict_variant(analysis, &cured);
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    if (analysis->divergent_constant_count == 0)
        return;
    double cured_us = predict_cured(analysis), loads = 0;
    if (wg_saved_share(analysis, cured_us) < wg_least_share(analysis, WG_WORTHWHILE_SHARE))
        return;
    struct wg_finding *finding =
        wg_finding_add(analysis, "divergent-constant",
                       "Constant memory serves a warp's different addresses one after another.",
                       (struct wg_sites){0}, kernel);
    bool is_parameter = true;
    for (size_t i = 0; i < analysis->divergent_constant_count; i++) {
        const struct wg_divergent_constant *load = &analysis->divergent_constants[i];
        wg_finding_locate_instruction(analysis, load->offset, load->executions, finding);
        loads += load->executions;
        is_parameter &= load->is_parameter;
    }
    finding->description =
        wg_format("loads from %s are indexed by lane, so each takes about %.0f passes",
                  is_parameter ? "a parameter" : "constant memory",
                  analysis->kernel->constant_passes / loads);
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
