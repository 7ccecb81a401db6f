#include <sys/param.h>

#include "base/memory.h"
#include "collector/spool/config.h"
#include "db/calibration.h"
#include "db/limits.h"
#include "record/gaps.h"
#include "record/import.h"
#include "record/planning.h"
#include "record/replayed_traces.h"
#include "record/sources.h"
#include "record/timeline.h"

/* A block that can spin, alone on the GPU for this long, is more likely waiting than working. */
static const double long_wait_ns = 10e6;

struct import {
    const struct wg_run *run;
    struct wg_writer *writer;
    struct wg_source_search sources;
    struct wg_call_sites *calls;
    struct wg_map *written; /* Codes and cubins. */
    uint64_t origin_ns;
};

static bool is_new(struct import *import, uint64_t key)
{
    return !wg_map_find(import->written, key) && wg_map_add(&import->written, key, import);
}

static void write_code(struct import *import, const struct wg_run_code *code)
{
    const struct wg_spool_code *record = code->record;
    const struct wg_span *cubin = wg_map_find(import->run->cubins, record->cubin);
    if (cubin && is_new(import, record->cubin) &&
        wg_write_cubin(import->writer, record->cubin, cubin->bytes, cubin->size))
        wg_write_sources_of(import->writer, *cubin, &import->sources);
    WG_AUTO_FREE char *name = wg_format("%.*s", WG_LIMIT_TEXT_BYTES, code->name);
    if (is_new(import, record->key))
        wg_write_code(import->writer, record->key, name, code->device + 1, record->cubin);
}

/* Counting changes a kernel's registers, so another launch is asked if there is one. */
static struct wg_geometry geometry_of(const struct wg_launch_class *class)
{
    const struct wg_spool_timing *timing = &(struct wg_spool_timing){0};
    for (size_t i = 0; i < class->launch_count; i++) {
        timing = class->launches[i].timing ? class->launches[i].timing : timing;
        if (class->launches[i].timing && !(class->launches[i].flags & WG_LAUNCH_COUNTED))
            break;
    }
    struct wg_geometry geometry = {
        .registers = timing->registers,
        .shared_bytes = timing->shared_bytes,
        .local_bytes = MAX(timing->local_bytes, class->shape->code->record->local_bytes),
        .carveout_bytes = timing->carveout_bytes,
    };
    for (int axis = 0; axis < 3; axis++) {
        geometry.grid[axis] = class->shape->record->grid[axis];
        geometry.block[axis] = class->shape->record->block[axis];
        geometry.cluster[axis] = MAX(timing->cluster[axis], 1);
    }
    return geometry;
}

/* Launches that come with a snapshot, or after a replay or count, are disturbed, unless the class
 * needs their times. */
static void write_launches(struct import *import, uint32_t id, const struct wg_launch_class *class)
{
    size_t migrated = 0;
    for (size_t i = 0; i < class->launch_count; i++) {
        const struct wg_run_launch *launch = &class->launches[i];
        migrated += (launch->flags & WG_LAUNCH_MIGRATED) != 0;
        struct wg_launch_row row = {
            .class_id = id,
            .process_id = launch->process + 1,
            .stream = launch->timing ? launch->timing->stream : 0,
            .flags = launch->flags,
            .start_ns = launch->timing ? launch->timing->start_ns - import->origin_ns : 0,
            .duration_ns = wg_run_duration_ns(launch),
            .disturbed =
                class->uses_disturbed ? !wg_has_usable_time(launch) : !wg_has_clean_time(launch),
        };
        wg_write_launch(import->writer, &row);
    }
    if (migrated > 0)
        wg_write_note(import->writer, id, WG_PASS_CUPTI,
                      "Pages of managed memory migrated during %zu of its %zu launches, which are "
                      "left out of the measured time.",
                      migrated, class->launch_count);
    else if (class->uses_disturbed && class->median_ns > 0)
        wg_write_note(import->writer, id, WG_PASS_CUPTI,
                      "It only ran right after the profiler's own work, which changes what L2 "
                      "holds, so its measured time may be up to 10%% or 15 us too long, or twice "
                      "as long if it mostly waits for loads that L2 would have served.");
}

