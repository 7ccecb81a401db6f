/* Reports made by hand, so that the writers meet cases that no recording has. A sample owns all
 * that it points to. */
#pragma once

#include "analyzer/report.h"

struct sample {
    struct wg_report report;
    struct wg_profile profile;
    struct wg_device device;
    struct wg_source source;
    void **owned;
    size_t owned_count;
};

struct sample *sample_create(size_t most_kernels);
void sample_destroy(struct sample **sample); /* For WG_CLEANUP. */

/* Frees `memory` with the sample, and returns it. */
void *sample_own(struct sample *sample, void *memory);

/* Adds a traced kernel of 8 launches, whose measured and predicted times are both `time_us`. */
struct wg_kernel_report *sample_kernel(struct sample *sample, const char *name, double time_us);
struct wg_class *sample_class(struct sample *sample, const struct wg_kernel_report *kernel);

/* Leaves the kernel with nothing but its measured time. */
void sample_forget(struct wg_kernel_report *kernel);

/* Adds a coalescing finding at line 3 of the sample's source, up to eight to a kernel. */
struct wg_finding *sample_finding(struct sample *sample, struct wg_kernel_report *kernel,
                                  const char *pattern, enum wg_verdict verdict, double saved_us);

/* Works out totals, shares and actions, and gives the report. */
const struct wg_report *sample_finish(struct sample *sample);
