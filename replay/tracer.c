/* Traces a snapshot's launches with the Sanitizer API, and judges the snapshot. */
#include "base/memory.h"
#include "collector/guest/handles.h"
#include "collector/trace/capture.h"
#include "collector/trace/patching.h"
#include "replay/check.h"
#include "replay/gpu.h"
#include "replay/report.h"
#include "replay/roles.h"
#include "replay/steps.h"

/* A longer launch that is traced in part is not run in full as well, only to be compared. */
static const uint64_t longest_checked_ns = 1000000000;

static void SANITIZERAPI on_event(void *unused, Sanitizer_CallbackDomain domain,
                                  Sanitizer_CallbackId id, const void *data)
{
    (void)unused;
    const Sanitizer_ResourceModuleData *module = data;
    if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN)
        wg_patching_set_callback_data(data, true);
    else if (domain == SANITIZER_CB_DOMAIN_RESOURCE &&
             (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED ||
              id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING))
        wg_patching_follow_module(module, id == SANITIZER_CBID_RESOURCE_MODULE_LOADED);
}

static bool start(const struct wg_collector_config *config)
{
    Sanitizer_SubscriberHandle subscriber;
    return wg_sanitizer_load(config->sanitizer_library) &&
           !wg_sanitizer.sanitizerSubscribe(&subscriber, on_event, NULL) &&
           !wg_sanitizer.sanitizerEnableDomain(1, subscriber, SANITIZER_CB_DOMAIN_RESOURCE) &&
           !wg_sanitizer.sanitizerEnableDomain(1, subscriber, SANITIZER_CB_DOMAIN_LAUNCH);
}

static struct wg_planned_launch target_of(const struct wg_snapshot_step *step, CUfunction function)
{
    int registers = 0, shared_bytes = 0;
    wg_driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    wg_driver.cuFuncGetAttribute(&shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    return (struct wg_planned_launch){.expected_line_accesses = step->line_accesses,
                                      .class_id = step->ticket,
                                      .flags = step->lacks_bank_conflicts ? 0 : WG_TARGET_SHARED,
                                      .registers = registers,
                                      .shared_bytes = shared_bytes + step->dynamic_shared_bytes};
}

static bool accepts(struct wg_job_report *end, SanitizerResult result)
{
    if (result == SANITIZER_ERROR_OUT_OF_MEMORY)
        return wg_job_fail(end, WG_REPLAY_BROKEN, WG_NO_ROOM_CLAUSE);
    return !result || wg_job_fail(end, WG_REPLAY_BROKEN, "the Sanitizer API refused (%s)",
                                  wg_sanitizer_text(result));
}

static bool run_patched(struct wg_stage *stage, const struct wg_snapshot_step *step,
                        struct wg_step_launch *launch, struct wg_capture *capture,
                        struct wg_job_report *end)
{
    CUcontext context = wg_replay_gpu.context;
    if (!accepts(end, wg_capture_prepare(capture, context, &step->shape, WG_DIRECT_LAUNCH)) ||
        !accepts(end, wg_captures_arm(&capture, 1, context)))
        return false;
    /* Even a block that leaves at once has to start. */
    wg_report_running(wg_step_duration_ns(step) + (double)step->duration_ns / 100, true);
    CUresult result = wg_step_launch(stage, step, launch);
    result = result ? result : wg_driver.cuCtxSynchronize();
    wg_report_preparing();
    return wg_job_check(end, result, "launch it") &&
           accepts(end, wg_capture_spool(capture, context));
}

static bool trace(struct wg_stage *stage, struct wg_snapshot_step *step, struct wg_job_report *end)
{
    struct wg_step_launch launch;
    struct wg_binding binding;
    if (!wg_job_check(end, wg_step_prepare(stage, step, &launch), "find its kernel"))
        return false;
    wg_handles_note(launch.function, wg_manifest_at(&stage->manifest, step->name), NULL);
    if (!wg_registry_bind(wg_replay_gpu.context, launch.function, &binding) || !binding.module)
        return wg_job_fail(end, WG_REPLAY_HOPELESS, "the Sanitizer API did not see its module");
    struct wg_planned_launch target = target_of(step, launch.function);
    struct wg_capture *capture = wg_allocate(1, sizeof *capture);
    capture->target = &target;
    capture->binding = binding;
    capture->blocks_to_run = step->blocks_to_run;
    bool is_traced = run_patched(stage, step, &launch, capture, end);
    wg_capture_destroy(capture, wg_replay_gpu.context);
    return is_traced;
}

static bool run(struct wg_stage *stage, const struct wg_job *job, struct wg_job_report *end)
{
    (void)job;
    const struct wg_snapshot_step *first = stage->manifest.steps;
    if (stage->manifest.step_count == 1 && first->blocks_to_run &&
        first->duration_ns > longest_checked_ns)
        return wg_steps_examine_parts(stage, trace, end) && wg_check_part(stage, end);
    return wg_steps_examine_whole(stage, trace, true, end) && wg_check_whole(stage, end) &&
           wg_steps_examine_parts(stage, trace, end);
}

const struct wg_role wg_tracer = {start, NULL, run};
