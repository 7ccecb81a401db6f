#include "model/simulation/sm.h"

#include <math.h>

#include "base/memory.h"
#include "model/simulation/fetch.h"
#include "model/simulation/scheduler.h"

/* Slots are handed out in runs, so new blocks can use only this share of those that ended warps
 * leave in a block that goes on. The sweep "uneven-warps" shows it. */
static const double REUSABLE_SHARE = 0.375;

struct block {
    uint32_t live_count, waiting_count;
    struct wg_running_warp *waiting; /* At a barrier; a list. */
    struct wg_moment end;
};

struct sm {
    const struct wg_sm_work *work;
    struct wg_sm_run run;
    struct wg_step_stalls *stalls;
    struct wg_scheduler schedulers[WG_SCHEDULERS];
    struct wg_memory_pipe memory;
    struct wg_fetcher fetcher;
    struct block *blocks;
    struct wg_running_warp *warps;
    uint32_t idle[WG_MOST_WARPS]; /* The indices of those that are free. */
    uint32_t idle_count, free_block_slots, started_blocks, turn;
    double free_warp_slots;
    struct wg_moment dispatcher_free, barrier_free, room_made, end;
};

static void enter_stretch(const struct sm *sm, struct wg_running_warp *warp)
{
    warp->operation = sm->work->operations + warp->stretch->begin;
    warp->stretch_end = sm->work->operations + warp->stretch->end;
}

static void start_block(struct sm *sm, struct wg_moment at)
{
    const struct wg_paths *paths = sm->work->paths;
    struct wg_event_log *log = &sm->run.log;
    uint32_t block = sm->started_blocks++;
    uint32_t event = wg_event_add(log, wg_moment_later(at, sm->dispatcher_free), 1);
    sm->dispatcher_free = wg_moment_after(log, event, WG_DELAY_DISPATCH, 1);
    sm->run.block_starts[block] = log->events[event].time;
    for (uint32_t i = 0, index = block * paths->block_warps; i < paths->block_warps; i++, index++) {
        if (paths->firsts[index] == paths->firsts[index + 1])
            continue;
        struct wg_scheduler *scheduler = &sm->schedulers[(sm->turn + i) % WG_SCHEDULERS];
        struct wg_running_warp *warp = &sm->warps[sm->idle[--sm->idle_count]];
        struct wg_moment start = wg_moment_after(log, event, WG_DELAY_STALL_COUNT, 2.0 * i);
        *warp = (struct wg_running_warp){
            .ready.at = start,
            .stretch = paths->stretches + paths->firsts[index],
            .path_end = paths->stretches + paths->firsts[index + 1],
            .issued_at = start.time,
            .unstalled_at = start.time,
            .block = block,
            .index = i,
            .owed_level = WG_STALL_L1,
            .scheduler = scheduler - sm->schedulers,
        };
        enter_stretch(sm, warp);
        scheduler->warps[scheduler->warp_count++] = warp;
        sm->blocks[block].live_count++;
    }
    /* The first warps of blocks often do the most, so they take turns at the schedulers. */
    sm->turn += paths->block_warps + (paths->block_warps % WG_SCHEDULERS == 0);
    uint32_t live = sm->blocks[block].live_count;
    sm->free_block_slots -= live > 0;
    sm->free_warp_slots -=
        live > 0 ? paths->block_warps - REUSABLE_SHARE * (paths->block_warps - live) : 0;
}

static void choose_anew(struct sm *sm)
{
    for (unsigned i = 0; i < WG_SCHEDULERS; i++)
        wg_scheduler_choose(&sm->schedulers[i]);
}

static bool has_room(const struct sm *sm)
{
    return sm->started_blocks < sm->work->paths->blocks && sm->free_block_slots > 0 &&
           sm->free_warp_slots >= sm->work->paths->block_warps;
}

