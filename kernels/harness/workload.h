/* The command line that all workloads share: --variant, --list, --check, --help and sweeps. */
#ifndef WG_KERNELS_WORKLOAD_H
#define WG_KERNELS_WORKLOAD_H

#include "kernels/harness/option.h"

#define WG_WORKLOAD_MOST_OPTIONS 16

struct wg_solver_variant {
    const char *name;
    const char *summary;
    bool on_cpu; /* Needs no GPU, and is not part of "all". */
};

struct wg_workload {
    const char *summary;
    const char *example; /* Arguments for the help's example. */
    const struct wg_solver_variant *variants;
    int variant_count;                                  /* At most 32. */
    struct wg_option options[WG_WORKLOAD_MOST_OPTIONS]; /* Those in use have a name. */
    /* Both take a position in `variants`, and find the options' values in place. */
    void (*run)(int variant);
    bool (*check)(int variant);
};

/* Runs or checks each chosen variant with each combination of option values. Returns the exit
 * status. */
int wg_workload_main(const struct wg_workload *workload, int argc, char **argv);

#endif
