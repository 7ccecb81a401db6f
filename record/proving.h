/* Proving cures: the program runs again, and the trials of its costliest kernels join its profile.
 */
#pragma once

#include "db/profile.h"
#include "record/child.h"

enum { WG_DEFAULT_PROVING_S = 120 };

struct wg_proving {
    const char *path;
    const struct wg_profile *profile; /* Opened from that file alone. */
    char *const *argv;                /* NULL for the program that it has recorded. */
    const char *kernel;               /* A pattern as for `profile -k`; "" for all. */
    double budget_s;                  /* For trials. */
    uint64_t snapshot_limit_bytes;    /* On the host; 0 for the default. */
    bool kills;                       /* Ends the program after its last snapshot. */
    int input;                        /* The program's stdin. */
};

struct wg_proving_result {
    struct wg_outcome outcome;
    size_t wanted_classes, tried_classes, trials;
};

/* The profile is changed only if it succeeds. After an interruption it succeeds with the trials
 * that had finished. */
struct wg_error *wg_prove(const struct wg_proving *proving, struct wg_proving_result *result);
