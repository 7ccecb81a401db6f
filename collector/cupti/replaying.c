#include "collector/cupti/replaying.h"

#include <stdlib.h>

#include "collector/cupti/activity.h"
#include "collector/cupti/capturing.h"
#include "collector/cupti/context.h"
#include "collector/cupti/filter.h"
#include "collector/cupti/symbols.h"
#include "collector/cupti/timing.h"
#include "collector/guest/gate.h"
#include "collector/guest/history.h"
#include "collector/guest/targets.h"
#include "collector/snapshot/room.h"

static const double review_patience_s = 0.25;

static enum wg_examination examination;
static _Thread_local struct wg_graph *borrowed;

void wg_replaying_start(const struct wg_collector_config *config)
{
    examination = config->examination;
    wg_choice_start(config);
    if (examination == WG_EXAMINE_TARGETS && !wg_targets_start(config))
        examination = WG_EXAMINE_NOTHING;
}

bool wg_replaying_is_on(void)
{
    return examination == WG_EXAMINE_REPLAY || examination == WG_EXAMINE_TARGETS;
}

/* The first launch of a kernel with a large stack makes the driver allocate one for each thread. */
static void make_room_for_stacks(const struct wg_call *call)
{
    enum { USUAL_STACK_BYTES = 1024, WARP_THREADS = 32 };
    const struct wg_device *device = &wg_driver_device(call->binding.device)->device;
    uint64_t bytes = call->binding.code->record.local_bytes;
    if (bytes > USUAL_STACK_BYTES && call->shape->launches <= 1) {
        wg_room_claim(bytes * device->sm_count * device->warps_per_sm * WARP_THREADS);
        wg_room_release();
    }
}

/* A host that runs ahead would otherwise have queued its last launch before any time is known. */
static void review(CUcontext context)
{
    static atomic_bool was_refused;
    if (was_refused || wg_gate_close(context, review_patience_s)) {
        was_refused = true;
        return;
    }
    struct wg_pause pause = wg_pause_begin();
    wg_timing_flush(false);
    wg_pause_end(pause);
}

/* A program that reads a result back after each launch, as a search does, may end before the next
 * review. Its times can be had without waiting. */
static void collect_early_times(const struct wg_call *call)
{
    enum { EARLY_LAUNCHES = 64 };
    if (call->shape->launches == 1 || call->shape->launches > EARLY_LAUNCHES ||
        !wg_timing_has_waited())
        return;
    struct wg_pause pause = wg_pause_begin();
    wg_timing_flush(false);
    wg_pause_end(pause);
}

static struct wg_seen_launch consider(const struct wg_call *call)
{
    collect_early_times(call);
    struct wg_seen_launch candidate = wg_choice_add_launch(call, wg_symbols_hash());
    if (candidate.outdated_ticket)
        wg_context_replace_history(call->binding.device, candidate.outdated_ticket);
    return candidate;
}

struct wg_replaying wg_replaying_enter_launch(const CUpti_CallbackData *api, struct wg_node *node,
                                              uint32_t ordinal, bool is_taken)
{
    const struct wg_call *call = &node->call;
    struct wg_wish wish = {0};
    make_room_for_stacks(call);
    if (examination == WG_EXAMINE_TARGETS) {
        wish.target = wg_targets_match(call->shape, ordinal, call->variant);
    } else if (is_taken) {
        wish.candidate = consider(call);
        if (wish.candidate.is_due_for_review)
            review(api->context);
    }
    bool has_snapshot =
        wg_wish_stands(&wish, call) && wg_capturing_begin(api, &node, &wish, 1, NULL);
    if (!has_snapshot)
        wg_history_add_launch(call);
    if (wish.candidate.series)
        wg_activity_expect_launch(api->correlationId, call->shape, wish.candidate.setting,
                                  has_snapshot);
    return (struct wg_replaying){has_snapshot ? WG_LAUNCH_SNAPSHOT : 0,
                                 !has_snapshot && wg_choice_has_failed(&wish.candidate)};
}

static struct wg_wish wish_for_node(const struct wg_node *node, bool is_in_scope)
{
    const struct wg_call *call = &node->call;
    struct wg_wish wish = {0};
    if (call->shape && examination == WG_EXAMINE_TARGETS)
        wish.target = wg_targets_match_node(call->shape, call->shape->queued_nodes++,
                                            node->occurrence, node->first_sibling->siblings);
    else if (call->shape && is_in_scope &&
             wg_filter_may_take(call->binding.code, call->binding.device))
        wish.candidate = wg_choice_add_launch(call, wg_symbols_hash());
    wish.candidate.setting = WG_NODE_SETTING;
    return wish;
}

static void add_to_history(const struct wg_graph *graph, const struct wg_wish *wishes)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct wg_node *node = graph->nodes[i];
        if (wishes[i].candidate.outdated_ticket)
            wg_context_replace_history(node->call.binding.device,
                                       wishes[i].candidate.outdated_ticket);
        wg_history_add_node(node);
    }
}

void wg_replaying_enter_graph(const CUpti_CallbackData *api, CUgraphExec exec)
{
    struct wg_graph *graph = borrowed = wg_graph_borrow(exec);
    struct wg_wish *wishes = graph ? calloc(graph->node_count + 1, sizeof *wishes) : NULL;
    if (!wishes)
        return;
    bool is_in_scope = wg_filter_in_scope(), is_due_for_review = false, is_wanted = false;
    for (size_t i = 0; i < graph->node_count; i++) {
        wishes[i] = wish_for_node(graph->nodes[i], is_in_scope);
        is_due_for_review |= wishes[i].candidate.is_due_for_review;
    }
    if (is_due_for_review)
        review(api->context);
    for (size_t i = 0; !is_wanted && i < graph->node_count; i++)
        is_wanted = wg_wish_stands(&wishes[i], &graph->nodes[i]->call);
    if (is_wanted &&
        wg_capturing_begin(api, graph->nodes, wishes, graph->node_count, graph->obstacle))
        wg_activity_expect_launch(api->correlationId, NULL, 0, true);
    else
        add_to_history(graph, wishes);
    free(wishes);
}

bool wg_replaying_leave(const CUpti_CallbackData *api)
{
    bool has_ended = wg_capturing_finish(api);
    wg_graph_give_back(borrowed);
    borrowed = NULL;
    return has_ended;
}
