/* The first pass's library: the entry point that the driver calls, and CUPTI's callbacks. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/cupti/activity.h"
#include "collector/cupti/counting.h"
#include "collector/cupti/filter.h"
#include "collector/cupti/launches.h"
#include "collector/cupti/memory.h"
#include "collector/cupti/operations.h"
#include "collector/cupti/replaying.h"
#include "collector/cupti/timing.h"
#include "collector/guest/aside.h"
#include "collector/guest/gate.h"
#include "collector/guest/handles.h"
#include "collector/guest/spool_writer.h"
#include "collector/host/host_calls.h"
#include "collector/snapshot/images.h"
#include "collector/snapshot/snapshot.h"

static const struct wg_collector_config *config;

static void note_device_graph(void)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_told))
        wg_spool_note(0, "A graph was made to be launched from the GPU. CUPTI does not report such "
                         "launches, so their kernels are missing.");
    wg_filter_lose_launch();
}

/* Only snapshots need to know what a graph holds. */
static void follow_graph(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api)
{
    const void *parameters = api->functionParams;
    CUgraphNode node = NULL;
    if (kind == WG_API_GRAPH_LAUNCH) {
        wg_replaying_enter_graph(api, wg_api_graph_exec(kind, parameters));
    } else if (kind == WG_API_GRAPH_INSTANTIATE || kind == WG_API_GRAPH_UPDATE) {
        wg_graph_examine(api->context, wg_api_graph(parameters));
    } else if (kind == WG_API_GRAPH_EDIT || kind == WG_API_GRAPH_CHANGE) {
        const CUDA_KERNEL_NODE_PARAMS *kernel =
            kind == WG_API_GRAPH_EDIT ? wg_api_edited_kernel(id, parameters, &node) : NULL;
        wg_graph_edit(api->context, wg_api_graph_exec(kind, parameters), node, kernel);
    } else if (kind == WG_API_GRAPH_DESTROY) {
        wg_graph_forget(wg_api_graph_exec(kind, parameters));
    }
}

static void enter_api(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api)
{
    wg_gate_enter(kind);
    if (wg_api_is_launch(kind)) {
        wg_launch_enter(id, api);
        return;
    }
    if (kind == WG_API_GRAPH_LAUNCH) {
        wg_driver_current_device();
        wg_launches_report_if_done(api->context);
        wg_activity_expect_graph(api->correlationId, wg_filter_in_scope());
        wg_timing_prepare_graph();
    } else if (kind == WG_API_GRAPH_INSTANTIATE) {
        wg_timing_prepare_graph();
        if (wg_api_allows_device_launch(id, api->functionParams))
            note_device_graph();
    } else if (id == CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged) {
        wg_timing_saw_managed_memory();
    }
    if (wg_replaying_is_on()) {
        follow_graph(kind, id, api);
        wg_memory_enter(kind, id, api);
    }
}

static void leave_synchronize(bool whole_context, CUresult result)
{
    static atomic_flag has_faulted = ATOMIC_FLAG_INIT;
    if (wg_driver_is_fault(result) && !atomic_flag_test_and_set(&has_faulted)) {
        const char *text = wg_driver_text(result);
        wg_spool_write(WG_RECORD_FAULT, NULL, 0, text, strlen(text));
        wg_spool_flush();
    }
    wg_timing_saw_synchronize(whole_context);
}

static void leave_for_snapshots(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api)
{
    bool has_succeeded = *(const CUresult *)api->functionReturnValue == CUDA_SUCCESS;
    if (kind == WG_API_GRAPH_LAUNCH)
        wg_replaying_leave(api);
    else if (kind == WG_API_GRAPH_INSTANTIATE || kind == WG_API_GRAPH_UPDATE)
        wg_graph_adopt(has_succeeded ? wg_api_graph_exec(kind, api->functionParams) : NULL);
    else if (kind != WG_API_MODULE_LOAD && kind != WG_API_IMAGE_LOAD)
        wg_memory_leave(kind, id, api);
    else if (has_succeeded && config->examination == WG_EXAMINE_TARGETS)
        wg_images_saw_load(id, api->functionParams);
}

