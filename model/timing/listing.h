/* A kernel's instructions, each with how often the whole grid runs it. */
#pragma once

#include "isa/sass.h"
#include "model/predict.h"

#define WG_NO_SITE UINT32_MAX

struct wg_listing_step {
    struct wg_instruction instruction;
    uint32_t site;         /* Its global or local site, or WG_NO_SITE. */
    uint32_t witness;      /* Its site in any space, if the warp sample can hold it. */
    uint32_t loop_end;     /* At the head of a loop, one past its last step; otherwise 0. */
    double count;          /* Warp-level executions. */
    double address_passes; /* Of one execution. */
    double wavefronts;     /* In shared memory, over all of them. */
};

struct wg_listing {
    struct wg_listing_step *steps;
    size_t count;
    size_t decoded;         /* The first steps, which are those of the machine code. */
    const char *unmodelled; /* As in wg_prediction. */
};

/* The step of the instruction at this offset in the function, or NULL. */
struct wg_listing_step *wg_listing_at(const struct wg_listing *listing, int64_t offset);

/* Appends a made-up step that uses no scoreboard and no site. */
struct wg_listing_step *wg_listing_add(struct wg_listing *listing, enum wg_unit unit, double count,
                                       unsigned stall_cycles);
