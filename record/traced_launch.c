#include "record/traced_launch.h"

#include <math.h>

#include "base/compare.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include "collector/spool/config.h"
#include "db/packing.h"

/* Whatever a collector may record, a profile can hold. */
_Static_assert((int)WG_MAX_ARGUMENTS <= WG_LIMIT_ARGUMENTS, "too many arguments");
_Static_assert((int)WG_MAX_ARGUMENT_BYTES <= WG_LIMIT_ARGUMENT_BYTES, "too many argument bytes");
_Static_assert((int)WG_MAX_SITE_SLOTS <= WG_LIMIT_SITES, "too many sites");
_Static_assert((int)WG_LINE_SAMPLE_BUDGET <= WG_LIMIT_LINE_ACCESSES, "too many touches");
_Static_assert(WG_MAX_SAMPLED_BLOCKS *WG_LANES <= WG_LIMIT_WARPS, "too many warps");

static const double tolerated_difference = 0.1; /* Between the sectors of a trace and of counts. */

static uint64_t finder_key(uint64_t shape, int64_t variant)
{
    return wg_hash(shape, &variant, sizeof variant);
}

void wg_class_finder_add(struct wg_class_finder *finder, uint64_t shape, int64_t variant,
                         uint32_t id)
{
    if (!wg_map_find(finder->ids, finder_key(shape, variant)))
        wg_map_add(&finder->ids, finder_key(shape, variant), (void *)(uintptr_t)id);
}

void wg_class_finder_clear(struct wg_class_finder *finder)
{
    wg_map_clear(&finder->ids, NULL);
}

static uint32_t class_of(const struct wg_class_finder *finder, const struct wg_spool_work *work)
{
    void *id = wg_map_find(finder->ids, finder_key(work->shape, work->variant));
    return (uintptr_t)(id ? id : wg_map_find(finder->ids, finder_key(work->shape, -1)));
}

static struct wg_arguments arguments_of(const struct wg_record *record)
{
    const struct wg_spool_work *head = record->head;
    size_t layout_bytes = head->argument_count * sizeof(struct wg_argument);
    if (record->tail.size != layout_bytes + head->argument_bytes)
        return (struct wg_arguments){0};
    return (struct wg_arguments){
        wg_duplicate(record->tail.bytes + layout_bytes, head->argument_bytes, 1),
        head->argument_bytes, wg_duplicate(record->tail.bytes, layout_bytes, 1),
        head->argument_count};
}

static void add_work(struct wg_traced_launch *launch, const struct wg_class_finder *finder,
                     const struct wg_record *record)
{
    const struct wg_spool_work *head = record->head;
    struct wg_recording *recording = &launch->recording;
    if (!launch->work) {
        launch->work = head;
        recording->arguments = arguments_of(record);
    } else if (recording->predecessor_count < WG_LIMIT_PREDECESSORS) {
        launch->predecessor_classes[recording->predecessor_count] = class_of(finder, head);
        *WG_APPEND(recording->predecessors, recording->predecessor_count) =
            (struct wg_predecessor){NULL, arguments_of(record), head->address, head->size};
    }
}

static void add_region(struct wg_traced_launch *launch, const struct wg_record *record)
{
    const struct wg_spool_region *head = record->head;
    struct wg_recording *recording = &launch->recording;
    *WG_APPEND(recording->regions, recording->region_count) = (struct wg_region){
        head->address, head->size, head->ordinal, record->tail.size ? wg_record_text(record) : NULL,
        head->kind == WG_MEMORY_HOST};
}

static void add_caveat(struct wg_notes *caveats, const struct wg_record *record)
{
    WG_AUTO_FREE char *text = wg_record_text(record);
    if (caveats->count < WG_LIMIT_NOTES_EACH)
        wg_notes_add(caveats, "%s", text);
}

void wg_traced_launch_add(struct wg_traced_launch *launch, const struct wg_class_finder *finder,
                          const struct wg_record *record)
{
    struct wg_raw_trace *raw = &launch->raw;
    struct wg_span *const parts[WG_RECORD_TYPE_COUNT] = {
        [WG_RECORD_SITES] = &raw->sites,
        [WG_RECORD_BLOCKS] = &raw->blocks,
        [WG_RECORD_WARP_TOTALS] = &raw->warp_totals,
        [WG_RECORD_REQUESTS] = &raw->requests,
        [WG_RECORD_LISTS] = &raw->lists,
        [WG_RECORD_LINE_ACCESSES] = &raw->line_accesses,
    };
    if (parts[record->type])
        *parts[record->type] = record->tail;
    else if (record->type == WG_RECORD_WORK)
        add_work(launch, finder, record);
    else if (record->type == WG_RECORD_REGION)
        add_region(launch, record);
    else if (record->type == WG_RECORD_CAVEAT)
        add_caveat(&launch->caveats, record);
    else if (record->type == WG_RECORD_TRACE)
        raw->head = record->head;
}

static int compare_regions(const void *left, const void *right)
{
    const struct wg_region *a = left, *b = right;
    return WG_COMPARE(a->address, b->address);
}

/* Compares global loads and stores of the kernel's own function, which both passes count alike. A
 * kernel that polls, as a scan does for its neighbours' sums, is known by its stores alone. */
