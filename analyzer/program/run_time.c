#include "analyzer/program/run_time.h"

#include <math.h>
#include <string.h>

#include "analyzer/program/sequence.h"
#include "base/compare.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"

const struct wg_program_array *wg_array_at(const struct wg_report *report, uint64_t address)
{
    for (const struct wg_program_array *array = report->arrays;
         array < report->arrays + report->array_count; array++) {
        const struct wg_array_use *use =
            &report->kernels[array->users->kernel].uses[array->users->use];
        if (address - use->address - array->start < array->end - array->start)
            return array;
    }
    return NULL;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return wg_hash(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* Ranks and NVTX ranges do not tell calls apart. Returns each operation's index in time->calls. */
static uint32_t *total_calls(const struct wg_profile *profile, struct wg_run_time *time)
{
    uint32_t *totals = wg_allocate(profile->operation_count, sizeof *totals);
    struct wg_map *found = NULL;
    for (size_t i = 0; i < profile->operation_count; i++) {
        const struct wg_operation *operation = &profile->operations[i].operation;
        const struct wg_call_site *call = profile->operations[i].call;
        if (operation->kind == WG_PAUSE)
            continue;
        uint64_t key = wg_hash(WG_HASH_START + operation->kind, &call->line, sizeof call->line);
        key = hash_text(hash_text(key, call->file), call->api);
        uintptr_t place = (uintptr_t)wg_map_find(found, key);
        if (!place) {
            *WG_APPEND(time->calls, time->call_count) = (struct wg_call_total){
                call, operation->kind, .device_address = operation->device_address};
            wg_map_add(&found, key, (void *)(place = time->call_count));
        }
        struct wg_call_total *total = &time->calls[totals[i] = place - 1];
        total->count++;
        total->pageable_count += operation->is_pageable;
        total->bytes += (double)operation->bytes;
        total->total_us += (double)operation->duration_ns / 1e3;
        time->copy_us += operation->kind <= WG_MEMSET ? (double)operation->duration_ns / 1e3 : 0;
    }
    wg_map_clear(&found, NULL);
    return totals;
}

static struct wg_range_total *range_named(struct wg_run_time *time, struct wg_map **found,
                                          const char *name)
{
    uint64_t key = hash_text(WG_HASH_START, name);
    uintptr_t place = (uintptr_t)wg_map_find(*found, key);
    if (!place) {
        WG_APPEND(time->ranges, time->range_count)->name = name;
        wg_map_add(found, key, (void *)(place = time->range_count));
    }
    return &time->ranges[place - 1];
}

static int compare_ranges(const void *left, const void *right)
{
    const struct wg_range_total *a = left, *b = right;
    int order = WG_COMPARE(b->kernel_us + b->copy_us, a->kernel_us + a->copy_us);
    return order ? order : strcmp(a->name, b->name);
}

static void total_ranges(const struct wg_profile *profile, struct wg_run_time *time)
{
    struct wg_map *found = NULL;
    for (const struct wg_class *class = profile->classes;
         class < profile->classes + profile->class_count; class ++) {
        if (!class->nvtx_range)
            continue;
        struct wg_range_total *range = range_named(time, &found, class->nvtx_range);
        range->launches += class->launches;
        range->kernel_us += class->total_ns / 1e3;
    }
    for (size_t i = 0; i < profile->operation_count; i++) {
        const struct wg_recorded_operation *recorded = &profile->operations[i];
        if (recorded->call->nvtx_range && recorded->operation.kind <= WG_MEMSET)
            range_named(time, &found, recorded->call->nvtx_range)->copy_us +=
                (double)recorded->operation.duration_ns / 1e3;
    }
    wg_map_clear(&found, NULL);
    if (time->ranges)
        qsort(time->ranges, time->range_count, sizeof *time->ranges, compare_ranges);
}

static int compare_calls(const void *left, const void *right)
{
    const struct wg_call_total *a = left, *b = right;
    int order = WG_COMPARE(a->kind == WG_WAIT, b->kind == WG_WAIT);
    order = order ? order : WG_COMPARE(b->total_us, a->total_us);
    return order ? order : WG_COMPARE(a->call->line, b->call->line);
}

struct wg_error *wg_account_for_time(struct wg_report *report)
{
    const struct wg_profile *profile = report->profile;
    struct wg_run_time *time = &report->time;
    total_ranges(profile, time);
    if (profile->wall_ns == 0 || !report->device) {
        time->wall_us = time->copy_us = time->idle_us = NAN;
        return NULL;
    }
    time->wall_us = profile->wall_ns / 1e3;
    WG_AUTO_FREE uint32_t *totals = total_calls(profile, time);
    double overlap_us;
    WG_TRY(wg_follow_sequence(report, totals, &overlap_us));
    time->idle_us = fmax(0, time->wall_us - (report->total_us + time->copy_us - overlap_us));
    if (time->calls)
        qsort(time->calls, time->call_count, sizeof *time->calls, compare_calls);
    return NULL;
}

void wg_run_time_clear(struct wg_run_time *time)
{
    free(time->calls);
    free(time->ranges);
    free(time->buffers);
}
