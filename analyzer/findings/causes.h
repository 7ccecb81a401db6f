/* Sorts a kernel's wasteful global sites by array and pattern. */
#pragma once

#include "analyzer/patterns/pattern.h"

enum { WG_MAX_CAUSES = 64 }; /* Each costs several predictions. */

struct wg_cause {
    const struct wg_pattern *pattern;
    struct wg_sites sites;
    bool is_guess; /* No request of these sites was sampled, so only their totals are known. */
    enum wg_remedy remedy;
    size_t finding; /* Index in wg_kernel_report.findings. */
};

struct wg_causes {
    struct wg_cause *items; /* In the order of wg_patterns. */
    size_t count;
};

/* Adds an unpriced finding to `kernel` for each cause. Release the result with wg_causes_clear. */
struct wg_causes wg_causes_find(const struct wg_kernel_analysis *analysis,
                                struct wg_kernel_report *kernel);
void wg_causes_clear(struct wg_causes *causes);
