/* The trace pass's library: the entry point that the driver calls, and the Sanitizer API's
 * callbacks. */
#include <errno.h>

#include "collector/guest/allocations.h"
#include "collector/guest/aside.h"
#include "collector/guest/gate.h"
#include "collector/guest/handles.h"
#include "collector/guest/history.h"
#include "collector/guest/spool_writer.h"
#include "collector/guest/targets.h"
#include "collector/trace/graphs.h"
#include "collector/trace/patching.h"
#include "collector/trace/tracing.h"

static Sanitizer_SubscriberHandle subscriber;
static _Thread_local bool has_launched_waiter;

static void enter_launch(uint32_t id, const Sanitizer_CallbackData *api)
{
    struct wg_call call;
    wg_call_from_launch(id, api->context, api->functionParams, &call);
    has_launched_waiter = !call.shape || call.binding.code->record.traits & WG_CODE_MAY_WAIT;
    if (!call.shape)
        return;
    if (wg_gate_is_capturing(call.stream)) {
        wg_graphs_saw_captured(&call.binding);
        return;
    }
    wg_history_add_launch(&call);
    const struct wg_planned_launch *target =
        wg_targets_match(call.shape, call.shape->launches++, call.variant);
    if (target)
        wg_tracing_add(api->context, target, &call.binding, call.shape, WG_DIRECT_LAUNCH);
}

static void enter_edit(uint32_t id, const Sanitizer_CallbackData *api)
{
    CUgraphNode node;
    const CUDA_KERNEL_NODE_PARAMS *kernel = wg_api_edited_kernel(id, api->functionParams, &node);
    wg_graphs_edit(api->context, wg_api_graph_exec(WG_API_GRAPH_EDIT, api->functionParams), node,
                   kernel);
}

static void enter_api(enum wg_api_kind kind, uint32_t id, const Sanitizer_CallbackData *api)
{
    wg_gate_enter(kind);
    if (wg_api_is_launch(kind))
        enter_launch(id, api);
    else if (kind == WG_API_GRAPH_LAUNCH)
        wg_graphs_launch(api->context, wg_api_graph_exec(kind, api->functionParams));
    else if (kind == WG_API_GRAPH_INSTANTIATE || kind == WG_API_GRAPH_UPDATE)
        wg_graphs_examine(api->context, wg_api_graph(api->functionParams));
    else if (kind == WG_API_GRAPH_EDIT)
        enter_edit(id, api);
    wg_tracing_arm(api->context);
}

static void leave_api(enum wg_api_kind kind, uint32_t id, const Sanitizer_CallbackData *api)
{
    CUresult result = *(const CUresult *)api->functionReturnValue;
    wg_tracing_finish(api->context, result);
    if (wg_api_is_launch(kind) && has_launched_waiter)
        wg_gate_suspect();
    else if (kind == WG_API_GRAPH_INSTANTIATE || kind == WG_API_GRAPH_UPDATE)
        wg_graph_adopt(result ? NULL : wg_api_graph_exec(kind, api->functionParams));
    else if (kind == WG_API_KERNEL_LOOKUP && result == CUDA_SUCCESS)
        wg_handles_saw_lookup(id, api->functionParams);
    wg_gate_leave(kind, result);
    /* The rest of the run can go at full speed. */
    if (wg_api_is_launch(kind) && wg_targets_are_finished() && !wg_graphs_have_patched())
        wg_sanitizer.sanitizerEnableDomain(0, subscriber, SANITIZER_CB_DOMAIN_LAUNCH);
}

static void on_api(uint32_t id, const Sanitizer_CallbackData *api)
{
    wg_is_in_collector = true;
    if (api->callbackSite == SANITIZER_API_ENTER)
        enter_api(wg_api_kind(id), id, api);
    else
        leave_api(wg_api_kind(id), id, api);
    wg_is_in_collector = false;
}

