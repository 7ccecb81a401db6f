#include "collector/spool/run.h"

#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"
#include "collector/spool/config.h"
#include "collector/spool/snapshots.h"

enum { MAX_NOTES = 32 };

/* The records of one process that are looked up, not read in turn. */
struct lookup {
    const struct wg_spool_timing **timings; /* By correlation. */
    size_t timing_count;
    struct wg_spool_interval *migrations; /* By start; each end is the latest so far. */
    size_t migration_count;
    char *fault;            /* Or NULL. */
    const char *unfinished; /* The first kernel that it cut off, or NULL. */
    uint32_t symbols;
    size_t next_timing; /* Where the next call's is likely to be. */
    struct wg_snapshot_reader snapshots;
};

static int compare_timings(const void *left, const void *right)
{
    uint32_t a = (*(const struct wg_spool_timing *const *)left)->correlation;
    uint32_t b = (*(const struct wg_spool_timing *const *)right)->correlation;
    return WG_COMPARE(a, b);
}

static int compare_intervals(const void *left, const void *right)
{
    const struct wg_spool_interval *a = left, *b = right;
    return WG_COMPARE(a->start_ns, b->start_ns);
}

static bool is_finished(const struct wg_spool_timing *timing)
{
    return timing->start_ns > 0 && timing->end_ns > timing->start_ns && timing->end_ns <= INT64_MAX;
}

static struct lookup build_lookup(struct wg_spool_reader reader)
{
    struct lookup lookup = {0};
    for (struct wg_record record; wg_spool_reader_next(&reader, &record);) {
        if (record.type == WG_RECORD_TIMING && is_finished(record.head)) {
            lookup.timings = wg_grow(lookup.timings, lookup.timing_count, sizeof(void *));
            lookup.timings[lookup.timing_count++] = record.head;
        } else if (record.type == WG_RECORD_MIGRATION) {
            *WG_APPEND(lookup.migrations, lookup.migration_count) =
                *(const struct wg_spool_interval *)record.head;
        } else if (record.type == WG_RECORD_FAULT && !lookup.fault) {
            lookup.fault = wg_record_text(&record);
        }
    }
    bool is_sorted = true;
    for (size_t i = 1; is_sorted && i < lookup.timing_count; i++)
        is_sorted = compare_timings(&lookup.timings[i - 1], &lookup.timings[i]) <= 0;
    if (!is_sorted)
        qsort(lookup.timings, lookup.timing_count, sizeof(void *), compare_timings);
    if (lookup.migrations)
        qsort(lookup.migrations, lookup.migration_count, sizeof *lookup.migrations,
              compare_intervals);
    for (size_t i = 1; i < lookup.migration_count; i++)
        lookup.migrations[i].end_ns =
            MAX(lookup.migrations[i].end_ns, lookup.migrations[i - 1].end_ns);
    return lookup;
}

static const struct wg_spool_timing *find_timing(struct lookup *lookup, uint32_t correlation)
{
    if (lookup->next_timing < lookup->timing_count &&
        lookup->timings[lookup->next_timing]->correlation == correlation)
        return lookup->timings[lookup->next_timing++];
    const struct wg_spool_timing wanted = {.correlation = correlation}, *key = &wanted;
    const struct wg_spool_timing **found =
        lookup->timings
            ? bsearch(&key, lookup->timings, lookup->timing_count, sizeof(void *), compare_timings)
            : NULL;
    lookup->next_timing = found ? (size_t)(found + 1 - lookup->timings) : lookup->next_timing;
    return found ? *found : NULL;
}

