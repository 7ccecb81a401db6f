/* Making and pricing one finding. */
#pragma once

#include <stdlib.h>

#include "analyzer/findings/cost.h"
#include "analyzer/sentences.h"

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

void wg_finding_set_array(const struct wg_kernel_analysis *analysis, size_t index,
                          struct wg_finding *finding);

/* Says which layout of its array would cure it, unless the sizes make none. */
void wg_finding_wish(struct wg_layout layout, struct wg_finding *finding);

/* The share of the kernel's predicted time that is saved if it takes `cured_us`; NAN with it. */
double wg_saved_share(const struct wg_kernel_analysis *analysis, double cured_us);

/* `share`, or more for a kernel so short that the model cannot resolve that share of it. */
double wg_least_share(const struct wg_kernel_analysis *analysis, double share);

/* Sets the saving, and the verdict that it earns alone. With NAN, says why there is none. */
void wg_finding_price(const struct wg_kernel_analysis *analysis, double cured_us,
                      struct wg_finding *finding);

/* Puts a sentence on why to leave it in front of the advice, and takes that away again. */
void wg_finding_dissuade(struct wg_finding *finding, const char *format, ...) WG_PRINTF(2);
void wg_finding_restore_advice(struct wg_finding *finding);

/* Puts "Leave it" and `reason`, a clause, in front of a harmless finding's advice. `twin` is NULL,
 * or the label of an array whose cure may have to be applied to this one too. */
void wg_finding_leave(const char *reason, const char *twin, struct wg_finding *finding);

/* Such as "loads from argument 1" or "stores to argument 0". The caller frees it. */
char *wg_describe_accesses(const struct wg_kernel_analysis *analysis, struct wg_sites sites);
