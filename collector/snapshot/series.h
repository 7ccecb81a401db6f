/* A series is the launches that may share snapshots: those of one shape, or those of a kernel whose
 * grid keeps changing. This decides which of them earn one. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WG_SERIES_REPLAYS = 8, WG_SERIES_RECENT = 32, WG_SERIES_SEEN = 16, WG_SERIES_WORDS = 64 };

struct wg_timed_launch {
    float ns;
    uint32_t setting; /* A hash of its arguments, without addresses, and of module variables. */
};

/* All zero at the start. */
struct wg_series {
    uint64_t launches, timed_count, next_review;
    double total_ns;
    bool has_many_grids;

    struct wg_timed_launch replays[WG_SERIES_REPLAYS], recent[WG_SERIES_RECENT];
    uint32_t replay_count, vain_snapshots;
    bool has_gap, is_gap_known;

    /* What makes a launch novel: its whole input at first, and later a word that was steady. */
    uint32_t seen[WG_SERIES_SEEN], seen_count;
    uint32_t words[WG_SERIES_WORDS];
    uint8_t steadiness[WG_SERIES_WORDS];

    uint32_t failures;
    bool needs_everything, is_hopeless;
    double not_before_s;

    /* A snapshot of the first launch, whose history a later one on the same arrays replaces. */
    uint32_t early_ticket, early_pointers;
    uint64_t early_shape;
};

struct wg_launch_input {
    const unsigned char *arguments;
    size_t argument_bytes;
    uint32_t variant, pointers, symbols;
};

/* Counts a launch. True if its input gives reason to think that it may do other work. */
bool wg_series_add_launch(struct wg_series *series, struct wg_launch_input input);

/* The time of a launch that no snapshot has disturbed. */
void wg_series_add_time(struct wg_series *series, struct wg_timed_launch launch);

/* Whether the host should now wait for the times of the launches that it has queued. */
bool wg_series_is_due_for_review(struct wg_series *series);

/* For a series that has a replay: whether the next launch may be one that it does not stand for. */
bool wg_series_wants_more(struct wg_series *series, bool is_novel);

/* Asked once the launch of a snapshot has been timed. */
bool wg_series_is_worth_replay(const struct wg_series *series, double ns);
void wg_series_add_replay(struct wg_series *series, struct wg_timed_launch launch);