static bool overlaps_migration(const struct lookup *lookup, const struct wg_spool_timing *timing)
{
    size_t low = 0, high = lookup->migration_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (lookup->migrations[middle].start_ns < timing->end_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && lookup->migrations[low - 1].end_ns > timing->start_ns;
}

/* After a fault, what follows the last timed launch never finished. */
static bool was_cut_off(const struct lookup *lookup, const struct wg_spool_call *call)
{
    return lookup->fault && lookup->timing_count > 0 &&
           call->correlation > lookup->timings[lookup->timing_count - 1]->correlation &&
           !(call->flags & WG_LAUNCH_IN_GRAPH);
}

static void add_launch(struct wg_run *run, struct lookup *lookup, const struct wg_spool_call *call,
                       const struct wg_spool_timing *timing)
{
    struct wg_run_shape *shape = wg_map_find(run->shapes_by_key, call->shape);
    if (!shape) {
        run->has_lost_launches = true;
        return;
    }
    if (was_cut_off(lookup, call)) {
        lookup->unfinished = lookup->unfinished ? lookup->unfinished : shape->code->name;
        return;
    }
    bool has_migrated = timing && overlaps_migration(lookup, timing);
    *WG_APPEND(shape->launches, shape->launch_count) = (struct wg_run_launch){
        call, timing, run->process_count - 1, call->flags | (has_migrated ? WG_LAUNCH_MIGRATED : 0),
        .setting = call->variant ^ (call->flags & WG_LAUNCH_IN_GRAPH ? 0 : lookup->symbols)};
    run->launch_count++;
    run->timed_count += timing != NULL;
    run->untimed_count += !timing && !(call->flags & WG_LAUNCH_COUNTED);
}

static size_t find_device(const struct wg_run *run, uint64_t key)
{
    size_t index = 0;
    while (index < run->device_count && run->devices[index].key != key)
        index++;
    return index;
}

static void add_device(struct wg_run *run, const struct wg_spool_device *record)
{
    if (find_device(run, record->key) < run->device_count || run->device_count == WG_MAX_DEVICES)
        return;
    *WG_APPEND(run->devices, run->device_count) = *record;
    struct wg_device *device = &run->devices[run->device_count - 1].device;
    device->name[sizeof device->name - 1] = device->uuid[sizeof device->uuid - 1] = '\0';
}

static void add_cubin(struct wg_run *run, const struct wg_record *record)
{
    uint64_t key = *(const uint64_t *)record->head;
    if (!wg_map_find(run->cubins, key))
        wg_map_add(&run->cubins, key, wg_duplicate(&record->tail, 1, sizeof record->tail));
}

static void add_code(struct wg_run *run, const struct wg_record *record)
{
    const struct wg_spool_code *head = record->head;
    size_t device = find_device(run, head->device);
    if (device == run->device_count || wg_map_find(run->codes, head->key))
        return;
    struct wg_run_code code = {head, wg_record_text(record), device};
    wg_map_add(&run->codes, head->key, wg_duplicate(&code, 1, sizeof code));
}

static void add_shape(struct wg_run *run, const struct wg_record *record)
{
    const struct wg_spool_shape *head = record->head;
    const struct wg_run_code *code = wg_map_find(run->codes, head->code);
    if (!code || wg_map_find(run->shapes_by_key, head->key))
        return;
    struct wg_run_shape *shape = wg_allocate(1, sizeof *shape);
    *shape = (struct wg_run_shape){head, code, .nvtx_range = wg_record_text(record)};
    wg_map_add(&run->shapes_by_key, head->key, shape);
    run->shapes = wg_grow(run->shapes, run->shape_count, sizeof(void *));
    run->shapes[run->shape_count++] = shape;
}

static void add_counts(struct wg_run *run, const struct wg_record *record)
{
    const struct wg_spool_counts *head = record->head;
    struct wg_run_shape *shape = wg_map_find(run->shapes_by_key, head->shape);
    if (shape && record->tail.size > 0)
        *WG_APPEND(shape->counts, shape->counts_count) =
            (struct wg_run_counts){run->process_count - 1, head->ordinal, record->tail};
}

static void add_text(struct wg_notes *notes, const struct wg_record *record)
{
    WG_AUTO_FREE char *text = wg_record_text(record);
    if (notes->count < MAX_NOTES)
        wg_notes_add(notes, "%s", text);
}

static void add_note(struct wg_run *run, const struct wg_record *record)
{
    uint64_t key = ((const struct wg_spool_note *)record->head)->shape;
    struct wg_run_shape *shape = key ? wg_map_find(run->shapes_by_key, key) : NULL;
    add_text(shape ? &shape->notes : &run->notes, record);
}

static void add_obstacle(struct wg_run *run, const struct wg_record *record)
{
    struct wg_run_shape *shape =
        wg_map_find(run->shapes_by_key, ((const struct wg_spool_note *)record->head)->shape);
    if (shape) {
        free(shape->obstacle);
        shape->obstacle = wg_record_text(record);
    }
}

static void add_pause(struct wg_run *run, const struct wg_spool_interval *interval)
{
    if (interval->start_ns < interval->end_ns && interval->end_ns <= INT64_MAX)
        *WG_APPEND(run->pauses, run->pause_count) =
            (struct wg_run_pause){*interval, run->process_count - 1};
}

static void note_fault(struct wg_run *run, const struct lookup *lookup)
{
    run->has_faulted = true;
    if (run->notes.count >= MAX_NOTES)
        return;
    if (lookup->unfinished)
        wg_notes_add(&run->notes,
                     "The GPU reported a fault (%s). Launches that did not finish are left out; "
                     "the first was of %.200s.",
                     lookup->fault, lookup->unfinished);
    else
        wg_notes_add(&run->notes, "The GPU reported a fault (%s).", lookup->fault);
}

static void add_record(struct wg_run *run, struct lookup *lookup, const struct wg_record *record)
{
    const struct wg_spool_call *call = record->head;
    const struct wg_spool_node *node = record->head;
    switch (record->type) {
    case WG_RECORD_CALL:
        add_launch(run, lookup, call, find_timing(lookup, call->correlation));
        break;
    case WG_RECORD_NODE:
        add_launch(run, lookup, &node->call, is_finished(&node->timing) ? &node->timing : NULL);
        break;
    case WG_RECORD_DEVICE:
        add_device(run, record->head);
        break;
    case WG_RECORD_CUBIN:
        add_cubin(run, record);
        break;
    case WG_RECORD_CODE:
        add_code(run, record);
        break;
    case WG_RECORD_SHAPE:
        add_shape(run, record);
        break;
    case WG_RECORD_COUNTS:
        add_counts(run, record);
        break;
    case WG_RECORD_NOTE:
        add_note(run, record);
        break;
    case WG_RECORD_FAILURE:
        add_text(&run->failures, record);
        break;
    case WG_RECORD_FILTERED_NAME:
        *WG_APPEND(run->filtered_names, run->filtered_name_count) = *record;
        break;
    case WG_RECORD_UNREPLAYED:
        add_obstacle(run, record);
        break;
    case WG_RECORD_SYMBOLS:
        lookup->symbols = *(const uint64_t *)record->head;
        break;
    case WG_RECORD_PAUSE:
        add_pause(run, record->head);
        break;
    default:
        wg_host_records_add(&run->hosts[run->process_count - 1], record);
        wg_snapshots_read(&lookup->snapshots, run, record);
        run->has_lost_launches |= record->type == WG_RECORD_LOST;
    }
}

struct wg_error *wg_run_add(struct wg_run *run, struct wg_span file)
{
    struct wg_spool_reader reader;
    WG_TRY(wg_spool_reader_open(file, &reader));
    run->hosts = wg_grow(run->hosts, run->process_count, sizeof *run->hosts);
    *WG_APPEND(run->processes, run->process_count) = reader.header;
    run->met_size_limit |= reader.header.met_size_limit != 0;
    run->had_cupti |= reader.header.had_cupti != 0;
    struct lookup lookup = build_lookup(reader);
    lookup.snapshots.first = run->snapshot_count;
    bool has_ended = false, has_used_gpu = false;
    for (struct wg_record record; wg_spool_reader_next(&reader, &record);) {
        add_record(run, &lookup, &record);
        has_ended |= record.type == WG_RECORD_END;
        has_used_gpu |= record.type == WG_RECORD_DEVICE;
    }
    wg_snapshots_link(&lookup.snapshots, run);
    /* Launchers and workers that only asked about GPUs often leave through _exit. */
    run->has_cut_process |= !has_ended && (has_used_gpu || reader.header.met_size_limit ||
                                           reader.rest.size > 0 || file.size == 0);
    if (lookup.fault)
        note_fault(run, &lookup);
    free(lookup.fault);
    free(lookup.timings);
    free(lookup.migrations);
    return NULL;
}

static void destroy_shape(void *value)
{
    struct wg_run_shape *shape = value;
    wg_notes_clear(&shape->notes);
    free(shape->nvtx_range);
    free(shape->obstacle);
    free(shape->launches);
    free(shape->counts);
    free(shape);
}

static void destroy_code(void *code)
{
    free(((struct wg_run_code *)code)->name);
    free(code);
}

void wg_run_clear(struct wg_run *run)
{
    wg_map_clear(&run->shapes_by_key, destroy_shape);
    wg_map_clear(&run->codes, destroy_code);
    wg_map_clear(&run->cubins, free);
    wg_notes_clear(&run->notes);
    wg_notes_clear(&run->failures);
    for (size_t i = 0; i < run->snapshot_count; i++)
        free(run->snapshots[i].context);
    for (size_t i = 0; i < run->process_count; i++)
        wg_host_records_clear(&run->hosts[i]);
    free(run->hosts);
    free(run->snapshots);
    free(run->pauses);
    free(run->filtered_names);
    free(run->processes);
    free(run->devices);
    free(run->shapes);
    *run = (struct wg_run){0};
}
