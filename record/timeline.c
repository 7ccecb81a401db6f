#include "record/timeline.h"

#include <sys/param.h>

#include "analyzer/quantity.h"
#include "base/memory.h"
#include "db/limits.h"
#include "record/wall_time.h"

static const int64_t longest_ns = INT64_C(1) << 60;

/* Compiling a kernel takes longer than this, and loading one does not. */
enum { SHORTEST_COMPILING_NS = 10000000 };

struct timeline {
    struct wg_writer *writer;
    const struct wg_run *run;
    struct wg_call_sites *sites;
    uint64_t origin_ns;
    uint64_t compiling_ns;
    bool is_full;
};

struct process {
    uint32_t index;
    struct wg_process_time time;
    struct wg_spool_interval launches; /* From the first to the last. */
};

/* A counted launch is slowed, and lies within a pause. Its time is taken to be the pause's. */
static void add_launch(struct process *process, const struct wg_run_launch *launch)
{
    const struct wg_spool_timing *timing = launch->timing;
    struct wg_spool_interval *span = &process->launches;
    span->start_ns = span->end_ns ? MIN(span->start_ns, timing->start_ns) : timing->start_ns;
    span->end_ns = MAX(span->end_ns, timing->end_ns);
    *WG_APPEND(process->time.work, process->time.work_count) = (struct wg_gpu_work){
        {timing->start_ns, launch->flags & WG_LAUNCH_COUNTED ? timing->start_ns : timing->end_ns},
        timing->correlation};
}

static struct process *list_processes(const struct wg_run *run)
{
    struct process *processes = wg_allocate(run->process_count, sizeof *processes);
    for (size_t i = 0; i < run->process_count; i++)
        processes[i].index = i;
    for (size_t i = 0; i < run->shape_count; i++) {
        for (size_t j = 0; j < run->shapes[i]->launch_count; j++) {
            const struct wg_run_launch *launch = &run->shapes[i]->launches[j];
            if (launch->timing)
                add_launch(&processes[launch->process], launch);
        }
    }
    for (size_t i = 0; i < run->pause_count; i++) {
        struct wg_process_time *time = &processes[run->pauses[i].process].time;
        *WG_APPEND(time->pauses, time->pause_count) = run->pauses[i].interval;
    }
    return processes;
}

static void write_operation(struct timeline *timeline, const struct process *process,
                            struct wg_operation operation, struct wg_spool_interval interval,
                            const struct wg_spool_site *site)
{
    operation.start_ns = (int64_t)(interval.start_ns - timeline->origin_ns);
    operation.duration_ns = interval.end_ns - interval.start_ns;
    /* The spool is damaged, or no launch has a time and so the run has no origin. */
    if (operation.start_ns <= -longest_ns || operation.start_ns >= longest_ns ||
        operation.duration_ns >= (uint64_t)longest_ns)
        return;
    timeline->is_full |=
        !wg_write_operation(timeline->writer, process->index + 1, &operation,
                            site ? wg_call_site_of(timeline->sites, process->index, site) : NULL);
}

/* -s and -c choose the time from one launch to another. */
static bool is_chosen(const struct wg_host_records *host, const struct process *process,
                      struct wg_spool_interval interval)
{
    return !(host->narrowing & WG_NARROWED_BY_NUMBER) ||
           (interval.end_ns > process->launches.start_ns &&
            interval.start_ns < process->launches.end_ns);
}

/* The collector's and the driver's own transfers have no call, or that of the launch which they
 * prepare. Those in a graph's conditional node have no correlation id. */
static bool is_programs(const struct wg_spool_transfer *transfer,
                        const struct wg_spool_host_call *call)
{
    if (transfer->is_in_graph)
        return call || transfer->correlation == 0;
    return call && !call->is_launch;
}