static void release_barrier(struct sm *sm, struct block *block)
{
    if (block->waiting_count == 0 || block->waiting_count < block->live_count)
        return;
    struct wg_moment at = wg_moment_then(&sm->run.log, sm->barrier_free, WG_DELAY_BARRIER, 1);
    for (struct wg_running_warp *warp = block->waiting; warp; warp = warp->next_waiting) {
        warp->ready = warp->past_barrier;
        if (at.time > warp->ready.at.time)
            warp->ready = (struct wg_arrival){at, warp->barrier_step, WG_STALL_BARRIER};
    }
    block->waiting = NULL;
    block->waiting_count = 0;
    choose_anew(sm);
}

static void reach_barrier(struct sm *sm, struct wg_running_warp *warp, uint32_t event,
                          uint32_t step)
{
    struct wg_event_log *log = &sm->run.log;
    struct wg_moment at =
        wg_moment_later(wg_moment_after(log, event, WG_DELAY_ISSUE, 0), sm->barrier_free);
    sm->barrier_free = wg_moment_after(log, wg_event_add(log, at, log->events[event].weight),
                                       WG_DELAY_BARRIER_WARP, 1);
    warp->past_barrier = warp->ready;
    warp->barrier_step = step;
    warp->ready.at.time = INFINITY;
    struct block *block = &sm->blocks[warp->block];
    warp->next_waiting = block->waiting;
    block->waiting = warp;
    block->waiting_count++;
    release_barrier(sm, block);
}

static void end_warp(struct sm *sm, struct wg_scheduler *scheduler, struct wg_running_warp *warp)
{
    struct wg_event_log *log = &sm->run.log;
    struct block *block = &sm->blocks[warp->block];
    struct wg_moment end = wg_moment_later(warp->ready.at, warp->drained);
    wg_scheduler_remove(scheduler, warp);
    sm->end = wg_moment_later(sm->end, end);
    sm->room_made = wg_moment_later(sm->room_made, end);
    block->end = wg_moment_later(block->end, end);
    sm->idle[sm->idle_count++] = warp - sm->warps;
    sm->free_warp_slots += REUSABLE_SHARE;
    if (--block->live_count == 0) {
        sm->free_block_slots++;
        sm->free_warp_slots += (1 - REUSABLE_SHARE) * sm->work->paths->block_warps;
        sm->room_made = wg_moment_later(sm->room_made, block->end);
    }
    release_barrier(sm, block);
    if (!has_room(sm))
        return;
    struct wg_moment at =
        wg_moment_after(log, wg_event_add(log, sm->room_made, 1), WG_DELAY_TURNOVER, 1);
    while (has_room(sm))
        start_block(sm, at);
    sm->room_made = (struct wg_moment){0};
    choose_anew(sm);
}

static void await_operands(struct wg_running_warp *warp, bool is_blocked)
{
    const struct wg_operation *operation = warp->operation;
    for (unsigned mask = operation->awaited_scoreboards | is_blocked << WG_BLOCKING; mask;
         mask &= mask - 1) {
        struct wg_arrival *awaited = &warp->scoreboards[__builtin_ctz(mask)];
        if (awaited->at.time > warp->ready.at.time)
            warp->ready = *awaited;
        warp->has_waited |= awaited->cause <= WG_STALL_L1 && awaited->at.time > 0;
        awaited->at.time = 0;
    }
    if (operation->unit != WG_UNIT_ASYNC_WAIT || warp->group_count <= operation->groups_in_flight ||
        operation->groups_in_flight >= WG_MOST_GROUPS)
        return;
    const struct wg_arrival *group =
        &warp->groups[(warp->group_count - 1 - operation->groups_in_flight) % WG_MOST_GROUPS];
    if (group->at.time > warp->ready.at.time)
        warp->ready = *group;
}

