#include "replay/steps.h"

#include <string.h>
#include <sys/param.h>

#include "replay/gpu.h"
#include "replay/report.h"

enum { PORTABLE_CLUSTER_BLOCKS = 8 };

static uint32_t cluster_blocks(const struct wg_snapshot_step *step)
{
    return step->cluster[0] * step->cluster[1] * step->cluster[2];
}

CUresult wg_step_prepare(const struct wg_stage *stage, const struct wg_snapshot_step *step,
                         struct wg_step_launch *launch)
{
    const struct wg_manifest *manifest = &stage->manifest;
    WG_DRIVER_TRY(wg_driver.cuModuleGetFunction(&launch->function, stage->modules[step->module],
                                                wg_manifest_at(manifest, step->name)));
    const struct {
        bool is_needed;
        CUfunction_attribute attribute;
        int value;
    } settings[] = {
        {step->dynamic_shared_bytes > 0, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
         (int)step->dynamic_shared_bytes},
        {step->carveout_percent >= 0, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
         step->carveout_percent},
        {cluster_blocks(step) > PORTABLE_CLUSTER_BLOCKS,
         CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (settings[i].is_needed)
            WG_DRIVER_TRY(wg_cuda.cuFuncSetAttribute(launch->function, settings[i].attribute,
                                                     settings[i].value));
    memcpy(launch->grid, step->shape.grid, sizeof launch->grid);
    memcpy(launch->arguments, wg_manifest_at(manifest, step->arguments), step->arguments.size);
    for (uint64_t at = 0, word; at + sizeof word <= step->arguments.size; at += sizeof word) {
        memcpy(&word, launch->arguments + at, sizeof word);
        word = wg_stage_address(stage, word);
        memcpy(launch->arguments + at, &word, sizeof word);
    }
    return CUDA_SUCCESS;
}

CUresult wg_step_launch(struct wg_stage *stage, const struct wg_snapshot_step *step,
                        struct wg_step_launch *launch)
{
    void *arguments[WG_MAX_ARGUMENTS];
    size_t count = 0;
    const struct wg_manifest *manifest = &stage->manifest;
    const struct wg_snapshot_module *module = &manifest->modules[step->module];
    struct wg_cuda_kernel kernel = {launch->function, wg_manifest_at(manifest, step->name),
                                    wg_manifest_at(manifest, module->cubin), module->cubin.size};
    for (size_t offset, size; wg_cuda_parameter(kernel, count, &offset, &size);) {
        if (count == WG_MAX_ARGUMENTS || offset + size > step->arguments.size)
            return CUDA_ERROR_NOT_SUPPORTED;
        arguments[count++] = launch->arguments + offset;
    }
    CUlaunchAttribute attributes[2] = {0};
    const uint32_t *grid = launch->grid, *block = step->shape.block;
    CUlaunchConfig config = {grid[0],
                             grid[1],
                             grid[2],
                             block[0],
                             block[1],
                             block[2],
                             step->dynamic_shared_bytes,
                             .attrs = attributes};
    if (step->is_cooperative)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    if (cluster_blocks(step) > 0)
        attributes[config.numAttrs++] = (CUlaunchAttribute){
            CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
            .value.clusterDim = {step->cluster[0], step->cluster[1], step->cluster[2]}};
    stage->has_run = true;
    return wg_cuda.cuLaunchKernelEx(&config, launch->function, arguments, NULL);
}

static CUresult transfer(struct wg_stage *stage, const struct wg_transfer *work)
{
    uint64_t to = wg_stage_address(stage, work->destination);
    size_t pitch = MAX(work->destination_pitch, work->width_bytes);
    stage->has_run = true;
    if (work->element_bytes == sizeof(uint32_t))
        return wg_cuda.cuMemsetD2D32(to, pitch, work->value, work->width_bytes / 4, work->height);
    if (work->element_bytes == sizeof(uint16_t))
        return wg_cuda.cuMemsetD2D16(to, pitch, work->value, work->width_bytes / 2, work->height);
    if (work->element_bytes)
        return wg_cuda.cuMemsetD2D8(to, pitch, work->value, work->width_bytes, work->height);
    uint64_t from = wg_stage_address(stage, work->source);
    if (work->height <= 1)
        return wg_driver.cuMemcpyAsync(to, from, work->width_bytes, NULL);
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = from,
                          .srcPitch = work->source_pitch,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = to,
                          .dstPitch = pitch,
                          .WidthInBytes = work->width_bytes,
                          .Height = work->height};
    return wg_cuda.cuMemcpy2DAsync(&copy, NULL);
}

CUresult wg_steps_run(struct wg_stage *stage, size_t first, size_t end)
{
    const struct wg_snapshot_step *steps = stage->manifest.steps;
    if (first == end)
        return CUDA_SUCCESS;
    double duration_ns = 0;
    for (size_t i = first; i < end; i++)
        duration_ns += (double)steps[i].duration_ns;
    for (size_t i = first; i < end; i++) {
        struct wg_step_launch launch;
        if (steps[i].shape.key)
            WG_DRIVER_TRY(wg_step_prepare(stage, &steps[i], &launch));
        if (i == first)
            wg_report_running(duration_ns, false);
        WG_DRIVER_TRY(steps[i].shape.key ? wg_step_launch(stage, &steps[i], &launch)
                                         : transfer(stage, &steps[i].transfer));
    }
    CUresult result = wg_driver.cuCtxSynchronize();
    wg_report_preparing();
    return result;
}

CUresult wg_steps_rewind_to(struct wg_stage *stage, size_t index)
{
    WG_DRIVER_TRY(wg_stage_restore(stage));
    return wg_steps_run(stage, 0, index);
}

bool wg_steps_examine_whole(struct wg_stage *stage, wg_step_examiner *examine, bool runs_to_end,
                            struct wg_job_report *end)
{
    size_t next = 0;
    for (size_t i = 0; i < stage->manifest.step_count; i++) {
        struct wg_snapshot_step *step = &stage->manifest.steps[i];
        if (!step->is_wanted || step->blocks_to_run || !step->shape.key)
            continue;
        if (!wg_job_check(end, wg_steps_run(stage, next, i), "run it") ||
            !examine(stage, step, end))
            return false;
        next = i + 1;
    }
    return !runs_to_end ||
           wg_job_check(end, wg_steps_run(stage, next, stage->manifest.step_count), "run it");
}

bool wg_steps_examine_parts(struct wg_stage *stage, wg_step_examiner *examine,
                            struct wg_job_report *end)
{
    for (size_t i = 0; i < stage->manifest.step_count; i++) {
        struct wg_snapshot_step *step = &stage->manifest.steps[i];
        if (step->is_wanted && step->blocks_to_run && step->shape.key &&
            !(wg_job_check(end, wg_steps_rewind_to(stage, i), "run it") &&
              examine(stage, step, end)))
            return false;
    }
    return true;
}

double wg_step_duration_ns(const struct wg_snapshot_step *step)
{
    double share = (double)step->blocks_to_run / (double)wg_shape_blocks(&step->shape);
    return (double)step->duration_ns * (step->blocks_to_run ? share : 1);
}
