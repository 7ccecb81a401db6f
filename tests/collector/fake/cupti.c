/* libcupti. Troubles: "restricted" counters, "dropped-records", "no-page-faults",
 * "own-transfers" beside each launch, and "slow-launches". */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/trace.h"
#include "collector/cupti/api.h"
#include "tests/collector/fake/fake.h"

enum { COUNTED_SLOWDOWN = 50, PAUSE_NS = 1000, SLOW_LAUNCH_US = 5000 };

typedef union {
    CUpti_Activity any;
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemset4 memset;
    CUpti_ActivityUnifiedMemoryCounter2 fault;
} record;

static CUpti_CallbackFunc callback;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static bool is_enabled[CUPTI_ACTIVITY_KIND_COUNT], is_counting;
static struct fake_launch counted;
static atomic_int launches_under_way;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t *buffer;
static size_t capacity, filled;

static void hand_over(void)
{
    if (buffer)
        complete_buffer(NULL, 0, buffer, capacity, filled);
    buffer = NULL;
    capacity = filled = 0;
}

static void emit(record activity)
{
    if (!is_enabled[activity.any.kind])
        return;
    pthread_mutex_lock(&lock);
    if (filled + sizeof activity > capacity) {
        hand_over();
        request_buffer(&buffer, &capacity, &(size_t){0});
    }
    memcpy(buffer + filled, &activity, sizeof activity);
    filled += sizeof activity;
    pthread_mutex_unlock(&lock);
}

static void on_launch(const struct fake_launch *launch)
{
    bool is_concurrent = is_enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
    uint64_t duration_ns =
        (launch->end_ns - launch->start_ns) * (is_counting ? COUNTED_SLOWDOWN : 1);
    if (is_counting && !is_concurrent)
        counted = *launch;
    if (launch->has_migrated)
        emit((record){.fault = {.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
                                .start = launch->start_ns + 1,
                                .end = launch->end_ns - 1}});
    emit((record){.kernel = {.kind = is_concurrent ? CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL
                                                   : CUPTI_ACTIVITY_KIND_KERNEL,
                             .name = launch->function->name,
                             .registersPerThread = 16,
                             .start = launch->start_ns,
                             .end = launch->has_faulted ? 0 : launch->start_ns + duration_ns,
                             .correlationId = launch->correlation}});
}

/* A byte takes a nanosecond. A memset has no source. */
static void transfer(uint32_t correlation, uint64_t source, uint64_t bytes)
{
    uint64_t start = fake_now_ns, end = fake_now_ns += bytes;
    if (source)
        emit((record){.copy = {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                               fake_is_pinned(source) ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED
                                                      : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
                               .bytes = bytes, .start = start, .end = end,
                               .correlationId = correlation}});
    else
        emit((record){.memset = {CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes, .start = start,
                                 .end = end, .correlationId = correlation}});
}

static void report_transfers(const struct fake_call *call)
{
    const cuMemcpyHtoD_v2_params *copy = call->parameters;
    const cuMemsetD8Async_params *set = call->parameters;
    if (call->id == CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2 ||
        call->id == CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2) {
        transfer(call->correlation, (uintptr_t)copy->srcHost, copy->ByteCount);
    } else if (call->id == CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async) {
        transfer(call->correlation, 0, set->N);
    } else if (call->id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel &&
               fake_has_trouble("own-transfers")) {
        transfer(call->correlation, 0, 1);
        transfer(0, 1, 1);
    }
}

static void on_call(struct fake_call *call, bool is_leaving)
{
    if (is_leaving && call->result == CUDA_SUCCESS)
        report_transfers(call);
    CUpti_CallbackData data = {.callbackSite = is_leaving ? CUPTI_API_EXIT : CUPTI_API_ENTER,
                               .functionParams = call->parameters,
                               .functionReturnValue = &call->result,
                               .context = call->context,
                               .correlationId = call->correlation};
    bool is_slow = (call->id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
                    call->id == CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async) &&
                   fake_has_trouble("slow-launches");
    launches_under_way -= is_slow && is_leaving;
    if (callback)
        callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, call->id, &data);
    if (is_slow && !is_leaving) {
        launches_under_way++;
        usleep(SLOW_LAUNCH_US);
    }
}

