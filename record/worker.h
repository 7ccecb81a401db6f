/* One replay process, as the broker sees it. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "collector/snapshot/channel.h"
#include "replay/job.h"

/* What all replay processes of a run have in common. */
struct wg_worker_setup {
    const char *program, *spool_folder;
    atomic_bool is_cancelled; /* Ends every wait. */
    bool shows_progress;      /* On stderr, which is a terminal. */
};

/* All zero until it is started, and after it has ended. */
struct wg_worker {
    pid_t pid;
    int channel;
    bool has_worked;  /* So it has a context. */
    bool is_spooling; /* The results of its last job. */
    double deadline_s;
};

/* The replay processes of one GPU. They are started when they are needed. */
struct wg_crew {
    struct wg_worker_setup *setup;
    struct wg_broker_request gpu; /* Its UUID is empty until a program names one. */
    struct wg_worker workers[WG_ROLES];
    int arena; /* That is kept for the next snapshot, unless its size is 0. */
    uint64_t arena_bytes;
};

void wg_crew_start(struct wg_crew *crew, enum wg_replay_role role);

/* Starts the process if need be. If that fails, waiting for its report says so. */
void wg_crew_send(struct wg_crew *crew, enum wg_replay_role role, struct wg_job *job,
                  struct wg_attached files);

/* The next report on a trial, or the job's end. A process that has died or hangs is ended, and
 * gives an end that says so. `activity` is shown if the wait is long. */
struct wg_job_report wg_crew_await(struct wg_crew *crew, enum wg_replay_role role,
                                   const char *activity);

/* Frees the memory that is kept for the next snapshot. */
void wg_crew_trim(struct wg_crew *crew);

/* Kills them all, once their results are in the spool. Returns whether any ran. With `waits`, their
 * memory is free on return. */
bool wg_crew_dismiss(struct wg_crew *crew, bool waits);
