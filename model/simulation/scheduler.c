#include "model/simulation/scheduler.h"

#include <math.h>

enum {
    ACCESS_CYCLES = 2,        /* Between two instructions to the queue for memory. */
    BANK_LAG_CYCLES = 2,      /* How far the reads of operands may fall behind their issue. */
    OPERAND_WAIT_CYCLES = 10, /* For a queued instruction to have read its registers. */
};

/* One warp alone cannot keep the address unit busy. The sweep "constants" shows it. */
static const float LONE_PASS_RATIO = 1.5F;

/* Fitted delays are no whole numbers; moments this close are in the same cycle. */
static const double SAME_CYCLE = 0.3;

static double ready_time(const struct wg_scheduler *scheduler, const struct wg_running_warp *warp)
{
    double pipe = scheduler->takes[warp->operation->pipe].time;
    return pipe > warp->ready.at.time ? pipe : warp->ready.at.time;
}

/* It stays with one warp while that can go on, and then takes the oldest that can. */
void wg_scheduler_choose(struct wg_scheduler *scheduler)
{
    double now = scheduler->port_free.time, best = INFINITY;
    scheduler->next = scheduler->latest;
    if (scheduler->latest && !scheduler->has_yielded)
        best = ready_time(scheduler, scheduler->latest);
    for (uint32_t i = 0; i < scheduler->warp_count && best > now + SAME_CYCLE; i++) {
        struct wg_running_warp *warp = scheduler->warps[i];
        double time = ready_time(scheduler, warp);
        if (time < best - SAME_CYCLE) {
            best = time;
            scheduler->next = warp;
        }
    }
    scheduler->next_time = best > now ? best : now;
}

/* Each bank gives one register in a cycle, and takes one of a load's results. */
static void use_port(struct wg_scheduler *scheduler, const struct wg_event_log *log, uint32_t event)
{
    const struct wg_operation *operation = scheduler->next->operation;
    bool is_same_warp = scheduler->latest == scheduler->next;
    double now = log->events[event].time, last_read = 0;
    for (unsigned bank = 0; bank < WG_REGISTER_BANKS; bank++) {
        double *free = &scheduler->banks_free[bank];
        *free = (*free > now ? *free : now) + operation->reads[is_same_warp][bank];
        last_read = *free > last_read ? *free : last_read;
    }
    struct wg_moment issued =
        operation->is_wide ? wg_moment_after(log, event, WG_DELAY_WIDE_ISSUE, 1)
        : operation->issue_cycles > 1
            ? wg_moment_after(log, event, WG_DELAY_ISSUE, operation->issue_cycles)
            : wg_moment_after(log, event, is_same_warp ? WG_DELAY_ISSUE : WG_DELAY_SWITCH, 1);
    scheduler->port_free = wg_moment_later(
        issued, (struct wg_moment){last_read - BANK_LAG_CYCLES, event, WG_DELAY_ISSUE});
}

static void use_fp32(struct wg_scheduler *scheduler, const struct wg_event_log *log, uint32_t event)
{
    const struct wg_operation *operation = scheduler->next->operation;
    struct wg_moment *heavy = &scheduler->takes[WG_PIPE_MULTIPLY],
                     *light = &scheduler->other_fp32_free;
    if (operation->pipe == WG_PIPE_MULTIPLY)
        *heavy = wg_moment_after(log, event, WG_DELAY_INTEGER, 1 + operation->is_wide);
    else
        *(light->time <= log->events[event].time + SAME_CYCLE ? light : heavy) =
            wg_moment_after(log, event, WG_DELAY_FP32, 1);
    scheduler->takes[WG_PIPE_FP32] = light->time < heavy->time ? *light : *heavy;
}

/* A slow unit takes one more instruction while it works. Returns the event of the start. */
static uint32_t use_slow_unit(struct wg_scheduler *scheduler, struct wg_event_log *log,
                              struct wg_moment issued, struct wg_arrival *result)
{
    const struct wg_running_warp *warp = scheduler->next;
    float passes = fmaxf(1, warp->operation->address_passes);
    bool is_special = warp->operation->pipe == WG_PIPE_SPECIAL;
    struct wg_moment *free = is_special ? &scheduler->special_free : &scheduler->address_free;
    scheduler->takes[warp->operation->pipe] = wg_moment_later(issued, *free);
    uint32_t start =
        wg_event_add(log, scheduler->takes[warp->operation->pipe], warp->stretch->weight);
    *free = wg_moment_after(log, start, is_special ? WG_DELAY_SPECIAL : WG_DELAY_CONSTANT, passes);
    result->at = wg_moment_after(
        log, start, is_special ? WG_DELAY_SPECIAL_LATENCY : WG_DELAY_CONSTANT_LATENCY, 1);
    if (passes > 1)
        result->at =
            wg_moment_then(log, result->at, WG_DELAY_CONSTANT, LONE_PASS_RATIO * (passes - 1));
    result->cause = is_special ? WG_STALL_DEPENDENCY : WG_STALL_CONSTANT;
    return start;
}

