/* Counts the instructions of a snapshot's launches, with CUPTI. The tracer judges the snapshot. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "collector/cupti/api.h"
#include "collector/cupti/counting.h"
#include "replay/gpu.h"
#include "replay/report.h"
#include "replay/roles.h"
#include "replay/steps.h"

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    enum { BUFFER_BYTES = 1 << 20 };
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void CUPTIAPI drop_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled)
{
    (void)context, (void)stream, (void)size, (void)filled;
    free(buffer);
}

/* Without these two kinds of activity, whose records are of no use here, there are no counts. */
static bool start(const struct wg_collector_config *config)
{
    return wg_cupti_load(config->cupti_library) &&
           !wg_cupti.cuptiActivityRegisterCallbacks(lend_buffer, drop_buffer) &&
           !wg_cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) &&
           !wg_cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_KERNEL);
}

/* CUPTI counts whole launches, so the grid is cut along its last axis. Returns the share left. */
static double cut_grid(const struct wg_snapshot_step *step, uint32_t grid[3])
{
    int axis = grid[2] > 1 ? 2 : grid[1] > 1;
    uint64_t layer_blocks = wg_shape_blocks(&step->shape) / grid[axis];
    grid[axis] = MAX(step->blocks_to_run / layer_blocks, 1);
    return (double)grid[axis] / step->shape.grid[axis];
}

/* A loop that strides by the grid's size does all its work on however few blocks. */
static CUresult try_cut_grid(struct wg_stage *stage, const struct wg_snapshot_step *step,
                             struct wg_step_launch *launch, double share, bool *does_less)
{
    const double slack_s = 5e-3, duration_s = (double)step->duration_ns * 1e-9;
    double start_s = wg_clock_s();
    wg_report_running((double)step->duration_ns, false);
    WG_DRIVER_TRY(wg_step_launch(stage, step, launch));
    WG_DRIVER_TRY(wg_driver.cuCtxSynchronize());
    *does_less = wg_clock_s() - start_s < MIN(8 * share * duration_s + slack_s, 0.8 * duration_s);
    return wg_steps_rewind_to(stage, step - stage->manifest.steps);
}

static void scale_up(struct wg_counts *counts, double share)
{
    for (struct wg_count *count = counts->items; count < counts->items + counts->count; count++) {
        uint64_t *totals[] = {
            &count->warps, &count->threads,       &count->sectors,    &count->ideal_sectors,
            &count->tags,  &count->local_sectors, &count->wavefronts, &count->ideal_wavefronts};
        for (size_t i = 0; i < sizeof totals / sizeof *totals; i++)
            *totals[i] = (uint64_t)((double)*totals[i] / share + 0.5);
    }
}

static void leave_hints(const struct wg_counts *counts, struct wg_snapshot_step *step)
{
    uint64_t line_accesses = 0;
    bool has_conflicts = counts->count == 0;
    for (size_t i = 0; i < counts->count; i++) {
        line_accesses += counts->items[i].tags;
        has_conflicts |= counts->items[i].wavefronts > counts->items[i].ideal_wavefronts;
    }
    step->line_accesses = line_accesses;
    step->lacks_bank_conflicts = !has_conflicts;
}

static bool count(struct wg_stage *stage, struct wg_snapshot_step *step, struct wg_job_report *end)
{
    struct wg_step_launch launch;
    if (!wg_job_check(end, wg_step_prepare(stage, step, &launch), "find its kernel"))
        return false;
    double share = step->blocks_to_run ? cut_grid(step, launch.grid) : 1;
    bool is_affordable = true;
    if (step->blocks_to_run &&
        !wg_job_check(end, try_cut_grid(stage, step, &launch, share, &is_affordable), "run it"))
        return false;
    if (!is_affordable)
        return true;
    if (!wg_counting_begin(wg_replay_gpu.context, wg_replay_gpu.device, step->shape.key))
        return wg_job_fail(end, WG_REPLAY_HOPELESS, "CUPTI gives no counts");
    wg_report_running((double)step->duration_ns * share, true);
    CUresult result = wg_step_launch(stage, step, &launch);
    result = result ? result : wg_driver.cuCtxSynchronize();
    wg_report_preparing();
    struct wg_counts counts = wg_counting_end(wg_replay_gpu.context, wg_replay_gpu.device,
                                              wg_manifest_at(&stage->manifest, step->name));
    leave_hints(&counts, step);
    scale_up(&counts, share);
    wg_counts_spool(&counts, step->shape.key, step->ticket);
    return wg_job_check(end, result, "launch it");
}

static bool run(struct wg_stage *stage, const struct wg_job *job, struct wg_job_report *end)
{
    (void)job;
    return wg_steps_examine_whole(stage, count, false, end) &&
           wg_steps_examine_parts(stage, count, end);
}

const struct wg_role wg_counter = {start, wg_counting_prepare, run};
