/* A snapshot laid out on the GPU, ready to run. */
#pragma once

#include "collector/snapshot/arena.h"
#include "collector/snapshot/channel.h"
#include "collector/snapshot/digest.h"
#include "replay/address_space.h"

struct wg_stage {
    struct wg_manifest manifest;
    CUmodule *modules;
    uint64_t *addresses; /* Of each region, here. */
    /* Of each chunk, here. The values are those of the last wg_stage_digest. */
    struct wg_digest *digests;
    bool has_run; /* Since it was last restored. */

    struct wg_address_space space;
    struct wg_arena arena;      /* The contents, */
    const unsigned char *store; /* or these. */
    size_t store_bytes;
};

/* Whatever the result, the caller closes the stage. */
bool wg_stage_open(struct wg_stage *stage, struct wg_attached files, bool keeps_host_memory,
                   struct wg_job_report *end);
void wg_stage_close(struct wg_stage *stage);

/* Gives the memory what it held before the program's launch. */
CUresult wg_stage_restore(struct wg_stage *stage);
CUresult wg_stage_digest(struct wg_stage *stage);

/* An address of the program, here. Only those of variables differ. */
uint64_t wg_stage_address(const struct wg_stage *stage, uint64_t address);
