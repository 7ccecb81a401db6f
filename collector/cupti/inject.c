/* The first pass's library: the entry point that the driver calls, and CUPTI's callbacks. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/cupti/activity.h"
#include "collector/cupti/counting.h"
#include "collector/cupti/filter.h"
#include "collector/cupti/launches.h"
#include "collector/cupti/timing.h"
#include "collector/guest/gate.h"
#include "collector/guest/spool_writer.h"

struct wg_cupti wg_cupti;

static void note_device_graph(void)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_told))
        wg_spool_note(0, "A graph was made to be launched from the GPU. CUPTI does not report such "
                         "launches, so their kernels are missing.");
    wg_filter_lose_launch();
}

static void enter_api(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api)
{
    wg_gate_enter(kind);
    if (wg_api_is_launch(kind)) {
        wg_launch_enter(id, api);
    } else if (kind == WG_API_GRAPH_LAUNCH) {
        wg_driver_current_device();
        wg_launches_report_if_done(api->context);
        wg_activity_expect_graph(api->correlationId, wg_filter_in_scope());
        wg_timing_prepare_graph();
    } else if (kind == WG_API_GRAPH_INSTANTIATE) {
        wg_timing_prepare_graph();
        if (wg_api_allows_device_launch(id, api->functionParams))
            note_device_graph();
    } else if (kind == WG_API_MANAGED_ALLOCATE) {
        wg_timing_saw_managed_memory();
    }
}

static void leave_synchronize(bool whole_context, CUresult result)
{
    static atomic_flag has_faulted = ATOMIC_FLAG_INIT;
    bool is_fault =
        result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
        result == CUDA_ERROR_ASSERT ||
        (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
    if (is_fault && !atomic_flag_test_and_set(&has_faulted)) {
        const char *text = "";
        wg_driver.cuGetErrorString(result, &text);
        wg_spool_write(WG_RECORD_FAULT, NULL, 0, text, strlen(text));
        wg_spool_flush();
    }
    wg_timing_saw_synchronize(whole_context);
}

static void leave_api(enum wg_api_kind kind, const CUpti_CallbackData *api)
{
    CUresult result = *(const CUresult *)api->functionReturnValue;
    if (wg_api_is_launch(kind))
        wg_launch_leave(api);
    else if (kind == WG_API_STREAM_CREATE)
        wg_timing_saw_new_stream();
    else if (kind == WG_API_CONTEXT_SYNCHRONIZE || kind == WG_API_PARTIAL_SYNCHRONIZE)
        leave_synchronize(kind == WG_API_CONTEXT_SYNCHRONIZE, result);
    else if (kind == WG_API_MODULE_LOAD && result == CUDA_SUCCESS)
        wg_registry_name_loaded(wg_api_loaded_module(api->functionParams));
    else if (kind == WG_API_PROFILER_START || kind == WG_API_PROFILER_STOP)
        wg_filter_set_profiling(kind == WG_API_PROFILER_START);
    wg_gate_leave(kind, result);
}

static void on_api(uint32_t id, const CUpti_CallbackData *api)
{
    static _Thread_local bool is_inside; /* The collector's own calls come back here. */
    if (is_inside)
        return;
    is_inside = true;
    if (api->callbackSite == CUPTI_API_ENTER)
        enter_api(wg_api_kind(id), id, api);
    else
        leave_api(wg_api_kind(id), api);
    is_inside = false;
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
        if (wg_api_kind(id) != WG_API_OTHER)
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

static void start(const struct wg_collector_config *config)
{
    static const char *const names[] = {WG_CUPTI_FUNCTIONS(WG_VENDOR_NAME) NULL};
    /* PyTorch brings its own copy, and two copies in one process would fight over the driver. */
    bool had_cupti = wg_vendor_is_loaded(WG_CUPTI_SONAME);
    const char *library = had_cupti ? WG_CUPTI_SONAME : config->vendor_library;
    if (!wg_spool_begin(had_cupti) || !wg_driver_load() ||
        !wg_vendor_load(library, names, &wg_cupti))
        return;
    wg_filter_start(config);
    wg_launches_start(config);
    pthread_atfork(NULL, NULL, mark_forked_child);
    if (subscribe() && wg_timing_start())
        atexit(finish);
}

int InitializeInjection(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    const struct wg_collector_config *config =
        atomic_flag_test_and_set(&has_started) ? NULL : wg_config_load();
    if (config)
        start(config);
    errno = saved_errno;
    return 1;
}