/* Returns false at the end of the warp's path. */
static bool advance(struct sm *sm, struct wg_running_warp *warp, uint32_t event)
{
    struct wg_event_log *log = &sm->run.log;
    const struct wg_operation *done = warp->operation++;
    bool jumps = done->precedes_gap;
    warp->ready =
        (struct wg_arrival){wg_moment_after(log, event, WG_DELAY_STALL_COUNT, done->stall_cycles),
                            done->step, WG_STALL_DEPENDENCY};
    if (warp->operation == warp->stretch_end) {
        if (++warp->stretch == warp->path_end)
            return false;
        enter_stretch(sm, warp);
        jumps |= warp->operation != done + 1 && done->pipe == WG_PIPE_NONE;
    }
    if (done->reconverges)
        warp->ready.at = wg_moment_then(log, warp->ready.at, WG_DELAY_RECONVERGE, 1);
    else if (jumps)
        warp->ready.at = wg_moment_then(log, warp->ready.at, WG_DELAY_JUMP, 1);
    warp->unstalled_at = warp->ready.at.time;
    if (sm->fetcher.lines && (jumps || warp->operation->step % WG_LINE_INSTRUCTIONS == 0))
        wg_fetch(&sm->fetcher, log, warp);
    await_operands(warp, done->result_scoreboard == WG_BLOCKING);
    return true;
}

static void count_stalls(struct wg_step_stalls *stalls, struct wg_running_warp *warp, double now)
{
    const struct wg_operation *operation = warp->operation;
    double weight = warp->stretch->weight;
    stalls[operation->step].cycles[WG_STALL_DEPENDENCY] +=
        weight * (warp->unstalled_at - warp->issued_at);
    stalls[warp->ready.step].cycles[warp->ready.cause] +=
        weight * (warp->ready.at.time - warp->unstalled_at);
    stalls[operation->step]
        .cycles[operation->pipe == WG_PIPE_MEMORY ? WG_STALL_QUEUE : WG_STALL_ISSUE] +=
        weight * (now - warp->ready.at.time);
    warp->issued_at = now;
}

static void issue(struct sm *sm, struct wg_scheduler *scheduler)
{
    struct wg_running_warp *warp = scheduler->next;
    const struct wg_operation *operation = warp->operation;
    if (sm->stalls)
        count_stalls(sm->stalls, warp, scheduler->next_time);
    uint32_t event = wg_scheduler_issue(scheduler, &sm->memory, &sm->run.log);
    if (!advance(sm, warp, event))
        end_warp(sm, scheduler, warp);
    else if (operation->unit == WG_UNIT_BARRIER)
        reach_barrier(sm, warp, event, operation->step);
    wg_scheduler_choose(scheduler);
}

struct wg_sm_run wg_sm_simulate(const struct wg_sm_work *work, const struct wg_delays *cycles,
                                struct wg_step_stalls *stalls)
{
    WG_AUTO_FREE struct wg_running_warp *warps = wg_allocate(work->warp_slots, sizeof *warps);
    WG_AUTO_FREE struct block *blocks = wg_allocate(work->paths->blocks, sizeof *blocks);
    struct sm sm = {
        .work = work,
        .run = {wg_event_log_create(cycles), 0, wg_allocate(work->paths->blocks, sizeof(double))},
        .stalls = stalls,
        .fetcher = wg_fetcher_create(work->operations, work->operation_count),
        .memory.rounds_ahead = work->rounds_ahead,
        .blocks = blocks,
        .warps = warps,
        .free_block_slots = work->block_slots,
        .free_warp_slots = work->warp_slots,
    };
    for (; sm.idle_count < work->warp_slots; sm.idle_count++)
        sm.idle[sm.idle_count] = sm.idle_count;
    while (has_room(&sm))
        start_block(&sm, (struct wg_moment){0});
    choose_anew(&sm);
    for (;;) {
        struct wg_scheduler *first = sm.schedulers;
        for (unsigned i = 1; i < WG_SCHEDULERS; i++)
            first = sm.schedulers[i].next_time < first->next_time ? &sm.schedulers[i] : first;
        if (!(first->next_time < INFINITY))
            break;
        issue(&sm, first);
    }
    sm.run.end = wg_event_add(&sm.run.log, sm.end, 1);
    free(sm.fetcher.lines);
    return sm.run;
}

void wg_sm_run_clear(struct wg_sm_run *run)
{
    free(run->log.events);
    free(run->block_starts);
}
