#include "analyzer/findings/locations.h"
#include "analyzer/limits/limit.h"
#include "base/memory.h"
#include "isa/operands.h"

/* Wide loads may be vectors of floats, but a kernel that works on doubles would have some. */
static bool has_float_data(const struct wg_kernel_analysis *analysis)
{
    const double tolerated_share = 0.05; /* Such as a total, or a table of pointers. */
    double all = 0, wide = 0;
    for (size_t i = 0; i < analysis->trace->site_count; i++) {
        const struct wg_site *site = &analysis->trace->sites[i];
        all += site->space == WG_SPACE_GLOBAL ? (double)site->lanes : 0;
        wide += site->space == WG_SPACE_GLOBAL && site->width_bytes == sizeof(double)
                    ? (double)site->lanes
                    : 0;
    }
    return wide <= tolerated_share * all;
}

static enum wg_effect effect_of(const struct wg_kernel *kernel, const struct wg_count *count)
{
    return (uint64_t)count->offset + WG_INSTRUCTION_BYTES <= kernel->code_bytes && count->warps > 0
               ? wg_operands_decode(kernel->code + count->offset).effect
               : WG_EFFECT_UNKNOWN;
}

static double predict_in_float(const struct wg_kernel_analysis *analysis)
{
    /* A division or a root refines its first guess with eight instructions, and in float with about
     * half as many. */
    enum { SPARED_REFINEMENTS = 4 };
    struct wg_kernel cured = *analysis->kernel;
    WG_AUTO_FREE unsigned char *code = wg_duplicate(cured.code, cured.code_bytes, 1);
    WG_AUTO_FREE struct wg_count *counts =
        wg_duplicate(cured.counts, cured.count_count, sizeof *counts);
    unsigned spared = 0;
    for (struct wg_count *count = counts; count < counts + cured.count_count; count++) {
        enum wg_effect effect = effect_of(&cured, count);
        if (effect == WG_EFFECT_UNKNOWN)
            continue;
        spared += wg_operands_decode(code + count->offset).seeds_double * SPARED_REFINEMENTS;
        bool is_spared = wg_instruction_to_float(code + count->offset) && spared > 0;
        spared -= is_spared;
        if (is_spared || effect == WG_EFFECT_WIDEN || effect == WG_EFFECT_NARROW)
            count->warps = count->threads = 0;
    }
    cured.code = code;
    cured.counts = counts;
    return wg_predict_variant(analysis, &cured);
}

static void find(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    const struct wg_kernel *code = analysis->kernel;
    double widenings = 0, narrowings = 0;
    for (const struct wg_count *count = code->counts; count < code->counts + code->count_count;
         count++) {
        enum wg_effect effect = effect_of(code, count);
        widenings += effect == WG_EFFECT_WIDEN ? (double)count->warps : 0;
        narrowings += effect == WG_EFFECT_NARROW ? (double)count->warps : 0;
    }
    if (widenings == 0 || narrowings == 0 || analysis->unpriced || !has_float_data(analysis))
        return;
    double cured_us = predict_in_float(analysis);
    /* The price is low, since the code keeps the registers and the order that doubles gave it. */
    double enough = wg_least_share(analysis, WG_WORTHWHILE_SHARE / 2);
    if (!(wg_saved_share(analysis, cured_us) >= enough))
        return;
    struct wg_finding *finding =
        wg_finding_add(analysis, "double-math",
                       "Floats are widened, computed on in double precision and narrowed again.",
                       (struct wg_sites){0}, kernel);
    for (const struct wg_count *count = code->counts; count < code->counts + code->count_count;
         count++)
        if (effect_of(code, count) == WG_EFFECT_WIDEN)
            wg_finding_locate_instruction(analysis, count->offset, (double)count->warps, finding);
    double warps =
        (double)wg_geometry_blocks(analysis->geometry) * wg_geometry_warps(analysis->geometry);
    finding->description =
        wg_format("float data goes through double precision, with %.0f conversions in each thread",
                  (widenings + narrowings) / warps);
    finding->advice =
        wg_format("Write constants as floats, such as 0.5f, declare no doubles, and call the "
                  "float functions, such as sqrtf and powf.");
    finding->cures = WG_CURE(FLOAT_MATH);
    wg_finding_price(analysis, cured_us, finding);
    finding->verdict = WG_VERDICT_FIX;
}

const struct wg_limit wg_limit_double_math = {find};
