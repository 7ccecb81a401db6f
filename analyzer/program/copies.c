#include "analyzer/program/copies.h"

#include <math.h>

#include "analyzer/program/run_time.h"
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
        if (use->is_written || use->swaps)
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
    wg_map_clear(&history->host_buffers, free);
}

/* The share of a copy's bytes on the host that no earlier copy from that address has used. */
static double take_host_buffer(const struct wg_operation *operation,
                               struct wg_copy_history *history)
{
    uint64_t *used = wg_map_find(history->host_buffers, operation->host_address);
    if (!used) {
        if (operation->host_address && history->host_buffer_count++ < MOST_ADDRESSES_KEPT)
            wg_map_add(&history->host_buffers, operation->host_address,
                       wg_duplicate(&operation->bytes, 1, sizeof operation->bytes));
        return 1;
    }
    if (operation->bytes <= *used)
        return 0;
    double share = 1 - (double)*used / (double)operation->bytes;
    *used = operation->bytes;
    return share;
}

void wg_price_copy(const struct wg_report *report, const struct wg_host_costs *costs,
                   const struct wg_operation *operation, struct wg_copy_history *history,
                   struct wg_call_total *total)
{
    double duration_us = (double)operation->duration_ns / 1e3;
    struct last_copy *last = wg_map_find(history->by_address, operation->device_address);
    bool crosses_link = operation->kind <= WG_COPY_TO_HOST;
    bool is_repeat = last && crosses_link && repeats(report, operation, history, last);
    if (!last && operation->device_address && history->address_count++ < MOST_ADDRESSES_KEPT) {
        last = wg_duplicate(&(struct last_copy){.is_constant = -1}, 1, sizeof *last);
        wg_map_add(&history->by_address, operation->device_address, last);
    }
    if (last) {
        last->operation = *operation;
        last->launches = history->launches;
    }
    if (is_repeat && (operation->is_unchanged || operation->kind == WG_COPY_TO_HOST)) {
        total->repeated_us += duration_us;
        return;
    }
    double rate = operation->kind == WG_COPY_TO_HOST ? costs->to_host_bytes_per_us
                                                     : costs->to_device_bytes_per_us;
    double saved_us =
        fmax(0, duration_us - (double)operation->bytes / rate - costs->queued_launch_us);
    if (!crosses_link || !operation->is_pageable || operation->bytes < SMALLEST_PINNED_BYTES)
        saved_us = 0;
    else
        total->first_pinning_us += saved_us * take_host_buffer(operation, history);
    total->pinning_us += saved_us;
    total->doubtful_us += is_repeat ? duration_us - saved_us : 0;
}
