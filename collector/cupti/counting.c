#include "collector/cupti/counting.h"

#include <stdlib.h>
#include <string.h>

#include "base/trace.h"
#include "collector/cupti/api.h"
#include "collector/guest/spool_writer.h"

#define METRIC(name, member)                                                                       \
    {                                                                                              \
        "smsp__sass_" name, offsetof(struct wg_count, member)                                      \
    }

static const struct {
    const char *name;
    size_t member_offset;
} metrics[] = {
    METRIC("inst_executed", warps),
    METRIC("thread_inst_executed_pred_on", threads),
    METRIC("sectors_mem_global", sectors),
    METRIC("sectors_mem_global_ideal", ideal_sectors),
    METRIC("l1tex_tags_mem_global", tags),
    METRIC("l1tex_pipe_lsu_wavefronts_mem_shared", wavefronts),
    METRIC("l1tex_pipe_lsu_wavefronts_mem_shared_ideal", ideal_wavefronts),
    METRIC("sectors_mem_local", local_sectors),
};

enum { METRICS = sizeof metrics / sizeof *metrics, MAX_INSTRUCTIONS = 1 << 20 };

static struct gpu {
    _Atomic enum { UNTRIED, CONFIGURED, RELEASED, UNAVAILABLE } state;
    CUcontext context; /* The last one that counted. */
    CUpti_SassMetrics_Config configs[METRICS];
} gpus[WG_MAX_DEVICES];

bool wg_counting_is_possible(int device)
{
    return gpus[device].state != UNAVAILABLE;
}