static void on_memory(uint32_t id, const Sanitizer_ResourceMemoryData *memory)
{
    bool is_host = id == SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC;
    bool is_new = is_host || id == SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC ||
                  id == SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC;
    /* A module's variables are listed by name instead. */
    if (wg_is_in_collector || memory->flags & SANITIZER_MEMORY_FLAG_MODULE)
        return;
    if (is_new)
        wg_allocations_add(memory->address, memory->size,
                           is_host ? WG_MEMORY_HOST : WG_MEMORY_DEVICE,
                           is_host ? WG_HOST : memory->device, NULL);
    else
        wg_allocations_remove(memory->address, 1);
}

static void on_resource(uint32_t id, const void *data)
{
    if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED ||
        id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        wg_patching_follow_module(data, id == SANITIZER_CBID_RESOURCE_MODULE_LOADED);
    } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        CUcontext context = ((const Sanitizer_ResourceContextData *)data)->context;
        wg_patching_drop_context(context);
        wg_registry_drop_context(context);
    } else if (id >= SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC &&
               id <= SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC) {
        on_memory(id, data);
    }
}

/* Later releases also report the ends of batched copies, with shorter structs. */
static void on_copy(uint32_t id, const Sanitizer_MemcpyData *copy)
{
    enum { BATCH_ITEM_STARTING = 2 };
    if (id != SANITIZER_CBID_MEMCPY_STARTING && id != BATCH_ITEM_STARTING)
        return;
    wg_history_add_transfer(copy->srcAddress, copy->size);
    wg_history_add_transfer(copy->dstAddress, copy->size);
}

static void on_memset(const Sanitizer_MemsetData *set)
{
    wg_history_add_transfer(set->address, set->height > 1 ? set->pitch * set->height : set->width);
}

static void on_graph(uint32_t id, const void *data)
{
    const Sanitizer_GraphNodeLaunchData *node = data;
    if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING)
        wg_graph_forget(((const Sanitizer_GraphExecData *)data)->graphExec);
    else if (id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN &&
             node->nodeType == CU_GRAPH_NODE_TYPE_KERNEL)
        wg_patching_set_callback_data(&node->launchData, true);
}

static void SANITIZERAPI on_event(void *unused, Sanitizer_CallbackDomain domain,
                                  Sanitizer_CallbackId id, const void *data)
{
    (void)unused;
    int saved_errno = errno;
    if (domain == SANITIZER_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    else if (domain == SANITIZER_CB_DOMAIN_GRAPHS)
        on_graph(id, data);
    else if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN)
        wg_patching_set_callback_data(data, wg_tracing_is_on());
    else if (domain == SANITIZER_CB_DOMAIN_DRIVER_API && !wg_is_in_collector)
        on_api(id, data);
    else if (domain == SANITIZER_CB_DOMAIN_MEMCPY && !wg_is_in_collector)
        on_copy(id, data);
    else if (domain == SANITIZER_CB_DOMAIN_MEMSET && id == SANITIZER_CBID_MEMSET_STARTING &&
             !wg_is_in_collector)
        on_memset(data);
    errno = saved_errno;
}

static void subscribe(void)
{
    static const Sanitizer_CallbackDomain domains[] = {
        SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CB_DOMAIN_GRAPHS,
        SANITIZER_CB_DOMAIN_MEMCPY, SANITIZER_CB_DOMAIN_MEMSET};
    SanitizerResult result = wg_sanitizer.sanitizerSubscribe(&subscriber, on_event, NULL);
    if (result) {
        wg_spool_fail("cannot subscribe to the Sanitizer API: %s", wg_sanitizer_text(result));
        return;
    }
    for (uint32_t id = 0; id < WG_API_IDS; id++)
        if (wg_api_kind(id) != WG_API_OTHER && !wg_api_is_for_snapshots(wg_api_kind(id)))
            wg_sanitizer.sanitizerEnableCallback(1, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API, id);
    for (size_t i = 0; i < sizeof domains / sizeof *domains; i++)
        wg_sanitizer.sanitizerEnableDomain(1, subscriber, domains[i]);
}

int InitializeInjection(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    const struct wg_collector_config *config =
        atomic_flag_test_and_set(&has_started) ? NULL : wg_config_load();
    if (config && wg_targets_start(config) && wg_spool_begin(WG_SPOOL_PREFIX, false) &&
        wg_driver_load() && wg_sanitizer_load(config->sanitizer_library))
        subscribe();
    errno = saved_errno;
    return 1;
}