static uint32_t use_memory(struct wg_scheduler *scheduler, struct wg_memory_pipe *memory,
                           struct wg_event_log *log, struct wg_moment issued,
                           struct wg_arrival *result)
{
    uint32_t start = wg_memory_pipe_serve(memory, log, scheduler->next, issued, result);
    scheduler->accesses[scheduler->access_count++ % WG_QUEUED_ACCESSES] =
        wg_moment_after(log, start, WG_DELAY_ISSUE, 0);
    scheduler->takes[WG_PIPE_MEMORY] =
        wg_moment_later(wg_moment_after(log, issued.event, WG_DELAY_ISSUE, ACCESS_CYCLES),
                        scheduler->accesses[scheduler->access_count % WG_QUEUED_ACCESSES]);
    return start;
}

static void keep_later(struct wg_arrival *kept, const struct wg_arrival *arrival)
{
    if (arrival->at.time > kept->at.time)
        *kept = *arrival;
}

static void set_scoreboards(struct wg_running_warp *warp, const struct wg_event_log *log,
                            uint32_t start, struct wg_arrival result)
{
    const struct wg_operation *operation = warp->operation;
    if (operation->is_async)
        keep_later(&warp->uncommitted, &result);
    if (operation->result_scoreboard != WG_NO_SCOREBOARD) {
        if (operation->pipe == WG_PIPE_NONE)
            keep_later(&result, &warp->uncommitted);
        keep_later(&warp->scoreboards[operation->result_scoreboard], &result);
    }
    if (operation->is_counted)
        warp->groups[warp->group_count++ % WG_MOST_GROUPS] = result;
    if (operation->operand_scoreboard != WG_NO_SCOREBOARD)
        keep_later(&warp->scoreboards[operation->operand_scoreboard],
                   &(struct wg_arrival){
                       wg_moment_after(log, start, WG_DELAY_STALL_COUNT, OPERAND_WAIT_CYCLES),
                       operation->step,
                       operation->pipe == WG_PIPE_MEMORY ? WG_STALL_QUEUE : WG_STALL_DEPENDENCY});
}

uint32_t wg_scheduler_issue(struct wg_scheduler *scheduler, struct wg_memory_pipe *memory,
                            struct wg_event_log *log)
{
    struct wg_running_warp *warp = scheduler->next;
    const struct wg_operation *operation = warp->operation;
    struct wg_moment *takes = &scheduler->takes[operation->pipe];
    uint32_t event = wg_event_add(
        log, wg_moment_later(wg_moment_later(scheduler->port_free, *takes), warp->ready.at),
        warp->stretch->weight);
    use_port(scheduler, log, event);
    uint32_t start = event;
    struct wg_moment issued = wg_moment_after(log, event, WG_DELAY_ISSUE, 0);
    struct wg_arrival result = {wg_moment_after(log, event, WG_DELAY_SPECIAL_LATENCY, 1),
                                operation->step, WG_STALL_DEPENDENCY};
    switch (operation->pipe) {
    case WG_PIPE_FP32:
    case WG_PIPE_MULTIPLY:
        use_fp32(scheduler, log, event);
        break;
    case WG_PIPE_INTEGER:
    case WG_PIPE_UNIFORM:
        *takes = wg_moment_after(log, event, WG_DELAY_INTEGER, 1);
        break;
    case WG_PIPE_FP64:
        *takes = wg_moment_after(log, event, WG_DELAY_FP64, 1);
        break;
    case WG_PIPE_SPECIAL:
    case WG_PIPE_ADDRESS:
        start = use_slow_unit(scheduler, log, issued, &result);
        break;
    case WG_PIPE_MEMORY:
        start = use_memory(scheduler, memory, log, issued, &result);
        break;
    default:
        break;
    }
    set_scoreboards(warp, log, start, result);
    scheduler->latest = warp;
    scheduler->has_yielded = operation->yields;
    return event;
}

void wg_scheduler_remove(struct wg_scheduler *scheduler, const struct wg_running_warp *warp)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scheduler->warp_count; i++)
        if (scheduler->warps[i] != warp)
            scheduler->warps[kept++] = scheduler->warps[i];
    scheduler->warp_count = kept;
    scheduler->latest = NULL;
}
