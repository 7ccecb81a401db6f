#include "analyzer/cures/loading_ahead.h"

void wg_load_ahead(struct wg_variant *variant, uint32_t steps)
{
    variant->kernel.change.rounds_ahead = steps;
}

double wg_predict_loading_ahead(const struct wg_kernel_analysis *analysis, uint32_t steps)
{
    struct wg_variant variant;
    wg_variant_init(analysis->kernel, &variant);
    wg_load_ahead(&variant, steps);
    double time_us = wg_predict_variant(analysis, &variant.kernel);
    wg_variant_clear(&variant);
    return time_us;
}
