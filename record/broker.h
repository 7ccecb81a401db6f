/* The broker: a thread that takes snapshots from the collectors, and has them replayed in processes
 * of their own. Those die with the thread, and so with warpgauge. */
#pragma once

#include "base/error.h"
#include "collector/snapshot/manifest.h"
#include "record/worker.h"

/* What is done with each snapshot. */
struct wg_snapshot_handler {
    uint32_t roles; /* A bit for each kind of process that it needs. */
    /* The manifest's steps have their tickets. `pid` is the profiled process's. */
    enum wg_replay_outcome (*handle)(void *context, struct wg_crew *crew, uint32_t pid,
                                     struct wg_manifest *manifest, struct wg_attached files);
    void *context;
};

struct wg_broker_options {
    const char *spool_folder; /* With the collectors' configuration in it. */
    const char *replay_program;
    struct wg_snapshot_handler handler;
    uint64_t
        store_limit_bytes; /* For snapshots that wait on the host; 0 for half of what is free. */
    bool is_silent;
};

struct wg_broker;

/* Needs the signals held. The options' strings must outlast the broker. */
struct wg_error *wg_broker_start(const struct wg_broker_options *options,
                                 struct wg_broker **broker);

/* Call once the program has ended. It replays the snapshots that have waited, unless warpgauge
 * `is_interrupted`. Returns a signal that has meanwhile asked it to stop, or 0. */
int wg_broker_finish(struct wg_broker *broker, bool is_interrupted);

/* Waits for the replay processes to be gone, which takes a while. Accepts NULL. */
void wg_broker_destroy(struct wg_broker *broker);
