/* A snapshot on its way from the program to the replay. The caller has closed the gate, and makes
 * these calls in turn: take, the program's own launch, seal, submit. Each gives NULL, or a clause
 * that says why it failed. */
#pragma once

#include "collector/snapshot/digest.h"
#include "collector/snapshot/protocol.h"
#include "collector/snapshot/reach.h"

struct wg_snapshot {
    /* Set by the caller, as are the steps' last members before submitting. */
    CUcontext context;
    int device;
    struct wg_node *const *nodes;
    struct wg_snapshot_step *steps; /* One for each node. */
    size_t step_count;
    bool takes_everything, is_for_trials;
    double allowance_s; /* For copying to the host. */

    struct wg_reach reach;
    struct wg_digest *digests;
    struct wg_snapshot_chunk *chunks;
    size_t chunk_count;
    /* Only the file holds the arena once it is filled: unmapping could wait for a kernel. It is -1
     * if the contents are on the host. An arena that was too small is freed after the launch. */
    int arena_file, outgrown_file;
    uint64_t arena_bytes, outgrown_bytes;
    uint64_t room; /* For how many copies of the contents, on the GPU. */
    struct wg_broker_reply reply;
};

const char *wg_snapshot_take(struct wg_snapshot *snapshot);
const char *wg_snapshot_seal(struct wg_snapshot *snapshot);

/* Returns when the replay has ended, or has been put off until the program has. */
const char *wg_snapshot_submit(struct wg_snapshot *snapshot);

/* Releases all but the nodes and steps. */
void wg_snapshot_clear(struct wg_snapshot *snapshot, bool is_gpu_idle);

void wg_snapshots_drop_context(CUcontext context);
