#include "analyzer/limits/limit.h"

/* The two that may advise another block shape come last: see wg_shape_matters. */
const struct wg_limit *const wg_limits[] = {
    &wg_limit_host_memory,
    &wg_limit_divergent_constant,
    &wg_limit_contended_atomic,
    &wg_limit_bank_conflict,
    &wg_limit_stack_copy,
    &wg_limit_spill,
    &wg_limit_double_math,
    &wg_limit_aliasing,
    &wg_limit_poor_reuse,
    &wg_limit_low_parallelism,
    NULL,
};

bool wg_shape_matters(const struct wg_kernel_analysis *analysis,
                      const struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < kernel->finding_count; i++)
        if (kernel->findings[i].verdict == WG_VERDICT_FIX)
            return false;
    return analysis->ranking.count > 0 &&
           wg_saved_share(analysis, analysis->ranking.shapes[0].predicted_us) >=
               wg_least_share(analysis, WG_WORTHWHILE_SHARE);
}
