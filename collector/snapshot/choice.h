/* Choosing the launches to replay while the program runs. Thread-safe. */
#pragma once

#include "collector/guest/calls.h"
#include "collector/snapshot/protocol.h"
#include "collector/snapshot/series.h"
#include "collector/spool/config.h"

void wg_choice_start(const struct wg_collector_config *config);

/* CUPTI does not say which of its graph's nodes a time is of, so all count as alike in their input.
 */
enum { WG_NODE_SETTING = 0 };

/* One launch, as the choice sees it. */
struct wg_seen_launch {
    struct wg_series *series; /* NULL if memory ran out. */
    uint32_t setting;
    bool is_novel, is_due_for_review;
    /* If not 0, the snapshot whose history that of this launch should replace. */
    uint32_t outdated_ticket;
};

/* Call once for each launch that is recorded. `symbols` is a hash of the module variables. */
struct wg_seen_launch wg_choice_add_launch(const struct wg_call *call, uint32_t symbols);

/* The time of such a launch. */
void wg_choice_add_time(struct wg_shape *shape, struct wg_timed_launch launch, bool is_disturbed);

bool wg_choice_wants_snapshot(const struct wg_seen_launch *candidate);
bool wg_choice_needs_everything(const struct wg_seen_launch *candidate);

/* Whether replay has failed the candidate's series so far, so that it should be counted in place.
 */
bool wg_choice_has_failed(const struct wg_seen_launch *candidate);

/* After the launch of a snapshot: whether to replay it. Sets the step's blocks_to_run. `planned_s`
 * adds up the costs of one snapshot's steps. *obstacle is set if it is too long. */
bool wg_choice_wants_replay(const struct wg_seen_launch *candidate, const struct wg_call *call,
                            struct wg_snapshot_step *step, double *planned_s,
                            const char **obstacle);

void wg_choice_add_outcome(const struct wg_seen_launch *candidate, const struct wg_call *call,
                           const struct wg_snapshot_step *step, enum wg_replay_outcome outcome);

/* No snapshot could be taken. The series tries again when the run has lasted twice as long. */
void wg_choice_postpone(const struct wg_seen_launch *candidate);

void wg_choice_spend(double seconds);
double wg_choice_time_left_s(void);
