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

enum {
    FEWEST_WAITS = 8,
    FEWEST_ROUNDS = 3, /* Before that, making a graph costs about what it saves. */
};

typedef double saving_fn(const struct wg_call_total *total);

struct sums {
    uint64_t count, wait_count;
    double bytes, total_us;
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
        sums =
            (struct sums){sums.count + total->count, sums.wait_count + total->needless_wait_count,
                          sums.bytes + total->bytes, sums.total_us + total->total_us};
        if (total->call->file)
            wg_action_locate(report->profile, total->call->file, total->call->line, 0, action);
        if (array)
            wg_notes_add(&action->arrays, "%s", array->name);
    }
    return sums;
}

static void note_sources(const struct wg_report *report, bool uses_costs, struct wg_action *action)
{
    if (uses_costs)
        wg_note_host_stand_ins(report->calibration, "launches", &action->notes);
    if (action->location_count == 0)
        wg_notes_add(
            &action->notes,
            "The lines of these calls are not known; compile the host code with -g to get them.");
}

static char *title_with_arrays(const char *title, const struct wg_action *action)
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
    action.title = title_with_arrays("Drop the repeated copies", &action);
    action.advice = wg_format(
        is_doubtful ? "%" PRIu64 " copies refill device memory that no kernel writes. Where the "
                      "host's data has not changed, copy it once, before the loop."
                    : "Of %" PRIu64 " copies, the later ones carry data that is there already. "
                      "Copy it once, outside the loop.",
        sums.count);
    note_sources(report, false, &action);
    return action;
}

static double pinning_us(const struct wg_call_total *total)
{
    return total->pinning_us;
}

/* Pinning a buffer takes about what its first copy would save. */
static double net_pinning_us(const struct wg_call_total *total)
{
    return total->pinning_us - total->first_pinning_us;
}

struct wg_action wg_pin_memory_action(const struct wg_report *report, bool is_pinning_free)
{
    struct wg_action action = {.evidence = is_pinning_free ? WG_BOUND : WG_PREDICTED};
    struct sums sums = gather(report, is_pinning_free ? pinning_us : net_pinning_us, &action);
    wg_action_add_cures(WG_CURE(PIN_MEMORY), &action);
    action.title = title_with_arrays("Pin the host's side of the copies", &action);
    action.advice =
        wg_format("Pin the host's buffers with cudaHostRegister (cudaMallocHost takes longer): "
                  "%" PRIu64 " %s %s through pageable memory, at %s/s.",
                  sums.count, sums.count == 1 ? "copy moves" : "copies move",
                  wg_quantity_bytes(sums.bytes).text,
                  wg_quantity_bytes(1e6 * sums.bytes / sums.total_us).text);
    wg_sentence_add(&action.advice, "Pinning a buffer takes about as long as one such copy, so %s.",
                    is_pinning_free ? "this pays only if the buffer is reused, or is allocated "
                                      "pinned outside the timed part"
                                    : "the first copy of each is not counted");
    note_sources(report, true, &action);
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
    note_sources(report, true, &action);
    return action;
}

/* A graph keeps its arguments, so it must hold the whole loop over a counter. */
static bool may_count_once(const struct wg_run_time *time, const struct wg_kernel_report *kernel)
{
    return time->chain_count < FEWEST_ROUNDS &&
           kernel->recorded->launches < (uint64_t)FEWEST_ROUNDS * kernel->counter_limit;
}

struct wg_action wg_graph_action(const struct wg_report *report, bool has_dropped_waits)
{
    const struct wg_run_time *time = &report->time;
    struct wg_action action = {.saved_us = time->graph_us +
                                           (has_dropped_waits ? time->graph_after_waits_us : 0)};
    const char *means =
        "cudaStreamBeginCapture and cudaStreamEndCapture, and repeat it with cudaGraphLaunch";
    const struct wg_kernel_report *counting = NULL;
    wg_action_add_cures(WG_CURE(GRAPH), &action);
    for (const struct wg_kernel_report *kernel = report->kernels;
         kernel < report->kernels + report->kernel_count; kernel++) {
        if (kernel->recorded != time->most_chained)
            continue;
        counting = may_count_once(time, kernel) ? kernel : NULL;
        const struct wg_call_site *call = kernel->recorded->call;
        if (call && call->file)
            wg_action_locate(report->profile, call->file, call->line, 0, &action);
        if (kernel->definition.file && !kernel->library)
            wg_action_locate(report->profile, kernel->definition.file, kernel->definition.line, 0,
                             &action);
        if (kernel->library == wg_library_pytorch)
            means = "torch.cuda.graph, and repeat it with replay()";
        if (kernel->library == wg_library_cupy)
            means = "a stream's begin_capture() and end_capture(), and repeat it with launch()";
    }
    action.title = wg_format("Launch the chains of short kernels as a graph");
    action.advice = wg_format(
        "%" PRIu64 " launches follow each other in long chains. Capture one round of them with %s.",
        time->chained_launches, means);
    wg_notes_add(&action.notes, "Making the graph is not counted. A graph that is launched only "
                                "once or twice can cost more than it saves.");
    if (time->chained_launches < FEWEST_ROUNDS * time->chained_classes) {
        action.evidence = WG_BOUND;
        wg_sentence_add(&action.advice,
                        "Their kernels hardly repeat in this run, so this pays only "
                        "if the graph is made outside the timed part.");
    } else if (counting) {
        action.evidence = WG_BOUND;
        wg_sentence_add(&action.advice,
                        "An argument of %s may be the loop's counter. If so, a round is the whole "
                        "loop, and this run has too few rounds to gain.",
                        counting->label);
    }
    wg_note_host_stand_ins(report->calibration, "launches", &action.notes);
    return action;
}
