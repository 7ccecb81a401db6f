#include "collector/cupti/activity.h"

#include <errno.h>
#include <stdlib.h>

#include "collector/cupti/filter.h"
#include "collector/guest/spool_writer.h"

enum { BUFFER_BYTES = 1 << 20, RECENT = 1 << 14 };

/* Later versions of the record only append to this one. */
typedef CUpti_ActivityKernel9 kernel_record;

/* Both by correlation id, modulo RECENT. */
static atomic_uint graphs_out_of_scope[RECENT];
static atomic_ullong recent_us[RECENT]; /* The id in the upper half. */

static atomic_bool has_graphs_in_scope, has_graphs_out_of_scope;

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
    if (!wg_filter_takes(code, (int)kernel->deviceId))
        return;
    if (!shape->is_spooled)
        wg_registry_spool(shape, device, "");
    /* A node's arguments are not known here, but they stay the same from launch to launch. */
    struct wg_spool_call call = {shape->record.key, kernel->correlationId, ordinal,
                                 (uint32_t)kernel->graphNodeId,
                                 WG_LAUNCH_IN_GRAPH | WG_LAUNCH_CONCURRENT_TIMER |
                                     (is_conditional ? WG_LAUNCH_CONDITIONAL : 0)};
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
    } else if (wg_filter_may_have_taken(kernel->correlationId)) {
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
