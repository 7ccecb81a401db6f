#include "analyzer/patterns/pattern.h"

/* Re-tiling comes last, since it replaces the sample that the other cures rewrite. */
const struct wg_pattern *const wg_patterns[] = {
    &wg_pattern_masked,       &wg_pattern_transposed,
    &wg_pattern_swapped_axes, &wg_pattern_per_thread_run,
    &wg_pattern_struct,       &wg_pattern_strided,
    &wg_pattern_misaligned,   &wg_pattern_irregular,
    &wg_pattern_narrow_block, NULL,
};
