#include "collector/cupti/capturing.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "collector/cupti/activity.h"
#include "collector/cupti/context.h"
#include "collector/cupti/filter.h"
#include "collector/cupti/timing.h"
#include "collector/guest/gate.h"
#include "collector/guest/history.h"
#include "collector/guest/spool_writer.h"
#include "collector/guest/targets.h"
#include "collector/snapshot/snapshot.h"

static const double patience_s = 0.5, trial_copy_s = 600;

static _Thread_local struct capture {
    struct wg_snapshot snapshot;
    struct wg_node **nodes;
    struct wg_wish *wishes;
    double launched_s;
} * current;

/* A texture's handle means nothing in another process. */
static const char *unreplayable(const struct wg_call *call)
{
    if (call->shape && call->binding.code->waits)
        return WG_MAY_WAIT_CLAUSE;
    if (call->shape && call->binding.code->record.traits & WG_CODE_TEXTURES)
        return "a snapshot cannot carry the textures and surfaces that its launch uses";
    return NULL;
}

bool wg_wish_stands(const struct wg_wish *wish, const struct wg_call *call)
{
    return call->shape && (wish->target || wg_choice_wants_snapshot(&wish->candidate));
}

static void give_up(const struct wg_wish *wish, const struct wg_call *call, const char *obstacle)
{
    struct wg_spool_note note = {call->shape->record.key};
    if (!call->shape->is_spooled)
        wg_registry_spool(call->shape, wg_driver_device(call->binding.device),
                          wg_filter_range_name());
    wg_spool_write(WG_RECORD_UNREPLAYED, &note, sizeof note, obstacle, strlen(obstacle));
    if (wish->target)
        wg_target_postpone(wish->target, obstacle);
    else
        wg_choice_postpone(&wish->candidate);
}

static void give_up_all(struct capture *capture, const char *obstacle)
{
    for (size_t i = 0; i < capture->snapshot.step_count; i++)
        if (capture->snapshot.steps[i].is_wanted)
            give_up(&capture->wishes[i], &capture->nodes[i]->call, obstacle);
}

static void destroy(struct capture *capture)
{
    if (capture) {
        free(capture->snapshot.steps);
        free(capture->nodes);
        free(capture->wishes);
    }
    free(capture);
}

static struct capture *create(CUcontext context, struct wg_node *const *nodes,
                              const struct wg_wish *wishes, size_t count)
{
    struct capture *capture = count > 0 ? calloc(1, sizeof *capture) : NULL;
    if (!capture)
        return NULL;
    capture->nodes = calloc(count, sizeof(void *));
    capture->wishes = calloc(count, sizeof *wishes);
    capture->snapshot =
        (struct wg_snapshot){context, wg_driver_current_device(), capture->nodes,
                             calloc(count, sizeof(struct wg_snapshot_step)), .step_count = count};
    if (!capture->nodes || !capture->wishes || !capture->snapshot.steps) {
        destroy(capture);
        return NULL;
    }
    memcpy(capture->nodes, nodes, count * sizeof(void *));
    memcpy(capture->wishes, wishes, count * sizeof *wishes);
    return capture;
}

/* Another thread may have fulfilled a wish while this one waited at the gate. */
static bool mark_wanted(struct capture *capture)
{
    struct wg_snapshot *snapshot = &capture->snapshot;
    bool is_any_wanted = false;
    for (size_t i = 0; i < snapshot->step_count; i++) {
        const struct wg_wish *wish = &capture->wishes[i];
        if (!(snapshot->steps[i].is_wanted = wg_wish_stands(wish, &capture->nodes[i]->call)))
            continue;
        is_any_wanted = true;
        snapshot->is_for_trials = wish->target != NULL;
        snapshot->takes_everything |= wish->target ? wish->target->flags & WG_TARGET_EVERYTHING
                                                   : wg_choice_needs_everything(&wish->candidate);
    }
    snapshot->allowance_s = snapshot->is_for_trials ? trial_copy_s : wg_choice_time_left_s();
    return is_any_wanted;
}

bool wg_capturing_begin(const CUpti_CallbackData *api, struct wg_node *const *nodes,
                        const struct wg_wish *wishes, size_t count, const char *obstacle)
{
    for (size_t i = 0; !obstacle && i < count; i++)
        obstacle = unreplayable(&nodes[i]->call);
    struct capture *capture = create(api->context, nodes, wishes, count);
    if (capture && !obstacle)
        obstacle = wg_gate_close(api->context, patience_s);
    bool is_wanted = capture && mark_wanted(capture);
    if (is_wanted && !obstacle) {
        struct wg_pause pause = wg_pause_begin();
        if ((obstacle = wg_snapshot_take(&capture->snapshot)))
            wg_snapshot_clear(&capture->snapshot, true);
        wg_pause_end(pause);
    }
    if (is_wanted && obstacle)
        give_up_all(capture, obstacle);
    if (!is_wanted || obstacle) {
        destroy(capture);
        return false;
    }
    wg_activity_watch(api->correlationId, capture->nodes, capture->snapshot.steps, count);
    capture->launched_s = wg_clock_s();
    current = capture;
    return true;
}

