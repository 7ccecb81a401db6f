#include "collector/trace/tracing.h"

#include <stdlib.h>

#include "collector/guest/gate.h"
#include "collector/guest/spool_writer.h"
#include "collector/guest/targets.h"
#include "collector/trace/capture.h"

static _Thread_local struct wg_capture *captures[WG_MAX_CAPTURES];
static _Thread_local uint32_t capture_count;

static void refuse(const struct wg_planned_launch *target, SanitizerResult result)
{
    if (result == SANITIZER_ERROR_OUT_OF_MEMORY)
        wg_target_finish(target, WG_NO_ROOM_CLAUSE, NULL);
    else
        wg_target_finish(target, "the Sanitizer API refused", wg_sanitizer_text(result));
}

static const char *unpatchable(const struct wg_module *module)
{
    if (!module)
        return "its module was not seen, or was too large to keep";
    if (module->patch_state == WG_NEVER_PATCH)
        return "its module was already part of a graph, and patching would have crashed that";
    return NULL;
}

void wg_tracing_add(CUcontext context, const struct wg_planned_launch *target,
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
    wg_history_copy(binding->device, &capture->history);
    SanitizerResult result = wg_capture_prepare(capture, context, &shape->record, occurrence);
    if (result) {
        refuse(target, result);
        wg_capture_destroy(capture, context);
    } else {
        captures[capture_count++] = capture;
    }
}

void wg_tracing_arm(CUcontext context)
{
    if (capture_count > 0)
        wg_captures_arm(captures, capture_count, context);
}

bool wg_tracing_is_on(void)
{
    return capture_count > 0;
}

static void conclude(struct wg_capture *capture, CUcontext context, CUresult failure)
{
    if (failure) {
        wg_target_finish(capture->target, "the launch failed in the second run",
                         wg_driver_text(failure));
        return;
    }
    if (!wg_capture_was_reached(capture, context)) {
        wg_target_finish(capture->target,
                         "its node made no access, or did not run, when its graph was traced",
                         NULL);
        return;
    }
    SanitizerResult result = wg_capture_spool(capture, context);
    wg_spool_flush();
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
    wg_captures_arm(NULL, 0, context);
    for (uint32_t i = 0; i < capture_count; i++) {
        conclude(captures[i], context, failure);
        wg_capture_destroy(captures[i], context);
    }
    capture_count = 0;
}