static bool differs_from_counts(const struct wg_recording *recording, bool may_poll)
{
    double traced = 0, counted = 0;
    const struct wg_count *count = recording->counts, *end = count + recording->count_count;
    for (size_t i = 0; i < recording->trace.site_count; i++) {
        const struct wg_site *site = &recording->trace.sites[i];
        while (count < end && count->offset < site->offset)
            count++;
        if (count < end && count->offset == site->offset && site->space == WG_SPACE_GLOBAL &&
            (site->access == WG_ACCESS_STORE || (site->access == WG_ACCESS_LOAD && !may_poll))) {
            traced += (double)site->sectors;
            counted += (double)count->sectors;
        }
    }
    return fabs(traced - counted) > tolerated_difference * counted;
}

static void cut_site(struct wg_site *site, const struct wg_count *count)
{
    double share = (double)count->threads / (double)site->lanes;
    uint64_t *totals[] = {&site->requests, &site->lanes, &site->sectors, &site->ideal_sectors,
                          &site->lines};
    for (size_t i = 0; i < WG_COUNT(totals); i++)
        *totals[i] = (uint64_t)ceil((double)*totals[i] * share);
}

/* Tracing slows a kernel far more than counting does, so where warps poll or retry, the counts are
 * the nearer to its own work. */
static void cut_to_counts(struct wg_recording *recording)
{
    struct wg_trace *trace = &recording->trace;
    double before = 1, after = 1;
    const struct wg_count *count = recording->counts, *end = count + recording->count_count;
    for (struct wg_site *site = trace->sites; site < trace->sites + trace->site_count; site++) {
        while (count < end && count->offset < site->offset)
            count++;
        before += (double)site->requests;
        if (count < end && count->offset == site->offset && count->threads > 0 &&
            (double)site->lanes > (1 + tolerated_difference) * (double)count->threads)
            cut_site(site, count);
        after += (double)site->requests;
    }
    trace->longest_warp_requests = (uint32_t)ceil(trace->longest_warp_requests * after / before);
}

static bool lacks_line_sample(const struct wg_trace *trace)
{
    uint64_t lines = 0;
    for (size_t i = 0; i < trace->site_count; i++)
        lines += trace->sites[i].lines;
    return trace->line_access_count == 0 && lines > 0;
}

static bool reaches_host(const struct wg_recording *recording)
{
    const struct wg_trace *trace = &recording->trace;
    for (const struct wg_region *region = recording->regions;
         region < recording->regions + recording->region_count; region++)
        for (size_t i = 0; i < trace->site_count && region->is_on_host; i++)
            if (trace->sites[i].space == WG_SPACE_GLOBAL &&
                trace->sites[i].lowest_address - region->address < region->size)
                return true;
    return false;
}

static void scale_up(struct wg_trace *trace, double share)
{
    for (struct wg_site *site = trace->sites; site < trace->sites + trace->site_count; site++) {
        uint64_t *totals[] = {&site->requests, &site->lanes, &site->sectors, &site->ideal_sectors,
                              &site->lines};
        double factor = round((double)site->requests / share) / fmax((double)site->requests, 1);
        for (size_t i = 0; i < WG_COUNT(totals); i++)
            *totals[i] = (uint64_t)fmin(round((double)*totals[i] * factor), 0x1p62);
    }
}

struct wg_error *wg_traced_launch_pack(struct wg_traced_launch *launch,
                                       const struct wg_planned_class *class)
{
    struct wg_recording *recording = &launch->recording;
    if (launch->raw.head->sites_overflowed)
        return wg_error_create("it has too many memory instructions");
    WG_TRY(wg_trace_assemble(&launch->raw, &recording->trace));
    uint64_t blocks = wg_geometry_blocks(&class->row.geometry), run = launch->raw.head->blocks_run;
    launch->grid_share = run > 0 && run < blocks ? (double)run / (double)blocks : 1;
    if (launch->grid_share < 1)
        scale_up(&recording->trace, launch->grid_share);
    if (class->counts.size > 0)
        WG_TRY(wg_counts_unpack(class->counts, recording));
    launch->differs_from_counts =
        recording->counts &&
        differs_from_counts(recording, class->target.flags & WG_TARGET_MAY_POLL);
    if (recording->counts && launch->grid_share == 1)
        cut_to_counts(recording);
    if (reaches_host(recording))
        wg_notes_add(&launch->caveats, "It accesses the host's memory.");
    if (lacks_line_sample(&recording->trace))
        wg_notes_add(&launch->caveats,
                     "None of its cache lines fell in the sample, so reuse in L2 is estimated.");
    if (recording->regions)
        qsort(recording->regions, recording->region_count, sizeof *recording->regions,
              compare_regions);
    WG_TRY(wg_trace_pack(&recording->trace, &class->row.geometry, &launch->samples));
    WG_TRY(wg_context_pack(recording, launch->predecessor_classes, &launch->context));
    return NULL;
}

void wg_traced_launch_write(struct wg_writer *writer, uint32_t class_id,
                            const struct wg_traced_launch *launch)
{
    wg_write_trace(writer, class_id, launch->samples, launch->context);
    wg_write_traced_grid_share(writer, class_id, launch->grid_share);
    for (size_t i = 0; i < launch->caveats.count; i++)
        wg_write_note(writer, class_id, WG_PASS_TRACE, "%s", launch->caveats.items[i]);
}

void wg_traced_launch_clear(struct wg_traced_launch *launch)
{
    wg_recording_clear(&launch->recording);
    wg_notes_clear(&launch->caveats);
    free(launch->samples.bytes);
    free(launch->context.bytes);
    *launch = (struct wg_traced_launch){0};
}
