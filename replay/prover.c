/* Tries cures on one launch of a snapshot, with no tool attached. */
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "replay/check.h"
#include "replay/gpu.h"
#include "replay/input_copy.h"
#include "replay/report.h"
#include "replay/roles.h"
#include "replay/steps.h"
#include "replay/trials/trials.h"

enum { TRIAL_SLACK_S = 30 };

/* The memory as it is just before the launch. */
struct inventory {
    struct wg_trial_allocation *allocations;
    size_t allocation_count;
    const char **variables;
    size_t variable_count;
    struct wg_input_copy copy; /* Unless the arena is one. */
};

static bool start(const struct wg_collector_config *config)
{
    (void)config;
    return true;
}

static void list(const struct wg_stage *stage, uint32_t module, struct inventory *inventory)
{
    const struct wg_manifest *manifest = &stage->manifest;
    for (size_t i = 0; i < manifest->region_count; i++) {
        const struct wg_snapshot_region *region = &manifest->regions[i];
        if (region->kind != WG_MEMORY_VARIABLE)
            *WG_APPEND(inventory->allocations, inventory->allocation_count) =
                (struct wg_trial_allocation){
                    region->address, region->size,
                    inventory->copy.base
                        ? inventory->copy.addresses[i]
                        : stage->arena.address + manifest->chunks[region->first_chunk].offset};
        else if (region->module == module)
            *WG_APPEND(inventory->variables, inventory->variable_count) =
                wg_manifest_at(manifest, region->name);
    }
}

static void clear(struct inventory *inventory)
{
    wg_input_copy_clear(&inventory->copy);
    free(inventory->allocations);
    free(inventory->variables);
}

static void on_starting(const struct wg_trial *if_lost, void *context)
{
    const struct wg_job *job = context;
    if (if_lost)
        wg_report_send(&(struct wg_job_report){WG_JOB_TRIAL_BEGAN, .trial = *if_lost,
                                               .patience_s = TRIAL_SLACK_S + job->budget_s});
    else
        wg_report_send(&(struct wg_job_report){.event = WG_JOB_TRIAL_WITHDRAWN});
}

static void on_finished(const struct wg_trial *trial, void *context)
{
    (void)context;
    wg_report_send(&(struct wg_job_report){WG_JOB_TRIAL_ENDED, .trial = *trial});
}

static bool try_cures(const struct wg_stage *stage, const struct wg_job *job,
                      const struct wg_step_launch *prepared, const struct inventory *inventory)
{
    const struct wg_manifest *manifest = &stage->manifest;
    const struct wg_snapshot_step *step = &manifest->steps[job->step];
    const struct wg_snapshot_module *module = &manifest->modules[step->module];
    struct wg_trial_launch launch = {
        .module = stage->modules[step->module],
        .function = prepared->function,
        .name = wg_manifest_at(manifest, step->name),
        .dynamic_shared_bytes = step->dynamic_shared_bytes,
        .cooperative = step->is_cooperative,
        .arguments = prepared->arguments,
        .argument_bytes = step->arguments.size,
        .allocations = inventory->allocations,
        .allocation_count = inventory->allocation_count,
        .variables = inventory->variables,
        .variable_count = inventory->variable_count,
        .cubin = wg_manifest_at(manifest, module->cubin),
        .cubin_bytes = module->cubin.size,
        .image = module->image.size ? wg_manifest_at(manifest, module->image) : NULL,
        .image_bytes = module->image.size,
        .program_us = job->program_us,
    };
    memcpy(launch.grid, step->shape.grid, sizeof launch.grid);
    memcpy(launch.block, step->shape.block, sizeof launch.block);
    memcpy(launch.cluster, step->cluster, sizeof launch.cluster);
    struct wg_trial_request request = {&job->plan,      job->ptxas[0] ? job->ptxas : NULL,
                                       job->budget_s,   job->done,
                                       job->done_count, on_starting,
                                       on_finished,     (void *)job};
    return wg_run_trials(&launch, &request);
}

static bool run(struct wg_stage *stage, const struct wg_job *job, struct wg_job_report *end)
{
    const struct wg_manifest *manifest = &stage->manifest;
    struct wg_step_launch prepared;
    if (job->step >= manifest->step_count || !manifest->steps[job->step].shape.key)
        return wg_job_fail(end, WG_REPLAY_BROKEN, "its snapshot was damaged");
    const struct wg_snapshot_step *step = &manifest->steps[job->step];
    if (!wg_job_check(end, wg_steps_run(stage, 0, manifest->step_count), "run it") ||
        !wg_check_whole(stage, end) ||
        !wg_job_check(end, wg_steps_rewind_to(stage, job->step), "run it") ||
        !wg_job_check(end, wg_step_prepare(stage, step, &prepared), "find its kernel"))
        return false;
    WG_CLEANUP(clear) struct inventory inventory = {0};
    if ((job->step > 0 || !stage->arena.size) &&
        !wg_job_check(end, wg_input_copy_make(&inventory.copy, stage, job->host_bytes),
                      "keep its input"))
        return false;
    list(stage, step->module, &inventory);
    if (try_cures(stage, job, &prepared, &inventory))
        return true;
    /* A kernel may still hang, and freeing its memory would wait for it. */
    end->is_last = end->may_resume = true;
    wg_report_send(end);
    _exit(0);
}

const struct wg_role wg_prover = {start, NULL, run};