static struct wg_operation describe(const struct wg_spool_transfer *transfer,
                                    const struct wg_spool_host_call *call)
{
    struct wg_operation operation = {transfer->kind, transfer->stream, .bytes = transfer->bytes,
                                     .is_pageable = transfer->is_pageable != 0};
    if (!call)
        return operation;
    operation.device_address = transfer->kind == WG_COPY_TO_HOST ? call->source : call->destination;
    operation.host_address = transfer->kind == WG_COPY_TO_HOST     ? call->destination
                             : transfer->kind == WG_COPY_TO_DEVICE ? call->source
                                                                   : 0;
    operation.is_unchanged = transfer->kind == WG_COPY_TO_DEVICE && call->is_unchanged;
    return operation;
}

/* In a gap with a break, the GPU may have been busy with what the filters left out. A gap with a
 * load is start-up that a cache saves the next run, and that would dwarf a short one. */
static uint64_t measure(struct timeline *timeline, const struct wg_host_records *host,
                        struct wg_process_time *time)
{
    wg_pause_gaps(time, host->breaks, host->break_count, 0);
    uint64_t whole_ns = wg_wall_time_ns(time);
    if (host->load_count == 0)
        return whole_ns;
    wg_pause_gaps(time, host->loads, host->load_count, SHORTEST_COMPILING_NS);
    uint64_t wall_ns = wg_wall_time_ns(time);
    timeline->compiling_ns += whole_ns - wall_ns;
    return wall_ns;
}

/* Returns its wall time. */
static uint64_t write_process(struct timeline *timeline, struct process *process)
{
    const struct wg_host_records *host = &timeline->run->hosts[process->index];
    struct wg_process_time *time = &process->time;
    for (size_t i = 0; i < host->transfer_count; i++) {
        const struct wg_spool_transfer *transfer = host->transfers[i];
        const struct wg_spool_host_call *call = wg_map_find(host->calls, transfer->correlation);
        if (!is_programs(transfer, call) || !is_chosen(host, process, transfer->interval))
            continue;
        write_operation(timeline, process, describe(transfer, call), transfer->interval,
                        call ? &call->site : NULL);
        *WG_APPEND(time->work, time->work_count) =
            (struct wg_gpu_work){transfer->interval, transfer->correlation};
    }
    uint64_t wall_ns = measure(timeline, host, time);
    for (size_t i = 0; i < time->pause_count; i++)
        write_operation(timeline, process, (struct wg_operation){.kind = WG_PAUSE}, time->pauses[i],
                        NULL);
    for (size_t i = 0; i < host->wait_count; i++)
        if (is_chosen(host, process, host->waits[i]->interval))
            write_operation(timeline, process, (struct wg_operation){.kind = WG_WAIT},
                            host->waits[i]->interval, &host->waits[i]->site);
    return wall_ns;
}

/* Each process has a timeline of its own, and kernel times are summed over them too. */
void wg_write_timeline(struct wg_writer *writer, const struct wg_run *run,
                       struct wg_call_sites *sites, uint64_t origin_ns)
{
    struct timeline timeline = {writer, run, sites, .origin_ns = origin_ns};
    WG_AUTO_FREE struct process *processes = list_processes(run);
    uint64_t wall_ns = 0, narrowing = 0;
    for (size_t i = 0; i < run->process_count; i++) {
        uint64_t own_ns = write_process(&timeline, &processes[i]);
        wall_ns += MIN(own_ns, INT64_MAX - wall_ns);
        narrowing |= run->hosts[i].narrowing;
        free(processes[i].time.work);
        free(processes[i].time.pauses);
    }
    if (narrowing & WG_NARROWED_BY_KERNEL)
        wg_write_note(writer, 0, WG_PASS_CUPTI,
                      "Kernels were chosen by name or device, so the time outside them is not "
                      "accounted for: others may have run in it.");
    else
        wg_write_wall_time(writer, wall_ns);
    if (timeline.compiling_ns > 0)
        wg_write_note(
            writer, 0, WG_PASS_CUPTI,
            "The GPU was idle for another %s in gaps in which the program loaded new "
            "kernels, as after compiling them. That is left out of the run's time as start-up.",
            wg_quantity_time((double)timeline.compiling_ns / 1e3).text);
    if (timeline.is_full)
        wg_write_note(writer, 0, WG_PASS_CUPTI,
                      "A profile holds %d copies, memsets and waits. The others are left out, and "
                      "their time counts as idle.",
                      WG_LIMIT_OPERATIONS);
}
