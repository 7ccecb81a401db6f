#include "analyzer/program/sequence.h"

#include <math.h>
#include <sys/param.h>

#include "analyzer/program/copies.h"
#include "base/compare.h"
#include "base/memory.h"
#include "model/host.h"

/* A longer gap before a launch is the host's own work, which no cure takes away. Up to this many
 * times the calibrated gap after a wait, it is a slower host, a framework or the profiler. */
static const double LONGEST_DISPATCH = 4;

enum { SHORTEST_CHAIN = 8 };

struct chain {
    uint64_t launches;
    double graph_us, graph_after_waits_us;
};

struct process {
    const size_t *next, *end; /* Its operations that have not been passed yet. */
    struct wg_copy_history copies;
    int64_t busy_until_ns;
    struct wg_launch last;      /* With a duration of 0 if the gap after it says nothing. */
    struct wg_call_total *wait; /* Since that launch. */
    struct chain chain;
};

struct sequence {
    struct wg_report *report;
    const uint32_t *totals;
    struct wg_host_costs costs;
    size_t *order; /* Of the operations: by process, and then by time. */
    struct wg_map *by_key;
    struct process **processes;
    size_t process_count;
    uint64_t *chained; /* Launches, per class. */
    double overlap_ns;
};

static uint64_t key_of(int rank, uint32_t process)
{
    return (uint64_t)(uint32_t)rank << 32 | process;
}

/* A wait begins before the kernel that it waits for may have. */
static int64_t time_of(const struct wg_operation *operation)
{
    return (int64_t)((uint64_t)operation->start_ns +
                     (operation->kind == WG_WAIT ? operation->duration_ns : 0));
}

static int compare_operations(const void *left, const void *right, void *context)
{
    const struct wg_recorded_operation *all = context;
    const struct wg_recorded_operation *a = &all[*(const size_t *)left],
                                       *b = &all[*(const size_t *)right];
    int order = WG_COMPARE(key_of(a->rank, a->process), key_of(b->rank, b->process));
    order = order ? order : WG_COMPARE(time_of(&a->operation), time_of(&b->operation));
    return order ? order : WG_COMPARE(a, b);
}

static struct process *process_of(struct sequence *sequence, int rank, uint32_t pid)
{
    struct process *process = wg_map_find(sequence->by_key, key_of(rank, pid));
    if (process)
        return process;
    process = wg_allocate(1, sizeof *process);
    process->busy_until_ns = INT64_MIN;
    sequence->processes =
        wg_grow(sequence->processes, sequence->process_count, sizeof(struct process *));
    sequence->processes[sequence->process_count++] = process;
    wg_map_add(&sequence->by_key, key_of(rank, pid), process);
    return process;
}

static void occupy(struct sequence *sequence, struct process *process, int64_t start_ns,
                   uint64_t duration_ns)
{
    int64_t end_ns = (int64_t)((uint64_t)start_ns + duration_ns);
    sequence->overlap_ns +=
        fmax(0, (double)(int64_t)((uint64_t)MAX(MIN(end_ns, process->busy_until_ns), start_ns) -
                                  (uint64_t)start_ns));
    process->busy_until_ns = MAX(process->busy_until_ns, end_ns);
}

static void end_chain(struct wg_run_time *time, struct process *process)
{
    if (process->chain.launches >= SHORTEST_CHAIN) {
        time->chain_count++;
        time->chained_launches += process->chain.launches;
        time->graph_us += process->chain.graph_us;
        time->graph_after_waits_us += process->chain.graph_after_waits_us;
    }
    process->chain = (struct chain){0};
}

static void pass_operations(struct sequence *sequence, struct process *process, int64_t until_ns)
{
    struct wg_report *report = sequence->report;
    for (; process->next != process->end; process->next++) {
        const struct wg_operation *operation =
            &report->profile->operations[*process->next].operation;
        if (time_of(operation) > until_ns)
            return;
        if (operation->kind == WG_WAIT) {
            process->wait = &report->time.calls[sequence->totals[*process->next]];
            continue;
        }
        process->last.duration_ns = 0;
        if (operation->kind == WG_PAUSE)
            continue;
        occupy(sequence, process, operation->start_ns, operation->duration_ns);
        wg_price_copy(report, &sequence->costs, operation, &process->copies,
                      &report->time.calls[sequence->totals[*process->next]]);
        if (operation->kind <= WG_COPY_TO_HOST)
            end_chain(&report->time, process);
    }
}