static CUptiResult configure(int device)
{
    CUpti_Profiler_Initialize_Params start = {.structSize =
                                                  CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
    CUpti_Device_GetChipName_Params chip = {CUpti_Device_GetChipName_Params_STRUCT_SIZE,
                                            .deviceIndex = device};
    CUptiResult result = wg_cupti.cuptiProfilerInitialize(&start);
    if (!result)
        result = wg_cupti.cuptiDeviceGetChipName(&chip);
    for (size_t i = 0; i < METRICS && !result; i++) {
        CUpti_SassMetrics_GetProperties_Params query = {
            CUpti_SassMetrics_GetProperties_Params_STRUCT_SIZE, .pChipName = chip.pChipName,
            .pMetricName = metrics[i].name};
        result = wg_cupti.cuptiSassMetricsGetProperties(&query);
        gpus[device].configs[i] = (CUpti_SassMetrics_Config){
            query.metric.metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU};
    }
    CUpti_SassMetricsSetConfig_Params config = {CUpti_SassMetricsSetConfig_Params_STRUCT_SIZE,
                                                .numOfMetricConfig = METRICS, gpus[device].configs,
                                                device};
    return result ? result : wg_cupti.cuptiSassMetricsSetConfig(&config);
}

static void give_up(struct gpu *gpu, CUptiResult result)
{
    gpu->state = UNAVAILABLE;
    bool is_restricted = result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    wg_spool_note(0,
                  "Instructions were not counted, because %s (%s). Times and traces are whole, but "
                  "predictions can only estimate the arithmetic.",
                  is_restricted ? "the driver keeps GPU counters for administrators"
                                : "CUPTI refused",
                  wg_cupti_text(result));
}

void wg_counting_prepare(int device)
{
    CUptiResult result = gpus[device].state == UNTRIED ? configure(device) : CUPTI_SUCCESS;
    if (result)
        give_up(&gpus[device], result);
    else if (gpus[device].state == UNTRIED)
        gpus[device].state = CONFIGURED;
}

bool wg_counting_begin(CUcontext context, int device, uint64_t shape)
{
    struct gpu *gpu = &gpus[device];
    if (gpu->state == RELEASED) {
        wg_spool_note(shape, "Its instructions were not counted: CUPTI cannot count again once the "
                             "program has destroyed a context.");
        return false;
    }
    wg_counting_prepare(device);
    if (gpu->state != CONFIGURED)
        return false;
    gpu->context = context;
    CUpti_SassMetricsEnable_Params enable = {CUpti_SassMetricsEnable_Params_STRUCT_SIZE,
                                             .ctx = context, .enableLazyPatching = 1};
    CUptiResult result = wg_cupti.cuptiSassMetricsEnable(&enable);
    if (result)
        give_up(gpu, result);
    return !result;
}

static void add_values(const struct gpu *gpu, const CUpti_SassMetrics_InstanceValue *values,
                       size_t value_count, struct wg_count *count)
{
    for (size_t i = 0; i < value_count; i++)
        for (size_t metric = 0; metric < METRICS; metric++)
            if (values[i].metricId == gpu->configs[metric].metricId)
                *(uint64_t *)((char *)count + metrics[metric].member_offset) += values[i].value;
}

static struct wg_counts sum_counts(int device, const char *name,
                                   const CUpti_SassMetricsFlushData_Params *data)
{
    size_t slots = 0, kept = 0;
    for (size_t i = 0; i < data->numOfPatchedInstructionRecords; i++)
        if (data->pMetricsData[i].pcOffset / WG_INSTRUCTION_BYTES >= slots)
            slots = data->pMetricsData[i].pcOffset / WG_INSTRUCTION_BYTES + 1;
    struct wg_count *counts =
        slots > 0 && slots <= MAX_INSTRUCTIONS ? calloc(slots, sizeof *counts) : NULL;
    if (!counts)
        return (struct wg_counts){0};
    for (size_t i = 0; i < data->numOfPatchedInstructionRecords; i++) {
        const CUpti_SassMetrics_Data *record = &data->pMetricsData[i];
        if (record->functionName && strcmp(record->functionName, name) == 0)
            add_values(&gpus[device], record->pInstanceValues, data->numOfInstances,
                       &counts[record->pcOffset / WG_INSTRUCTION_BYTES]);
    }
    for (size_t i = 0; i < slots; i++) {
        counts[i].offset = i * WG_INSTRUCTION_BYTES;
        if (counts[i].warps > 0)
            counts[kept++] = counts[i];
    }
    return (struct wg_counts){counts, kept};
}

void wg_counts_spool(struct wg_counts *counts, uint64_t shape, uint64_t ordinal)
{
    struct wg_spool_counts head = {shape, ordinal};
    if (counts->count > 0)
        wg_spool_write(WG_RECORD_COUNTS, &head, sizeof head, counts->items,
                       counts->count * sizeof *counts->items);
    free(counts->items);
    *counts = (struct wg_counts){0};
}

static struct wg_counts collect(CUcontext context, int device, const char *name)
{
    struct wg_counts counts = {0};
    CUpti_SassMetricsGetDataProperties_Params sizes = {
        CUpti_SassMetricsGetDataProperties_Params_STRUCT_SIZE, .ctx = context};
    if (wg_cupti.cuptiSassMetricsGetDataProperties(&sizes))
        return counts;
    size_t count = sizes.numOfPatchedInstructionRecords, instances = sizes.numOfInstances;
    if (count == 0 || instances == 0)
        return counts;
    CUpti_SassMetrics_Data *records = calloc(count, sizeof *records);
    CUpti_SassMetrics_InstanceValue *values = calloc(count * instances, sizeof *values);
    for (size_t i = 0; records && values && i < count; i++)
        records[i] =
            (CUpti_SassMetrics_Data){sizeof *records, .pInstanceValues = values + i * instances};
    CUpti_SassMetricsFlushData_Params data = {CUpti_SassMetricsFlushData_Params_STRUCT_SIZE,
                                              .ctx = context, count, instances, records};
    if (records && values && wg_cupti.cuptiSassMetricsFlushData(&data) == CUPTI_SUCCESS)
        counts = sum_counts(device, name, &data);
    free(records);
    free(values);
    return counts;
}

struct wg_counts wg_counting_end(CUcontext context, int device, const char *name)
{
    struct wg_counts counts =
        wg_driver.cuCtxSynchronize() ? (struct wg_counts){0} : collect(context, device, name);
    CUpti_SassMetricsDisable_Params disable = {CUpti_SassMetricsDisable_Params_STRUCT_SIZE,
                                               .ctx = context};
    wg_cupti.cuptiSassMetricsDisable(&disable);
    return counts;
}

void wg_counting_release(CUcontext context)
{
    for (uint32_t device = 0; device < WG_MAX_DEVICES; device++) {
        struct gpu *gpu = &gpus[device];
        if (gpu->context != context)
            continue;
        CUpti_SassMetricsUnsetConfig_Params unset = {
            CUpti_SassMetricsUnsetConfig_Params_STRUCT_SIZE, .deviceIndex = device};
        wg_cupti.cuptiSassMetricsUnsetConfig(&unset);
        gpu->context = NULL;
        gpu->state = RELEASED; /* CUPTI accepts one configuration for each GPU and process. */
    }
}