static struct wg_class_row write_class(struct import *import, uint32_t id,
                                       const struct wg_launch_class *class)
{
    const struct wg_run_shape *shape = class->shape;
    struct wg_geometry geometry = geometry_of(class);
    uint32_t traits = shape->code->record->traits;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {traits & WG_CODE_TEXTURES, "Its texture and surface accesses were not seen."},
        {traits & WG_CODE_BULK_COPIES, "Its bulk (TMA) copies were not seen."},
        {traits & WG_CODE_MAY_LAUNCH, "If it launches kernels from the GPU, their accesses were "
                                      "not seen, but its measured time includes them."},
        {traits & WG_CODE_GENERIC && (geometry.shared_bytes || geometry.local_bytes),
         "It uses generic addresses, so its shared and local accesses cannot be traced."},
        {traits & WG_CODE_MAY_WAIT && wg_geometry_blocks(&geometry) == 1 &&
             class->median_ns > long_wait_ns,
         "If it waits for the host, the profiler's pauses may have made its time far too long."},
        {class->is_split, "Other launches of this shape do other work, and are "
                          "listed apart."},
        {class->is_uneven && class->grid_count == 1,
         "Its launches differ by more than a factor of two, so its figures are "
         "those of the median launch."},
    };
    struct wg_class_row row = {
        .code = shape->record->code,
        .shape = shape->record->key,
        .variant = class->is_split ? (int64_t) class->variant : -1,
        .geometry = geometry,
        .least_blocks = class->grid_count > 1 ? class->least_blocks : 0,
        .most_blocks = class->grid_count > 1 ? class->most_blocks : 0,
        .nvtx_range = shape->nvtx_range,
        .call = wg_call_site_of_class(import->calls, class),
        .has_unseen_accesses =
            traits & (WG_CODE_TEXTURES | WG_CODE_BULK_COPIES | WG_CODE_MAY_LAUNCH),
    };
    write_code(import, shape->code);
    wg_write_class(import->writer, &row);
    write_launches(import, id, class);
    if (class->grid_count > 1)
        wg_write_note(import->writer, id, WG_PASS_CUPTI,
                      "Its launches have %zu different grids. Its measured time is their median, "
                      "and its other figures are those of the grid shown.",
                      class->grid_count);
    for (size_t i = 0; i < WG_COUNT(notes); i++)
        if (notes[i].applies)
            wg_write_note(import->writer, id, WG_PASS_CUPTI, "%s", notes[i].text);
    return row;
}

static uint64_t earliest_start_ns(const struct wg_run *run)
{
    uint64_t earliest = INT64_MAX;
    for (size_t i = 0; i < run->shape_count; i++)
        for (size_t j = 0; j < run->shapes[i]->launch_count; j++)
            if (run->shapes[i]->launches[j].timing)
                earliest = MIN(earliest, run->shapes[i]->launches[j].timing->start_ns);
    return earliest;
}

static struct wg_shortfall write_classes(struct import *import, struct wg_launch_class *classes,
                                         size_t count, const struct wg_import_options *options)
{
    WG_AUTO_FREE struct wg_class_row *rows = wg_allocate(count, sizeof *rows);
    WG_AUTO_FREE bool *chosen = wg_choose_traced(classes, count, options->max_traced);
    for (size_t i = 0; i < count; i++)
        rows[i] = write_class(import, i + 1, &classes[i]);
    wg_write_recordings(import->writer, import->run, classes, rows, chosen, count);
    return wg_write_plan(import->writer, import->run, classes, chosen, count,
                         options->has_replayed);
}

