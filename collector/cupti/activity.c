#include "collector/cupti/activity.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/cupti/filter.h"
#include "collector/cupti/transfers.h"
#include "collector/guest/spool_writer.h"
#include "collector/snapshot/choice.h"
#include "collector/snapshot/digest.h"

enum { BUFFER_BYTES = 1 << 20, RECENT = 1 << 15 };

/* Later versions of the record only append to this one. */
typedef CUpti_ActivityKernel9 kernel_record;

/* Both by correlation id, modulo RECENT. */
static atomic_uint graphs_out_of_scope[RECENT];
static atomic_ullong recent_us[RECENT]; /* The id in the upper half. */

static atomic_bool has_graphs_in_scope, has_graphs_out_of_scope;

/* A record that comes so late that its entry is being overwritten can only mislead the choice. */
static struct expected {
    struct wg_shape *_Atomic shape;
    atomic_uint correlation, setting;
    atomic_bool has_snapshot;
} expected[RECENT];

static pthread_mutex_t watch_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    atomic_uint correlation;
    struct wg_node *const *nodes;
    struct wg_snapshot_step *steps;
    size_t count;
} watched;

void wg_activity_expect_launch(uint32_t correlation, struct wg_shape *shape, uint32_t setting,
                               bool has_snapshot)
{
    struct expected *entry = &expected[correlation % RECENT];
    atomic_store_explicit(&entry->shape, shape, memory_order_relaxed);
    atomic_store_explicit(&entry->setting, setting, memory_order_relaxed);
    atomic_store_explicit(&entry->has_snapshot, has_snapshot, memory_order_relaxed);
    atomic_store_explicit(&entry->correlation, correlation, memory_order_release);
}

static const struct expected *expectation_of(uint32_t correlation)
{
    const struct expected *entry = &expected[correlation % RECENT];
    return correlation && entry->correlation == correlation ? entry : NULL;
}

void wg_activity_watch(uint32_t correlation, struct wg_node *const *nodes,
                       struct wg_snapshot_step *steps, size_t count)
{
    pthread_mutex_lock(&watch_lock);
    watched.correlation = correlation;
    watched.nodes = nodes;
    watched.steps = steps;
    watched.count = count;
    pthread_mutex_unlock(&watch_lock);
}

/* Nodes of one shape are reported in the order in which they are listed. NULL is any shape. */
static void tell_watcher(const struct wg_spool_timing *timing, const struct wg_shape *shape)
{
    if (!timing->correlation || watched.correlation != timing->correlation)
        return;
    pthread_mutex_lock(&watch_lock);
    for (size_t i = 0; watched.correlation == timing->correlation && i < watched.count; i++) {
        if ((!shape || watched.nodes[i]->call.shape == shape) && !watched.steps[i].duration_ns) {
            watched.steps[i].duration_ns = timing->end_ns - timing->start_ns;
            break;
        }
    }
    pthread_mutex_unlock(&watch_lock);
}

static void tell_choice(const struct wg_spool_timing *timing, struct wg_shape *shape,
                        uint32_t setting, bool has_snapshot)
{
    if (shape && timing->start_ns > 0 && timing->end_ns > timing->start_ns)
        wg_choice_add_time(shape,
                           (struct wg_timed_launch){timing->end_ns - timing->start_ns, setting},
                           has_snapshot);
}

void wg_activity_expect_graph(uint32_t correlation, bool is_in_scope)
{
    if (!is_in_scope)
        graphs_out_of_scope[correlation % RECENT] = correlation;
    *(is_in_scope ? &has_graphs_in_scope : &has_graphs_out_of_scope) = true;
}

/* A kernel inside a conditional node has no correlation id to tell which launch it belongs to. */
static bool is_node_in_scope(uint32_t correlation)
{
    if (correlation)
        return graphs_out_of_scope[correlation % RECENT] != correlation;
    if (has_graphs_in_scope && has_graphs_out_of_scope)
        wg_filter_lose_launch();
    return !has_graphs_out_of_scope;
}

uint64_t wg_activity_duration_ns(uint32_t correlation)
{
    uint64_t entry = recent_us[correlation % RECENT];
    return entry >> 32 == correlation ? (uint32_t)entry * UINT64_C(1000) : 0;
}

