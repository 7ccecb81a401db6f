#include "analyzer/program/copies.h"

#include <math.h>
#include <sys/param.h>

#include "analyzer/program/run_time.h"
#include "base/hash.h"
#include "base/memory.h"

enum {
    SMALLEST_PINNED_BYTES = 64 << 10, /* Below this, a copy's time is not that of the link. */
    MOST_ADDRESSES_KEPT = 1 << 16,
};

/* The last operation on one device address. */
struct last_copy {
    struct wg_operation operation;
    uint64_t launches;  /* Before it. */
    int8_t is_constant; /* Whether no kernel writes its array; -1 until that is asked. */
};

/* Another launch of a class may be given other arrays than its traced one, as where buffers swap.
 */
static bool is_never_written(const struct wg_report *report, uint64_t address)
{
    const struct wg_program_array *array = wg_array_at(report, address);
    for (size_t i = 0; i < report->kernel_count; i++)
        if (report->kernels[i].coverage != WG_COVERAGE_TRACED ||
            report->kernels[i].recorded->has_unseen_accesses)
            return false;
    for (size_t i = 0; array && i < array->user_count; i++) {
        const struct wg_array_use *use =
            &report->kernels[array->users[i].kernel].uses[array->users[i].use];
        if (use->is_written || use->partner != WG_NO_ARRAY)
            return false;
    }
    return array != NULL;
}

/* Whether the device's side is as the same copy left it the last time. */
static bool repeats(const struct wg_report *report, const struct wg_operation *operation,
                    const struct wg_copy_history *history, struct last_copy *last)
{
    if (last->operation.kind != operation->kind || last->operation.bytes != operation->bytes ||
        last->operation.host_address != operation->host_address || !operation->host_address)
        return false;
    if (last->launches == history->launches ||
        (operation->kind == WG_COPY_TO_HOST && operation->is_unchanged))
        return true;
    if (last->is_constant < 0)
        last->is_constant = (int8_t)is_never_written(report, operation->device_address);
    return last->is_constant;
}

void wg_copy_history_clear(struct wg_copy_history *history)
{
    wg_map_clear(&history->by_address, free);
    wg_map_clear(&history->host_buffers, NULL);
}

/* NULL if its address is not known, or there are too many. */
static struct wg_host_buffer *buffer_of(const struct wg_operation *operation,
                                        struct wg_copy_history *history, struct wg_run_time *time)
{
    uintptr_t place = (uintptr_t)wg_map_find(history->host_buffers, operation->host_address);
    if (!place && operation->host_address && time->buffer_count < MOST_ADDRESSES_KEPT) {
        WG_APPEND(time->buffers, time->buffer_count)->device_address = operation->device_address;
        wg_map_add(&history->host_buffers, operation->host_address,
                   (void *)(place = time->buffer_count));
    }
    return place ? &time->buffers[place - 1] : NULL;
}

/* By the calibration, from the call until the bytes have arrived. */
static double copy_us(const struct wg_host_costs *costs, const struct wg_operation *operation,
                      bool is_pageable)
{
    double bytes = (double)operation->bytes;
    if (operation->kind == WG_COPY_TO_HOST)
        return costs->to_host_us + bytes / (is_pageable ? costs->pageable_to_host_bytes_per_us
                                                        : costs->to_host_bytes_per_us);
    return costs->to_device_us + bytes / (is_pageable ? costs->pageable_to_device_bytes_per_us
                                                      : costs->to_device_bytes_per_us);
}

static void add_to_buffer(const struct wg_host_costs *costs, const struct wg_operation *operation,
                          const struct wg_call_site *call, double saved_us,
                          struct wg_host_buffer *buffer)
{
    buffer->bytes = MAX(buffer->bytes, operation->bytes);
    buffer->copies++;
    buffer->moved_bytes += (double)operation->bytes;
    buffer->total_us += (double)operation->duration_ns / 1e3;
    buffer->expected_us += copy_us(costs, operation, true);
    buffer->saved_us += saved_us;
    buffer->cost_us = costs->register_us + (double)buffer->bytes / costs->register_bytes_per_us;
    if (!buffer->calls[operation->kind])
        buffer->calls[operation->kind] = call;
}

/* Returns whether the operation repeats the last one on its device address. */
static bool remember(const struct wg_report *report, const struct wg_operation *operation,
                     struct wg_copy_history *history)
{
    struct last_copy *last = wg_map_find(history->by_address, operation->device_address);
    bool is_repeat =
        last && operation->kind <= WG_COPY_TO_HOST && repeats(report, operation, history, last);
    if (!last && operation->device_address && history->address_count++ < MOST_ADDRESSES_KEPT) {
        last = wg_duplicate(&(struct last_copy){.is_constant = -1}, 1, sizeof *last);
        wg_map_add(&history->by_address, operation->device_address, last);
    }
    if (last) {
        last->operation = *operation;
        last->launches = history->launches;
    }
    return is_repeat;
}

void wg_price_copy(struct wg_report *report, const struct wg_host_costs *costs,
                   const struct wg_operation *operation, double idle_us,
                   struct wg_copy_history *history, struct wg_call_total *total)
{
    bool is_repeat = remember(report, operation, history);
    if (operation->kind > WG_COPY_TO_HOST)
        return;
    /* No cure can save more than the recording has. */
    double time_us = fmin(copy_us(costs, operation, operation->is_pageable),
                          idle_us + (double)operation->duration_ns / 1e3);
    if (is_repeat && (operation->is_unchanged || operation->kind == WG_COPY_TO_HOST)) {
        total->repeated_us += time_us;
        return;
    }
    double saved_us = 0;
    if (operation->is_pageable && operation->bytes >= SMALLEST_PINNED_BYTES) {
        saved_us = fmax(0, time_us - copy_us(costs, operation, false));
        total->pinning_us += saved_us;
        struct wg_host_buffer *buffer = buffer_of(operation, history, &report->time);
        if (buffer)
            add_to_buffer(costs, operation, total->call, saved_us, buffer);
    }
    total->doubtful_us += is_repeat ? time_us - saved_us : 0;
}

bool *wg_find_unchanged_copies(const struct wg_profile *profile)
{
    struct series {
        size_t count, last;
    };
    bool *is_unchanged = wg_allocate(profile->operation_count, sizeof *is_unchanged);
    struct wg_map *found = NULL;
    for (size_t i = 0; i < profile->operation_count; i++) {
        const struct wg_recorded_operation *recorded = &profile->operations[i];
        const struct wg_operation *copy = &recorded->operation;
        is_unchanged[i] = copy->is_unchanged;
        if (copy->kind != WG_COPY_TO_DEVICE || copy->bytes <= WG_LARGEST_FIRST_HASHED_BYTES)
            continue;
        uint64_t key = wg_hash(copy->bytes + recorded->process, &copy->host_address, sizeof key);
        key = wg_hash(key, &copy->device_address, sizeof key);
        struct series *series = wg_map_find(found, key);
        if (!series)
            wg_map_add(&found, key, series = wg_allocate(1, sizeof *series));
        if (++series->count == 3)
            is_unchanged[series->last] |= copy->is_unchanged;
        series->last = i;
    }
    wg_map_clear(&found, free);
    return is_unchanged;
}