/* The probes' gaps hold an empty kernel's own time, so the cures are promised a little too little.
 */
static void price_gap(const struct wg_host_costs *costs, struct process *process, double gap_us)
{
    double queued_us = fmax(costs->queued_launch_us,
                            costs->launch_call_us - (double)process->last.duration_ns / 1e3);
    double expected_us = fmin(gap_us, process->wait ? costs->waited_launch_us : queued_us);
    double scale = gap_us > 0 && gap_us <= LONGEST_DISPATCH * costs->waited_launch_us
                       ? gap_us / expected_us
                       : 1;
    if (!process->wait) {
        process->chain.graph_us += fmax(0, scale * expected_us - costs->graph_launch_us);
        return;
    }
    process->wait->needless_wait_count++;
    process->wait->needless_wait_us += scale * fmax(0, expected_us - queued_us);
    process->chain.graph_after_waits_us +=
        scale * fmax(0, fmin(expected_us, queued_us) - costs->graph_launch_us);
}

static void pass_launch(const struct wg_launch *launch, void *context)
{
    struct sequence *sequence = context;
    struct process *process = process_of(sequence, launch->rank, launch->process);
    pass_operations(sequence, process, (int64_t)launch->start_ns);
    if (launch->is_in_graph || launch->stream != process->last.stream) {
        end_chain(&sequence->report->time, process);
    } else if (process->last.duration_ns > 0 && !launch->disturbed) {
        double gap_ns = (double)(int64_t)(launch->start_ns - (uint64_t)process->busy_until_ns);
        price_gap(&sequence->costs, process, fmax(0, gap_ns / 1e3));
        process->chain.launches++;
        sequence->chained[launch->class_index]++;
    }
    occupy(sequence, process, (int64_t)launch->start_ns,
           launch->disturbed ? 0 : launch->duration_ns);
    process->copies.launches++;
    process->wait = NULL;
    process->last = *launch;
    process->last.duration_ns = launch->disturbed || launch->is_in_graph ? 0 : launch->duration_ns;
}

static void deal_operations(struct sequence *sequence)
{
    const struct wg_profile *profile = sequence->report->profile;
    for (size_t i = 0; i < profile->operation_count; i++)
        sequence->order[i] = i;
    qsort_r(sequence->order, profile->operation_count, sizeof *sequence->order, compare_operations,
            profile->operations);
    for (const size_t *at = sequence->order; at < sequence->order + profile->operation_count;
         at++) {
        struct process *process =
            process_of(sequence, profile->operations[*at].rank, profile->operations[*at].process);
        process->next = process->next ? process->next : at;
        process->end = at + 1;
    }
}

struct wg_error *wg_follow_sequence(struct wg_report *report, const uint32_t *totals,
                                    double *overlap_us)
{
    const struct wg_profile *profile = report->profile;
    WG_AUTO_FREE size_t *order = wg_allocate(profile->operation_count, sizeof *order);
    WG_AUTO_FREE uint64_t *chained = wg_allocate(profile->class_count, sizeof *chained);
    struct sequence sequence = {report, totals,
                                wg_host_costs_of(report->calibration, report->device), order,
                                .chained = chained};
    deal_operations(&sequence);
    struct wg_error *error = wg_profile_each_launch(profile, pass_launch, &sequence);
    for (size_t i = 0; i < sequence.process_count; i++) {
        pass_operations(&sequence, sequence.processes[i], INT64_MAX);
        end_chain(&report->time, sequence.processes[i]);
        wg_copy_history_clear(&sequence.processes[i]->copies);
    }
    for (size_t i = 0, most = 0; i < profile->class_count; i++) {
        most = chained[i] > chained[most] ? i : most;
        report->time.chained_classes += chained[i] > 0;
        report->time.most_chained = &profile->classes[most];
    }
    wg_map_clear(&sequence.by_key, free);
    free(sequence.processes);
    *overlap_us = sequence.overlap_ns / 1e3;
    return error;
}
