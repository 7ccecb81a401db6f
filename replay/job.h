/* What the broker and a replay process say to each other. The process has the channel as its stdin,
 * and is started as: warpgauge-replay ROLE. */
#pragma once

#include "base/trial.h"
#include "collector/snapshot/protocol.h"
#include "collector/spool/config.h"

#define WG_REPLAY_PROGRAM "warpgauge-replay"

/* CUPTI and the Sanitizer API cannot share a process, and either would spoil a trial's times. */
enum wg_replay_role { WG_ROLE_COUNT, WG_ROLE_TRACE, WG_ROLE_PROVE, WG_ROLES };

static inline const char *wg_replay_role_name(enum wg_replay_role role)
{
    static const char *const names[WG_ROLES] = {"count", "trace", "prove"};
    return names[role];
}

/* Without a manifest attached, it starts the context and frees what was kept, and nothing is
 * reported. */
struct wg_job {
    char uuid[sizeof((struct wg_device){0}).uuid];

    /* For trials. */
    uint32_t step;
    double budget_s, program_us;
    uint64_t host_bytes; /* That it may pin, for a copy of the input that the GPU cannot hold. */
    struct wg_trial_plan plan;
    char ptxas[WG_PATH_BYTES]; /* Empty if there is none. */
    /* So many messages follow, each a wg_trial that an earlier process finished before it died. */
    uint32_t done_count;
    const struct wg_trial *done; /* Set by the replay process, once it has read them. */
};

enum wg_job_event {
    WG_JOB_RUNS,        /* Kernels start, which should end within `patience_s`. */
    WG_JOB_PREPARES,    /* They have. */
    WG_JOB_TRIAL_BEGAN, /* `trial` is its outcome, should nothing more be heard. */
    WG_JOB_TRIAL_WITHDRAWN,
    WG_JOB_TRIAL_ENDED,
    WG_JOB_ENDED,   /* All that it had on the GPU is free again. */
    WG_JOB_SPOOLED, /* After an end with `is_spooling`: its results are in the spool. */
};

struct wg_job_report {
    uint32_t event;
    uint32_t trust;        /* An enum wg_trust. */
    uint32_t outcome;      /* An enum wg_replay_outcome. */
    uint32_t is_last;      /* The process ends, as after a fault. */
    uint32_t collided;     /* It has something of its own at the program's addresses. */
    uint32_t was_shut_out; /* It got no context, as when the GPU admits one process. */
    uint32_t may_resume;   /* Another process may go on with the trials. */
    uint32_t is_spooling;  /* The program need not wait for that. */
    double patience_s;
    char reason[WG_TRIAL_REASON_BYTES]; /* A clause, unless the outcome is WG_REPLAY_TRUSTED. */
    struct wg_trial trial;
};
