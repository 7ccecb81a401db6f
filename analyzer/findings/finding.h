/* Making and pricing one finding. */
#pragma once

#include <stdlib.h>

#include "analyzer/findings/cost.h"

/* Some sites of one kernel, by offset. */
struct wg_sites {
    size_t *items;
    size_t count;
};

static inline void wg_sites_clear(struct wg_sites *sites)
{
    free(sites->items);
}

/* The site with the greatest wg_site_weight. There must be one. */
size_t wg_worst_site(const struct wg_kernel_analysis *analysis, struct wg_sites sites);

/* Appends a finding about `sites`, located and totalled, with everything else unknown. The pointer
 * is good until the next is added. */
struct wg_finding *wg_finding_add(const struct wg_kernel_analysis *analysis, const char *pattern,
                                  const char *summary, struct wg_sites sites,
                                  struct wg_kernel_report *kernel);
void wg_finding_clear(struct wg_finding *finding);

void wg_finding_set_array(const struct wg_array *array, struct wg_finding *finding);

/* The share of the kernel's predicted time that is saved if it takes `cured_us`; NAN with it. */
double wg_saved_share(const struct wg_kernel_analysis *analysis, double cured_us);

/* `share`, or more for a kernel so short that the model cannot resolve that share of it. */
double wg_least_share(const struct wg_kernel_analysis *analysis, double share);

/* Sets the saving, and the verdict that it earns alone. With NAN, says why there is none. */
void wg_finding_price(const struct wg_kernel_analysis *analysis, double cured_us,
                      struct wg_finding *finding);

/* Adds a sentence to the advice, which may be the first. */
void wg_finding_advise(struct wg_finding *finding, const char *format, ...) WG_PRINTF(2);

/* Puts "Leave it" and `reason`, a clause, in front of a harmless finding's advice. `twin` is NULL,
 * or the label of an array whose cure may have to be applied to this one too. */
void wg_finding_leave(const struct wg_kernel_analysis *analysis, const char *reason,
                      const char *twin, struct wg_finding *finding);

/* Such as "loads from argument 1" or "stores to argument 0". The caller frees it. */
char *wg_describe_accesses(const struct wg_kernel_analysis *analysis, struct wg_sites sites);
