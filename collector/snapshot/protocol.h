/* What a collector asks of the broker: the thread of the warpgauge command that runs the replay
 * processes. Each request has a connection of its own, and they are served one at a time. */
#pragma once

#include <stdint.h>

#include "base/device.h"

enum { WG_VISIBLE_DEVICES_BYTES = 1024 };

enum wg_broker_service {
    WG_BROKER_WARM_UP, /* Snapshots of this GPU may follow. No reply. */
    /* Frees all that the replay processes hold on this GPU, and keeps it free until the connection
     * closes. Without a UUID it means every GPU. */
    WG_BROKER_VACATE,
    /* Lends the file in which snapshots wait on the host, until the connection closes. It comes in
     * place of a manifest, and may only be appended to. */
    WG_BROKER_STORE,
    /* Comes with a manifest, and with the buffer of its contents unless they are in the store. */
    WG_BROKER_REPLAY,
    /* Between snapshots the broker keeps a GPU's arena, so that vacating frees it. One that is lent
     * is the collector's, and comes in place of a manifest, as does one that is to be kept. */
    WG_BROKER_LEND_ARENA,
    WG_BROKER_KEEP_ARENA, /* No reply. */
};

struct wg_broker_request {
    uint32_t service, pid;
    uint64_t arena_bytes;
    char uuid[sizeof((struct wg_device){0}).uuid];
    uint32_t has_visible_devices;
    char visible_devices[WG_VISIBLE_DEVICES_BYTES]; /* The program's CUDA_VISIBLE_DEVICES. */
};

enum wg_replay_outcome {
    WG_REPLAY_TRUSTED,   /* Or it waits for the program's end, or another process has given one. */
    WG_REPLAY_UNTRUSTED, /* It faulted or differed. A snapshot of more memory may do better. */
    WG_REPLAY_BROKEN,    /* Through no fault of the snapshot. */
    WG_REPLAY_HOPELESS,  /* Neither this nor the next is worth another try. */
    WG_REPLAY_HUNG,
};

struct wg_broker_reply {
    uint32_t outcome;
    uint32_t first_ticket; /* That of step 0; the others follow it. */
    uint64_t store_limit_bytes, arena_bytes;
    uint32_t has_vacated; /* There was something to free. */
    uint32_t reserved;
};
