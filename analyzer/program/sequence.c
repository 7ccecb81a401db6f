#include "analyzer/program/sequence.h"

#include <math.h>
#include <sys/param.h>

#include "analyzer/program/copies.h"
#include "base/compare.h"
#include "base/memory.h"
#include "model/host.h"

enum { SHORTEST_CHAIN = 8 };

struct process {
    const size_t *next, *end; /* Its operations that have not been passed yet. */
    struct wg_copy_history copies;
    int64_t busy_until_ns;
    struct wg_launch last;      /* With a duration of 0 if the gap after it says nothing. */
    struct wg_call_total *wait; /* Since that launch. */
    struct wg_chains chain;
};

struct sequence {
    struct wg_report *report;
    const uint32_t *totals;
    struct wg_host_costs costs;
    size_t *order; /* Of the operations: by process, and then by time. */
    struct wg_map *by_key;
    struct process **processes;
    size_t process_count;
    uint64_t *chained;        /* Launches, per class. */
    const bool *is_unchanged; /* Per operation. */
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

/* Each chain takes one call, and a graph of its own unless it repeats an earlier one. */
static void end_chain(struct sequence *sequence, struct process *process)
{
    const struct wg_host_costs *costs = &sequence->costs;
    struct wg_chains *all = &sequence->report->time.chains, chain = process->chain;
    process->chain = (struct wg_chains){0};
    if (chain.launches < SHORTEST_CHAIN)
        return;
    all->launches += chain.launches;
    all->new_launches += chain.new_launches;
    all->saved_us += chain.saved_us - fmax(0, costs->graph_call_us - costs->launch_call_us);
    all->saved_after_waits_us += chain.saved_after_waits_us;
    all->gaps_us += chain.gaps_us;
    uint64_t nodes = MAX(chain.new_launches, MIN(chain.launches, WG_FEWEST_GRAPH_NODES));
    if (chain.new_launches > 0)
        all->building_us += costs->graph_build_us + costs->node_build_us * (double)nodes;
}

/* How long the GPU has had nothing to do. */
static double idle_before_us(const struct process *process, int64_t start_ns)
{
    return start_ns > process->busy_until_ns && process->busy_until_ns != INT64_MIN
               ? (double)((uint64_t)start_ns - (uint64_t)process->busy_until_ns) / 1e3
               : 0;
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
        struct wg_operation copy = *operation;
        copy.is_unchanged = sequence->is_unchanged[*process->next];
        wg_price_copy(report, &sequence->costs, &copy, idle_before_us(process, operation->start_ns),
                      &process->copies, &report->time.calls[sequence->totals[*process->next]]);
        occupy(sequence, process, operation->start_ns, operation->duration_ns);
        if (operation->kind <= WG_COPY_TO_HOST)
            end_chain(sequence, process);
    }
}

/* What the model expects a launch to take beyond an empty kernel's time; NAN if it cannot say. */
static double work_us(const struct wg_report *report, size_t class_index)
{
    const struct wg_kernel_report *kernel = &report->kernels[report->kernel_of_class[class_index]];
    const struct wg_prediction *prediction = &kernel->prediction;
    return prediction->time_us - prediction->resource_us[WG_RESOURCE_LAUNCH];
}

/* A queued launch follows at the GPU's pace, unless the kernel before it is too short to hide the
 * host's call. Without a prediction, each cure gets the lesser of its two savings. */
static void price_gap(const struct sequence *sequence, struct process *process, double gap_us)
{
    const struct wg_host_costs *costs = &sequence->costs;
    double exposed_us =
        costs->launch_call_us - work_us(sequence->report, process->last.class_index);
    double queued_us = fmax(costs->queued_launch_us, exposed_us);
    double graph_saves_us = fmax(0, queued_us - costs->graph_launch_us);
    process->chain.gaps_us += gap_us;
    if (!process->wait) {
        process->chain.saved_us += fmin(graph_saves_us, gap_us);
        return;
    }
    if (isnan(exposed_us))
        queued_us = fmax(queued_us, costs->launch_call_us);
    double wait_us = fmin(fmax(0, costs->waited_launch_us - queued_us), gap_us);
    process->wait->needless_wait_count++;
    process->wait->needless_wait_us += wait_us;
    process->chain.saved_after_waits_us += fmin(graph_saves_us, gap_us - wait_us);
}

static void pass_launch(const struct wg_launch *launch, void *context)
{
    struct sequence *sequence = context;
    struct process *process = process_of(sequence, launch->rank, launch->process);
    pass_operations(sequence, process, (int64_t)launch->start_ns);
    if (launch->is_in_graph || launch->stream != process->last.stream) {
        end_chain(sequence, process);
    } else if (process->last.duration_ns > 0 && !launch->disturbed) {
        price_gap(sequence, process, idle_before_us(process, (int64_t)launch->start_ns));
        sequence->chained[launch->class_index]++;
    }
    process->chain.launches += !launch->is_in_graph;
    process->chain.new_launches += !launch->is_in_graph && !launch->is_repeat;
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
    WG_AUTO_FREE bool *is_unchanged = wg_find_unchanged_copies(profile);
    struct sequence sequence = {report,
                                totals,
                                wg_host_costs_of(report->calibration, report->device),
                                order,
                                .chained = chained,
                                .is_unchanged = is_unchanged};
    deal_operations(&sequence);
    struct wg_error *error = wg_profile_each_launch(profile, pass_launch, &sequence);
    for (size_t i = 0; i < sequence.process_count; i++) {
        pass_operations(&sequence, sequence.processes[i], INT64_MAX);
        end_chain(&sequence, sequence.processes[i]);
        wg_copy_history_clear(&sequence.processes[i]->copies);
    }
    for (size_t i = 0, most = 0; i < profile->class_count; i++) {
        most = chained[i] > chained[most] ? i : most;
        report->time.most_chained = &profile->classes[most];
    }
    wg_map_clear(&sequence.by_key, free);
    free(sequence.processes);
    *overlap_us = sequence.overlap_ns / 1e3;
    return error;
}
