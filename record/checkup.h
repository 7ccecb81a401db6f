/* What `profile` needs of this machine, checked one thing at a time. */
#pragma once

#include <stddef.h>

enum wg_health {
    WG_HEALTHY,
    WG_DEGRADED, /* Profiles can be made, but something is lost or takes longer. */
    WG_BROKEN,
};

struct wg_check {
    const char *topic;
    enum wg_health health;
    char *text; /* What was found, or the problem and its cure. */
};

struct wg_checkup {
    struct wg_check *checks;
    size_t count;
};

/* Leaves out the checks that need a missing driver or GPU. Changes nothing. */
struct wg_checkup wg_checkup_run(const char *calibration_store);
void wg_checkup_clear(struct wg_checkup *checkup);
