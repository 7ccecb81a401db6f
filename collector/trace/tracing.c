#include "collector/trace/tracing.h"

#include <stdlib.h>

#include "collector/guest/gate.h"
#include "collector/guest/targets.h"
#include "collector/trace/capture.h"
#include "collector/trace/patching.h"
#include "collector/trace/transfers.h"

static _Thread_local struct wg_capture *captures[WG_MAX_CAPTURES];
static _Thread_local uint32_t capture_count;

static void release(struct wg_capture *capture, CUcontext context)
{
    struct wg_module *module = capture->binding.module;
    if (module->patch_state == WG_PATCHED_FOR_NOW) {
        wg_unpatch(module);
        module->patch_state = WG_UNPATCHED;
    }
    wg_capture_destroy(capture, context);
}

static void refuse(const struct wg_target *target, SanitizerResult result)
{
    if (result == SANITIZER_ERROR_OUT_OF_MEMORY)
        wg_target_finish(target, "too little GPU memory was free; a trace needs up to 80 MB", NULL);
    else
        wg_target_finish(target, "the Sanitizer API refused", wg_sanitizer_text(result));
}

static enum wg_patch_reach reach_of(const struct wg_capture *capture)
{
    if (capture->binding.code->record.traits & WG_CODE_GENERIC)
        return WG_REACH_GLOBAL;
    return capture->target->flags & WG_TARGET_SHARED ? WG_REACH_SHARED : WG_REACH_LOCAL;
}

static SanitizerResult prepare(struct wg_capture *capture, CUcontext context,
                               const struct wg_shape *shape, int32_t occurrence)
{
    struct wg_module *module = capture->binding.module;
    if (module->patch_state == WG_UNPATCHED) {
        module->patch_state = WG_PATCHED_FOR_NOW;
        SanitizerResult result = wg_patch(module, reach_of(capture));
        if (result)
            return result;
    }
    wg_history_copy(capture->binding.device, &capture->history);
    return wg_capture_prepare(capture, context, &shape->record, occurrence);
}

static const char *unpatchable(const struct wg_module *module)
{
    if (!module)
        return "its module was not seen, or was too large to keep";
    if (module->patch_state == WG_NEVER_PATCH)
        return "its module was already part of a graph, and patching would have crashed that";
    return NULL;
}

void wg_tracing_add(CUcontext context, const struct wg_target *target,
                    const struct wg_binding *binding, const struct wg_shape *shape,
                    int32_t occurrence)
{
    if (capture_count == WG_MAX_CAPTURES || occurrence >= WG_MAX_OCCURRENCES) {
        wg_target_excuse(target, "its graph has more kernels than one launch of it can trace");
        return;
    }
    const char *obstacle = capture_count ? NULL : wg_gate_close(context, WG_TRACE_PATIENCE_S);
    if (obstacle)
        wg_target_postpone(target, obstacle);
    if (obstacle || !wg_target_claim(target))
        return;
    const char *problem = unpatchable(binding->module);
    struct wg_capture *capture = problem ? NULL : calloc(1, sizeof *capture);
    if (!capture) {
        wg_target_finish(target, problem ? problem : "memory ran out", NULL);
        return;
    }
    capture->target = target;
    capture->binding = *binding;
    SanitizerResult result = prepare(capture, context, shape, occurrence);
    if (result) {
        refuse(target, result);
        release(capture, context);
    } else {
        captures[capture_count++] = capture;
    }
}

void wg_tracing_arm(CUcontext context)
{
    if (capture_count == 0)
        return;
    struct wg_callback_data launches = {.count = capture_count};
    for (uint32_t i = 0; i < capture_count; i++)
        launches.buffers[i] = captures[i]->buffers;
    wg_device_write(context, wg_patching_callback_data(context), &launches, sizeof launches);
}

void wg_tracing_set_callback_data(const Sanitizer_LaunchData *launch, bool is_graph_node)
{
    struct wg_callback_data *launches = wg_patching_callback_data(launch->context);
    const struct wg_module *module = launches ? wg_registry_module(launch->module) : NULL;
    enum wg_patch_state state = module ? module->patch_state : WG_UNPATCHED;
    if (state == WG_PATCHED_FOR_NOW || state == WG_PATCHED_FOR_GOOD)
        wg_sanitizer.sanitizerSetLaunchCallbackData(
            launch->hLaunch, launch->function, launch->hStream,
            is_graph_node || capture_count ? launches : NULL);
}

static void conclude(struct wg_capture *capture, CUcontext context, CUresult failure)
{
    if (failure) {
        const char *cause = NULL;
        wg_driver.cuGetErrorString(failure, &cause);
        wg_target_finish(capture->target, "the launch failed in the second run", cause);
        return;
    }
    if (!wg_capture_was_reached(capture, context)) {
        wg_target_finish(capture->target,
                         "its node made no access, or did not run, when its graph was traced",
                         NULL);
        return;
    }
    SanitizerResult result = wg_capture_spool(capture, context);
    if (result)
        refuse(capture->target, result);
    else
        wg_target_finish(capture->target, NULL, NULL);
}

void wg_tracing_finish(CUcontext context, CUresult launch_result)
{
    if (capture_count == 0)
        return;
    CUresult failure = launch_result ? launch_result : wg_driver.cuCtxSynchronize();
    struct wg_callback_data *launches = wg_patching_callback_data(context);
    wg_device_zero(context, &launches->count, sizeof launches->count);
    for (uint32_t i = 0; i < capture_count; i++) {
        conclude(captures[i], context, failure);
        release(captures[i], context);
    }
    capture_count = 0;
}