static void write_run(const struct import *import, const struct wg_replays *replays,
                      const struct wg_import_options *options)
{
    const struct wg_run *run = import->run;
    struct wg_writer *writer = import->writer;
    wg_write_run(writer, options->command, !wg_gaps_exist(run, options), import->origin_ns);
    wg_write_runs(writer, 1);
    if (options->program)
        wg_write_program(writer, options->program);
    for (size_t i = 0; i < run->process_count; i++)
        wg_write_process(writer, run->processes[i].pid, run->processes[i].rank);
    for (size_t i = 0; i < run->device_count; i++)
        wg_write_device(writer, &run->devices[i].device);
    wg_write_gaps(writer, run, options);
    for (size_t i = 0; i < replays->notes.count; i++)
        wg_write_note(writer, 0, WG_PASS_CUPTI, "%s", replays->notes.items[i]);
    wg_write_timeline(writer, run, import->calls, import->origin_ns);
}

/* Adding them later means copying the whole profile. Whoever does that meets any error again. */
static bool copy_calibrations(const struct import *import, const char *store)
{
    bool has_all = store != NULL;
    for (size_t i = 0; has_all && i < import->run->device_count; i++) {
        struct wg_calibration *stored = NULL;
        wg_error_destroy(wg_calibration_find(store, &import->run->devices[i].device, &stored));
        has_all = stored && !stored->needs_fit;
        if (has_all)
            wg_write_calibration(import->writer, stored);
        wg_calibration_destroy(stored);
    }
    return has_all;
}

static struct wg_error *import_run(const struct wg_run *run, const struct wg_replays *replays,
                                   const struct wg_import_options *options,
                                   struct wg_shortfall *shortfall)
{
    WG_TRY(wg_gaps_check(run, options));
    size_t count;
    struct wg_launch_class *classes = wg_classify(run, replays, &count);
    if (run->launch_count > WG_LIMIT_LAUNCHES || run->process_count > WG_LIMIT_PROCESSES ||
        count > WG_LIMIT_CLASSES) {
        wg_launch_classes_destroy(classes, count);
        return wg_error_create("the run is too large for one profile; narrow it with -k or -c");
    }
    struct wg_writer *writer = wg_writer_create(options->path, options->overwrite);
    struct import import = {run, writer, .sources.folders = options->source_folders,
                            .calls = wg_call_sites_create(run),
                            .origin_ns = earliest_start_ns(run)};
    write_run(&import, replays, options);
    *shortfall = write_classes(&import, classes, count, options);
    wg_launch_classes_destroy(classes, count);
    wg_map_clear(&import.written, NULL);
    wg_call_sites_finish(import.calls, writer, &import.sources);
    wg_finish_sources(writer, &import.sources);
    shortfall->is_calibrated = copy_calibrations(&import, options->calibration_store);
    return wg_writer_publish(writer);
}

struct wg_error *wg_import_times(const char *spool_folder, const struct wg_import_options *options,
                                 struct wg_shortfall *shortfall)
{
    struct wg_spool_files spool, replayed = {0};
    struct wg_run run = {0};
    struct wg_replays replays = {0};
    *shortfall = (struct wg_shortfall){0};
    struct wg_error *error = wg_spool_files_open(spool_folder, WG_SPOOL_PREFIX, &spool);
    if (!error)
        error = wg_spool_files_open(spool_folder, WG_REPLAY_PREFIX, &replayed);
    for (size_t i = 0; i < spool.count && !error; i++)
        error = wg_run_add(&run, spool.files[i]);
    for (size_t i = 0; i < replayed.count && !error; i++)
        error = wg_replays_add(&replays, replayed.files[i]);
    if (!error)
        error = import_run(&run, &replays, options, shortfall);
    wg_replays_clear(&replays);
    wg_run_clear(&run);
    wg_spool_files_close(&replayed);
    wg_spool_files_close(&spool);
    return error;
}