/* Code that can spin may be waiting for work that the program has yet to launch. */
static const char *await_end(const struct capture *capture)
{
    bool may_wait = false;
    for (size_t i = 0; i < capture->snapshot.step_count; i++) {
        const struct wg_call *call = &capture->nodes[i]->call;
        may_wait |= call->shape && call->binding.code->record.traits & WG_CODE_MAY_WAIT;
    }
    if (!may_wait)
        return wg_driver.cuCtxSynchronize() ? "its launch failed" : NULL;
    if (wg_gate_await(capture->snapshot.context, patience_s))
        return NULL;
    for (size_t i = 0; i < capture->snapshot.step_count; i++) {
        const struct wg_call *call = &capture->nodes[i]->call;
        if (call->shape && call->binding.code->record.traits & WG_CODE_MAY_WAIT)
            call->binding.code->waits = true;
    }
    return WG_MAY_WAIT_CLAUSE;
}

/* Now that the times are known. Without CUPTI's, the host's must do. */
static bool choose_steps(struct capture *capture, double wall_s)
{
    bool is_any_wanted = false;
    double planned_s = 0;
    for (size_t i = 0; i < capture->snapshot.step_count; i++) {
        struct wg_snapshot_step *step = &capture->snapshot.steps[i];
        const struct wg_wish *wish = &capture->wishes[i];
        const struct wg_call *call = &capture->nodes[i]->call;
        const char *obstacle = NULL;
        if (call->shape && step->duration_ns == 0)
            step->duration_ns = (uint64_t)(wall_s * 1e9) / capture->snapshot.step_count + 1;
        if (!step->is_wanted)
            continue;
        step->target = wish->target ? wish->target->class_id : 0;
        step->is_wanted = wish->target ? wg_target_claim(wish->target)
                                       : wg_choice_wants_replay(&wish->candidate, call, step,
                                                                &planned_s, &obstacle);
        if (obstacle)
            give_up(wish, call, obstacle);
        is_any_wanted |= step->is_wanted;
    }
    /* A snapshot that waits on the host takes its time later. */
    if (!capture->snapshot.arena_bytes)
        wg_choice_spend(planned_s);
    return is_any_wanted;
}

static void conclude_step(struct capture *capture, size_t index, uint32_t correlation,
                          const char *obstacle)
{
    const struct wg_snapshot *snapshot = &capture->snapshot;
    struct wg_snapshot_step *step = &snapshot->steps[index];
    const struct wg_wish *wish = &capture->wishes[index];
    const struct wg_node *node = capture->nodes[index];
    step->ticket = snapshot->reply.first_ticket + index;
    if (wish->target) {
        wg_target_finish(wish->target, obstacle, NULL);
        return;
    }
    wg_choice_add_outcome(&wish->candidate, &node->call, step,
                          obstacle ? WG_REPLAY_HOPELESS : snapshot->reply.outcome);
    /* As a collective does, it may wait for other GPUs, and then so would all its other shapes. */
    if (!obstacle && snapshot->reply.outcome == WG_REPLAY_HUNG && step->traits & WG_CODE_MAY_WAIT)
        node->call.binding.code->waits = true;
    if (obstacle)
        give_up(wish, &node->call, obstacle);
    else
        wg_context_spool(node, correlation, step->ticket, snapshot);
}

static void replay(struct capture *capture, uint32_t correlation)
{
    struct wg_snapshot *snapshot = &capture->snapshot;
    double wall_s = wg_clock_s() - capture->launched_s;
    wg_timing_flush(false);
    wg_activity_watch(0, NULL, NULL, 0);
    const char *obstacle = NULL;
    if (choose_steps(capture, wall_s)) {
        obstacle = wg_snapshot_seal(snapshot);
        obstacle = obstacle ? obstacle : wg_snapshot_submit(snapshot);
        wg_pause_disturb_next();
    }
    for (size_t i = 0; i < snapshot->step_count; i++) {
        wg_history_add_node(capture->nodes[i]);
        if (snapshot->steps[i].is_wanted)
            conclude_step(capture, i, correlation, obstacle);
    }
    wg_spool_flush();
}

bool wg_capturing_finish(const CUpti_CallbackData *api)
{
    struct capture *capture = current;
    if (!capture)
        return false;
    current = NULL;
    bool is_launched = *(const CUresult *)api->functionReturnValue == CUDA_SUCCESS;
    const char *obstacle = is_launched ? await_end(capture) : "its launch was refused";
    struct wg_pause pause = wg_pause_begin();
    if (obstacle) {
        wg_activity_watch(0, NULL, NULL, 0);
        give_up_all(capture, obstacle);
    } else {
        replay(capture, api->correlationId);
    }
    wg_snapshot_clear(&capture->snapshot, !obstacle || !is_launched);
    wg_pause_end(pause);
    destroy(capture);
    return !obstacle;
}