static void leave_api(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api)
{
    CUresult result = *(const CUresult *)api->functionReturnValue;
    if (wg_api_is_launch(kind))
        wg_launch_leave(api);
    else if (kind == WG_API_STREAM_CREATE)
        wg_timing_saw_new_stream();
    else if (kind == WG_API_CONTEXT_SYNCHRONIZE || kind == WG_API_PARTIAL_SYNCHRONIZE)
        leave_synchronize(kind == WG_API_CONTEXT_SYNCHRONIZE, result);
    else if (wg_host_call_blocks(id))
        wg_timing_saw_blocking_copy();
    else if (kind == WG_API_MODULE_LOAD && result == CUDA_SUCCESS)
        wg_registry_name_loaded(wg_api_loaded_module(api->functionParams));
    else if (kind == WG_API_KERNEL_LOOKUP && result == CUDA_SUCCESS)
        wg_handles_saw_lookup(id, api->functionParams);
    else if (kind == WG_API_PROFILER_START || kind == WG_API_PROFILER_STOP)
        wg_filter_set_profiling(kind == WG_API_PROFILER_START);
    if (wg_replaying_is_on() && !wg_api_is_launch(kind))
        leave_for_snapshots(kind, id, api);
    wg_gate_leave(kind, result);
}

/* Of the calls that do not pass the gate. */
static bool may_launch_for_itself(uint32_t id)
{
    enum wg_api_kind kind = wg_api_kind(id);
    return wg_host_call_role(id) == WG_HOST_TRANSFER || kind == WG_API_MODULE_LOAD ||
           kind == WG_API_IMAGE_LOAD || kind == WG_API_CONTEXT_CREATE;
}

static void on_api(uint32_t id, const CUpti_CallbackData *api)
{
    if (wg_is_in_collector)
        return;
    wg_is_in_collector = true;
    if (api->callbackSite == CUPTI_API_ENTER) {
        enter_api(wg_api_kind(id), id, api);
        wg_operations_enter(id, api);
        if (may_launch_for_itself(id))
            wg_timing_hold();
    } else {
        wg_timing_release();
        wg_operations_leave(id, api);
        leave_api(wg_api_kind(id), id, api);
    }
    wg_is_in_collector = false;
}

static void on_resource(uint32_t id, const CUpti_ResourceData *resource)
{
    const CUpti_ModuleResourceData *module = resource->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
        struct wg_bytes cubin = {(const unsigned char *)module->pCubin, module->cubinSize};
        wg_registry_load(resource->context, module->moduleId, NULL, cubin);
    } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        wg_registry_unload(resource->context, module->moduleId);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        wg_timing_flush(false);
        wg_counting_release(resource->context);
        wg_registry_drop_context(resource->context);
        wg_allocations_drop_context(resource->context);
        wg_snapshots_drop_context(resource->context);
    }
}

static atomic_bool is_forked_child;

static void CUPTIAPI on_event(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void *data)
{
    (void)unused;
    if (is_forked_child)
        return;
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        on_api(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    errno = saved_errno;
}

static bool subscribe(void)
{
    static const uint32_t resources[] = {CUPTI_CBID_RESOURCE_MODULE_LOADED,
                                         CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                                         CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = wg_cupti.cuptiSubscribe(&subscriber, on_event, NULL);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        wg_spool_fail("the program, or another tool, has already subscribed to CUPTI, which serves "
                      "one profiler at a time; turn the other one off");
    else if (result)
        wg_spool_fail("cannot subscribe to CUPTI: %s", wg_cupti_text(result));
    if (result)
        return false;
    for (uint32_t id = 0; id < WG_API_IDS; id++)
        if (wg_api_kind(id) != WG_API_OTHER || wg_operations_watch(id) || may_launch_for_itself(id))
            wg_cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++)
        wg_cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);
    return true;
}

static void finish(void)
{
    if (!wg_spool_is_open())
        return;
    wg_timing_flush(true);
    wg_spool_end();
}

static void mark_forked_child(void)
{
    is_forked_child = true;
}

static void start(void)
{
    /* PyTorch brings its own copy, and two copies in one process would fight over the driver. */
    bool had_cupti = wg_vendor_is_loaded(WG_CUPTI_SONAME);
    const char *library = had_cupti ? WG_CUPTI_SONAME : config->cupti_library;
    if (!wg_spool_begin(WG_SPOOL_PREFIX, had_cupti) || !wg_driver_load() || !wg_cupti_load(library))
        return;
    wg_filter_start(config);
    wg_operations_start(config);
    wg_launches_start(config);
    wg_replaying_start(config);
    pthread_atfork(NULL, NULL, mark_forked_child);
    if (subscribe() && wg_timing_start())
        atexit(finish);
}

int InitializeInjection(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    if (!atomic_flag_test_and_set(&has_started) && (config = wg_config_load()))
        start();
    errno = saved_errno;
    return 1;
}