static void record_node(const kernel_record *kernel, const struct wg_spool_timing *timing)
{
    const struct wg_spool_device *device = wg_driver_device((int)kernel->deviceId);
    if (!is_node_in_scope(kernel->correlationId))
        return;
    const uint32_t grid[] = {kernel->gridX, kernel->gridY, kernel->gridZ};
    const uint32_t block[] = {kernel->blockX, kernel->blockY, kernel->blockZ};
    struct wg_code *code =
        device && kernel->name ? wg_registry_find_code(kernel->name, device) : NULL;
    struct wg_shape *shape =
        code ? wg_registry_shape(code, grid, block, kernel->dynamicSharedMemory) : NULL;
    if (!shape) {
        wg_filter_lose_launch();
        return;
    }
    /* The trace pass numbers the nodes that it can see, and no others. */
    bool is_conditional = kernel->correlationId == 0;
    uint32_t ordinal = is_conditional ? 0 : shape->node_launches++;
    tell_watcher(timing, shape);
    if (!wg_filter_takes(code, (int)kernel->deviceId))
        return;
    bool has_snapshot = expectation_of(timing->correlation) != NULL;
    tell_choice(timing, shape, WG_NODE_SETTING, has_snapshot);
    if (!shape->is_spooled)
        wg_registry_spool(shape, device, "");
    /* A node's arguments are not known here, but they stay the same from launch to launch. */
    struct wg_spool_call call = {
        shape->record.key, kernel->correlationId, ordinal, (uint32_t)kernel->graphNodeId,
        WG_LAUNCH_IN_GRAPH | WG_LAUNCH_CONCURRENT_TIMER |
            (is_conditional ? WG_LAUNCH_CONDITIONAL : 0) | (has_snapshot ? WG_LAUNCH_SNAPSHOT : 0)};
    wg_spool_write(WG_RECORD_NODE, &call, sizeof call, timing, sizeof *timing);
}

static void record_kernel(const kernel_record *kernel)
{
    struct wg_spool_timing timing = {
        .start_ns = kernel->start,
        .end_ns = kernel->end,
        .correlation = kernel->correlationId,
        .stream = kernel->streamId,
        .shared_bytes = kernel->staticSharedMemory + kernel->dynamicSharedMemory,
        .local_bytes = kernel->localMemoryPerThread,
        .carveout_bytes = kernel->sharedMemoryExecuted,
        .registers = kernel->registersPerThread,
        .cluster = {kernel->clusterX, kernel->clusterY, kernel->clusterZ},
    };
    if (kernel->graphNodeId) {
        record_node(kernel, &timing);
        return;
    }
    if (kernel->name && strcmp(kernel->name, WG_DIGEST_KERNEL) == 0)
        return;
    const struct expected *launch = expectation_of(timing.correlation);
    tell_watcher(&timing, NULL);
    if (launch)
        tell_choice(&timing, launch->shape, launch->setting, launch->has_snapshot);
    if (wg_filter_may_have_taken(kernel->correlationId)) {
        uint32_t duration_us = (kernel->end - kernel->start) / 1000;
        recent_us[timing.correlation % RECENT] = (uint64_t)timing.correlation << 32 | duration_us;
        wg_spool_write(WG_RECORD_TIMING, &timing, sizeof timing, NULL, 0);
    }
}

static void record_activity(const CUpti_Activity *activity)
{
    if (activity->kind == CUPTI_ACTIVITY_KIND_KERNEL ||
        activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        record_kernel((const kernel_record *)activity);
    } else if (activity->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
        const CUpti_ActivityUnifiedMemoryCounter2 *fault = (const void *)activity;
        struct wg_spool_interval interval = {fault->start, fault->end};
        wg_spool_write(WG_RECORD_MIGRATION, &interval, sizeof interval, NULL, 0);
    } else {
        wg_transfers_record(activity);
    }
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled)
{
    (void)size;
    int saved_errno = errno;
    CUpti_Activity *activity = NULL;
    while (filled > 0 && wg_spool_is_open() &&
           wg_cupti.cuptiActivityGetNextRecord(buffer, filled, &activity) == CUPTI_SUCCESS)
        record_activity(activity);
    free(buffer);
    size_t dropped = 0;
    wg_cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    if (dropped > 0)
        wg_filter_lose_launch();
    errno = saved_errno;
}

CUptiResult wg_activity_register(void)
{
    return wg_cupti.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
}
