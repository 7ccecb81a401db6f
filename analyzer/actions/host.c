#include "analyzer/actions/host.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/program/libraries.h"
#include "analyzer/program/run_time.h"
#include "analyzer/quantity.h"
#include "analyzer/sentences.h"
#include "base/compare.h"
#include "base/memory.h"
#include "model/host.h"

/* A call is named if it has this share of an action's saving, and left as it is otherwise. */
static const double NOTABLE_SHARE = 0.02;

enum { FEWEST_WAITS = 8 };

typedef double saving_fn(const struct wg_call_total *total);

struct sums {
    uint64_t count, wait_count;
};

struct ranked {
    const struct wg_call_total *total;
    double saved_us;
};

static int compare_savings(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->saved_us != b->saved_us ? WG_COMPARE(b->saved_us, a->saved_us)
                                      : WG_COMPARE(a->total, b->total);
}

/* Gives the action the savings, places and arrays of the calls that matter. */
static struct sums gather(const struct wg_report *report, saving_fn *saving,
                          struct wg_action *action)
{
    const struct wg_run_time *time = &report->time;
    WG_AUTO_FREE struct ranked *calls = wg_allocate(time->call_count, sizeof *calls);
    for (size_t i = 0; i < time->call_count; i++)
        calls[i] = (struct ranked){&time->calls[i], saving(&time->calls[i])};
    qsort(calls, time->call_count, sizeof *calls, compare_savings);
    struct sums sums = {0};
    for (size_t i = 0; i < time->call_count && calls[i].saved_us > NOTABLE_SHARE * calls->saved_us;
         i++) {
        const struct wg_call_total *total = calls[i].total;
        const struct wg_program_array *array = wg_array_at(report, total->device_address);
        action->saved_us += calls[i].saved_us;
        sums.count += total->count;
        sums.wait_count += total->needless_wait_count;
        if (total->call->file)
            wg_action_locate(report->profile, total->call->file, total->call->line, 0, action);
        if (array)
            wg_notes_add(&action->arrays, "%s", array->name);
    }
    return sums;
}

void wg_note_host_sources(const struct wg_report *report, const char *costs,
                          struct wg_action *action)
{
    wg_note_host_stand_ins(report->calibration, costs, &action->notes);
    if (action->location_count == 0)
        wg_notes_add(
            &action->notes,
            "The lines of these calls are not known; compile the host code with -g to get them.");
}

char *wg_title_with_arrays(const char *title, const struct wg_action *action)
{
    WG_AUTO_FREE char *arrays = wg_sentence_names(&action->arrays);
    return wg_format("%s%s%s", title, *arrays ? " of " : "", arrays);
}

static double repeated_us(const struct wg_call_total *total)
{
    return total->repeated_us;
}

static double doubtful_us(const struct wg_call_total *total)
{
    return total->doubtful_us;
}

struct wg_action wg_drop_copy_action(const struct wg_report *report, bool is_doubtful)
{
    struct wg_action action = {.evidence = is_doubtful ? WG_BOUND : WG_PREDICTED};
    struct sums sums = gather(report, is_doubtful ? doubtful_us : repeated_us, &action);
    wg_action_add_cures(WG_CURE(DROP_COPY), &action);
    action.title = wg_title_with_arrays("Drop the repeated copies", &action);
    action.advice = wg_format(
        is_doubtful ? "%" PRIu64 " copies refill device memory that no kernel writes. Where the "
                      "host's data has not changed, copy it once, before the loop."
                    : "Of %" PRIu64 " copies, the later ones carry data that is there already. "
                      "Copy it once, outside the loop.",
        sums.count);
    wg_note_host_sources(report, "copies", &action);
    return action;
}

static double needless_wait_us(const struct wg_call_total *total)
{
    return total->needless_wait_count >= FEWEST_WAITS ? total->needless_wait_us : 0;
}

struct wg_action wg_drop_sync_action(const struct wg_report *report)
{
    struct wg_action action = {.evidence = WG_PREDICTED};
    struct sums sums = gather(report, needless_wait_us, &action);
    wg_action_add_cures(WG_CURE(DROP_SYNC), &action);
    action.title = wg_format("Stop waiting after each launch");
    action.advice = wg_format(
        "The host waits %" PRIu64 " times between two launches of one stream, which keeps them "
        "in order anyway. Wait only where the host needs a result, and check launches with "
        "cudaGetLastError.",
        sums.wait_count);
    wg_note_host_sources(report, "launches", &action);
    return action;
}

/* Points to the kernel that is chained most, and returns how its language makes a graph. */
static const char *locate_chains(const struct wg_report *report, struct wg_action *action)
{
    const struct wg_kernel_report *kernel =
        &report->kernels[wg_kernel_index(report, report->time.most_chained)];
    const struct wg_call_site *call = kernel->recorded->call;
    if (call && call->file)
        wg_action_locate(report->profile, call->file, call->line, 0, action);
    if (kernel->definition.file && !kernel->library)
        wg_action_locate(report->profile, kernel->definition.file, kernel->definition.line, 0,
                         action);
    if (kernel->library == wg_library_pytorch)
        return "torch.cuda.graph, and repeat it with replay()";
    if (kernel->library == wg_library_cupy)
        return "a stream's begin_capture() and end_capture(), and repeat it with launch()";
    return "cudaStreamBeginCapture and cudaStreamEndCapture, on a stream that is not the default "
           "one, and repeat it with cudaGraphLaunch";
}

struct wg_action wg_graph_action(const struct wg_report *report, bool has_dropped_waits)
{
    const struct wg_chains *chains = &report->time.chains;
    if (chains->launches == 0)
        return (struct wg_action){0};
    double gross_us = chains->saved_us + (has_dropped_waits ? chains->saved_after_waits_us : 0);
    /* A graph keeps its arguments, so each new launch needs a node of its own. */
    bool pays = 2 * chains->new_launches <= chains->launches && gross_us > chains->building_us;
    struct wg_action action = {.evidence = pays ? WG_PREDICTED : WG_BOUND,
                               .saved_us = gross_us - (pays ? chains->building_us : 0)};
    wg_action_add_cures(WG_CURE(GRAPH), &action);
    action.title = wg_format("Launch the chains of short kernels as a graph");
    action.advice = wg_format(
        "%" PRIu64 " launches follow each other in long chains, and %" PRIu64 " of them are "
        "distinct in kernel, grid or arguments. Capture a chain, or as many whole rounds of it as "
        "make %d launches or more, with %s.",
        chains->launches, chains->new_launches, WG_FEWEST_GRAPH_NODES,
        locate_chains(report, &action));
    wg_sentence_add(&action.advice,
                    pays ? "The %s that building the graphs takes are subtracted."
                         : "Building graphs for all distinct launches would take %s. So this pays "
                           "only if they repeat more often, as when a changing argument moves to "
                           "device memory.",
                    wg_quantity_time(chains->building_us).text);
    wg_notes_add(&action.notes,
                 "The price is that of launches from C. The recorded gaps add up to %s, with the "
                 "host's own work, a framework's and the profiler's.",
                 wg_quantity_time(chains->gaps_us).text);
    wg_note_host_stand_ins(report->calibration, "launches", &action.notes);
    wg_note_host_stand_ins(report->calibration, "graphs", &action.notes);
    return action;
}