static void on_module(CUmodule module)
{
    CUpti_ModuleResourceData loaded = {module->id, module->cubin.size,
                                       (const char *)module->cubin.data};
    CUpti_ResourceData data = {.context = module->context, .resourceDescriptor = &loaded};
    if (callback)
        callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &data);
}

static const struct fake_tool tool = {on_call, on_module, on_launch};

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc function, void *user)
{
    static bool is_taken;
    if (is_taken || !fake_subscribe(&tool))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    is_taken = true;
    callback = function;
    *handle = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = "a fake error";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *now_ns)
{
    *now_ns = fake_now_ns += PAUSE_NS;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete)
{
    request_buffer = request;
    complete_buffer = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    is_enabled[kind] = true;
    fake_subscribe(&tool); /* Activity needs no subscriber. */
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    if (launches_under_way > 0)
        abort();
    is_enabled[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    pthread_mutex_lock(&lock);
    hand_over();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *bytes, size_t size, CUpti_Activity **activity)
{
    uint8_t *next = *activity ? (uint8_t *)*activity + sizeof(record) : bytes;
    *activity = (CUpti_Activity *)next;
    return next < bytes + size ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    *dropped = fake_has_trouble("dropped-records");
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                           uint32_t count)
{
    return fake_has_trouble("no-page-faults") ? CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED
                                              : CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *unused)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *query)
{
    query->pChipName = "fake";
    return CUPTI_SUCCESS;
}

static uint64_t metric_id(const char *name)
{
    return wg_hash(WG_HASH_START, name, strlen(name));
}

CUptiResult cuptiSassMetricsGetProperties(CUpti_SassMetrics_GetProperties_Params *query)
{
    query->metric.metricId = metric_id(query->pMetricName);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsSetConfig(CUpti_SassMetricsSetConfig_Params *unused)
{
    return fake_has_trouble("restricted") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsUnsetConfig(CUpti_SassMetricsUnsetConfig_Params *unused)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsEnable(CUpti_SassMetricsEnable_Params *unused)
{
    is_counting = true;
    counted = (struct fake_launch){0};
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsDisable(CUpti_SassMetricsDisable_Params *unused)
{
    is_counting = false;
    return CUPTI_SUCCESS;
}

static const struct {
    const char *name;
    uint64_t per_access, per_other; /* For each warp that runs the instruction. */
} metrics[] = {
    {"smsp__sass_inst_executed", 1, 1},
    {"smsp__sass_thread_inst_executed_pred_on", WG_LANES, WG_LANES},
    {"smsp__sass_sectors_mem_global", WG_LANES, 0},
    {"smsp__sass_sectors_mem_global_ideal", 4, 0},
    {"smsp__sass_l1tex_tags_mem_global", 8, 0},
};

CUptiResult cuptiSassMetricsGetDataProperties(CUpti_SassMetricsGetDataProperties_Params *sizes)
{
    sizes->numOfPatchedInstructionRecords =
        counted.function ? counted.function->code.size / WG_INSTRUCTION_BYTES : 0;
    sizes->numOfInstances = sizeof metrics / sizeof *metrics;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSassMetricsFlushData(CUpti_SassMetricsFlushData_Params *data)
{
    uint64_t warps = counted.rounds * counted.blocks * counted.threads / WG_LANES;
    for (size_t i = 0; i < data->numOfPatchedInstructionRecords; i++) {
        CUpti_SassMetrics_Data *instruction = &data->pMetricsData[i];
        instruction->functionName = counted.function->name;
        instruction->pcOffset = i * WG_INSTRUCTION_BYTES;
        unsigned opcode = fake_opcode(counted.function, instruction->pcOffset);
        bool is_access = opcode == FAKE_LOAD || opcode == FAKE_STORE;
        for (size_t j = 0; j < data->numOfInstances; j++)
            instruction->pInstanceValues[j] = (CUpti_SassMetrics_InstanceValue){
                metric_id(metrics[j].name),
                warps * (is_access ? metrics[j].per_access : metrics[j].per_other)};
    }
    return CUPTI_SUCCESS;
}
