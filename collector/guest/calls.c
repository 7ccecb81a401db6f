#include "collector/guest/calls.h"

#include <cupti.h>
#include <string.h>

#include "base/hash.h"
#include "base/mix.h"
#include "collector/guest/handles.h"
#include "collector/guest/newer_calls.h"

#define CALL(name, kind) [CUPTI_DRIVER_TRACE_CBID_##name] = {kind, false}
#define STREAM_CALL(name, kind)                                                                    \
    [CUPTI_DRIVER_TRACE_CBID_##name] = {kind, false},                                              \
    [CUPTI_DRIVER_TRACE_CBID_##name##_ptsz] = {kind, true}

#define NEWER_CALL(name, kind) [WG_CBID_##name] = {kind, false}
#define NEWER_STREAM_CALL(name, kind)                                                              \
    [WG_CBID_##name] = {kind, false}, [WG_CBID_##name##_ptsz] = {kind, true}

#define BLOCKING_CALL(name, kind)                                                                  \
    [CUPTI_DRIVER_TRACE_CBID_##name] = {kind, false},                                              \
    [CUPTI_DRIVER_TRACE_CBID_##name##_ptds] = {kind, true}

static const struct {
    enum wg_api_kind kind;
    bool defaults_to_thread_stream;
} apis[WG_API_IDS] = {
    STREAM_CALL(cuLaunchKernel, WG_API_LAUNCH),
    STREAM_CALL(cuLaunchCooperativeKernel, WG_API_COOPERATIVE_LAUNCH),
    STREAM_CALL(cuLaunchKernelEx, WG_API_EXTENDED_LAUNCH),
    STREAM_CALL(cuGraphLaunch, WG_API_GRAPH_LAUNCH),
    CALL(cuGraphInstantiate, WG_API_GRAPH_INSTANTIATE),
    CALL(cuGraphInstantiate_v2, WG_API_GRAPH_INSTANTIATE),
    CALL(cuGraphInstantiateWithFlags, WG_API_GRAPH_INSTANTIATE),
    STREAM_CALL(cuGraphInstantiateWithParams, WG_API_GRAPH_INSTANTIATE),
    CALL(cuGraphExecUpdate, WG_API_GRAPH_UPDATE),
    CALL(cuGraphExecUpdate_v2, WG_API_GRAPH_UPDATE),
    CALL(cuGraphExecKernelNodeSetParams_v2, WG_API_GRAPH_EDIT),
    CALL(cuGraphExecNodeSetParams, WG_API_GRAPH_EDIT),
    STREAM_CALL(cuStreamBeginCapture, WG_API_CAPTURE_BEGIN),
    STREAM_CALL(cuStreamBeginCapture_v2, WG_API_CAPTURE_BEGIN),
    NEWER_STREAM_CALL(cuStreamBeginCaptureToGraph, WG_API_CAPTURE_BEGIN),
    NEWER_STREAM_CALL(cuStreamBeginRecaptureToGraph, WG_API_CAPTURE_BEGIN),
    STREAM_CALL(cuStreamEndCapture, WG_API_CAPTURE_END),
    STREAM_CALL(cuLaunchHostFunc, WG_API_STREAM_BLOCKER),
    NEWER_STREAM_CALL(cuLaunchHostFunc_v2, WG_API_STREAM_BLOCKER),
    STREAM_CALL(cuStreamAddCallback, WG_API_STREAM_BLOCKER),
    STREAM_CALL(cuStreamWaitValue32, WG_API_STREAM_BLOCKER),
    STREAM_CALL(cuStreamWaitValue32_v2, WG_API_STREAM_BLOCKER),
    STREAM_CALL(cuStreamWaitValue64, WG_API_STREAM_BLOCKER),
    STREAM_CALL(cuStreamWaitValue64_v2, WG_API_STREAM_BLOCKER),
    STREAM_CALL(cuStreamBatchMemOp, WG_API_STREAM_BLOCKER),
    STREAM_CALL(cuStreamBatchMemOp_v2, WG_API_STREAM_BLOCKER),
    STREAM_CALL(cuWaitExternalSemaphoresAsync, WG_API_STREAM_BLOCKER),
    CALL(cuStreamCreate, WG_API_STREAM_CREATE),
    CALL(cuStreamCreateWithPriority, WG_API_STREAM_CREATE),
    NEWER_CALL(cuGreenCtxStreamCreate, WG_API_STREAM_CREATE),
    CALL(cuCtxSynchronize, WG_API_CONTEXT_SYNCHRONIZE),
    NEWER_CALL(cuCtxSynchronize_v2, WG_API_CONTEXT_SYNCHRONIZE),
    STREAM_CALL(cuStreamSynchronize, WG_API_PARTIAL_SYNCHRONIZE),
    CALL(cuEventSynchronize, WG_API_PARTIAL_SYNCHRONIZE),
    CALL(cuModuleLoad, WG_API_MODULE_LOAD),
    CALL(cuModuleLoadData, WG_API_MODULE_LOAD),
    CALL(cuModuleLoadDataEx, WG_API_MODULE_LOAD),
    CALL(cuModuleLoadFatBinary, WG_API_MODULE_LOAD),
    CALL(cuLibraryGetModule, WG_API_MODULE_LOAD),
    CALL(cuModuleGetFunction, WG_API_KERNEL_LOOKUP),
    CALL(cuLibraryGetKernel, WG_API_KERNEL_LOOKUP),
    CALL(cuKernelGetFunction, WG_API_KERNEL_LOOKUP),
    CALL(cuGraphExecChildGraphNodeSetParams, WG_API_GRAPH_CHANGE),
    CALL(cuGraphExecMemcpyNodeSetParams, WG_API_GRAPH_CHANGE),
    CALL(cuGraphExecMemsetNodeSetParams, WG_API_GRAPH_CHANGE),
    CALL(cuGraphNodeSetEnabled, WG_API_GRAPH_CHANGE),
    CALL(cuGraphExecDestroy, WG_API_GRAPH_DESTROY),
    CALL(cuMemAlloc_v2, WG_API_ALLOCATE),
    CALL(cuMemAllocPitch_v2, WG_API_ALLOCATE),
    CALL(cuMemAllocManaged, WG_API_ALLOCATE),
    CALL(cuMemAllocHost_v2, WG_API_ALLOCATE),
    CALL(cuMemHostAlloc, WG_API_ALLOCATE),
    CALL(cuMemHostRegister_v2, WG_API_ALLOCATE),
    CALL(cuMemCreate, WG_API_ALLOCATE),
    CALL(cuMemMap, WG_API_ALLOCATE),
    CALL(cuIpcOpenMemHandle_v2, WG_API_ALLOCATE),
    CALL(cuArrayCreate_v2, WG_API_ALLOCATE),
    CALL(cuArray3DCreate_v2, WG_API_ALLOCATE),
    CALL(cuMipmappedArrayCreate, WG_API_ALLOCATE),
    CALL(cuCtxSetLimit, WG_API_ALLOCATE),
    STREAM_CALL(cuMemAllocAsync, WG_API_ALLOCATE),
    STREAM_CALL(cuMemAllocFromPoolAsync, WG_API_ALLOCATE),
    CALL(cuMemFree_v2, WG_API_RELEASE),
    CALL(cuMemFreeHost, WG_API_RELEASE),
    CALL(cuMemHostUnregister, WG_API_RELEASE),
    CALL(cuMemUnmap, WG_API_RELEASE),
    CALL(cuMemSetAccess, WG_API_RELEASE),
    CALL(cuIpcCloseMemHandle, WG_API_RELEASE),
    CALL(cuModuleUnload, WG_API_RELEASE),
    CALL(cuLibraryUnload, WG_API_RELEASE),
    STREAM_CALL(cuMemFreeAsync, WG_API_RELEASE),
    BLOCKING_CALL(cuMemcpy, WG_API_TRANSFER),
    BLOCKING_CALL(cuMemcpyHtoD_v2, WG_API_TRANSFER),
    BLOCKING_CALL(cuMemcpyDtoH_v2, WG_API_TRANSFER),
    BLOCKING_CALL(cuMemcpyDtoD_v2, WG_API_TRANSFER),
    BLOCKING_CALL(cuMemcpy2D_v2, WG_API_TRANSFER),
    BLOCKING_CALL(cuMemcpy2DUnaligned_v2, WG_API_TRANSFER),
    BLOCKING_CALL(cuMemsetD8_v2, WG_API_TRANSFER),
    BLOCKING_CALL(cuMemsetD32_v2, WG_API_TRANSFER),
    STREAM_CALL(cuMemcpyAsync, WG_API_TRANSFER),
    STREAM_CALL(cuMemcpyHtoDAsync_v2, WG_API_TRANSFER),
    STREAM_CALL(cuMemcpyDtoHAsync_v2, WG_API_TRANSFER),
    STREAM_CALL(cuMemcpyDtoDAsync_v2, WG_API_TRANSFER),
    STREAM_CALL(cuMemcpy2DAsync_v2, WG_API_TRANSFER),
    STREAM_CALL(cuMemsetD8Async, WG_API_TRANSFER),
    STREAM_CALL(cuMemsetD32Async, WG_API_TRANSFER),
    NEWER_STREAM_CALL(cuMemcpyBatchAsync, WG_API_BATCH),
    NEWER_STREAM_CALL(cuMemcpyBatchAsync_v2, WG_API_BATCH),
    CALL(cuMemGetInfo_v2, WG_API_MEMORY_QUERY),
    CALL(cuDevicePrimaryCtxRetain, WG_API_CONTEXT_CREATE),
    CALL(cuLibraryLoadData, WG_API_IMAGE_LOAD),
    CALL(cuLinkAddData_v2, WG_API_IMAGE_LOAD),
    CALL(cuProfilerStart, WG_API_PROFILER_START),
    CALL(cuProfilerStop, WG_API_PROFILER_STOP),
};

enum wg_api_kind wg_api_kind(uint32_t id)
{
    enum wg_api_kind kind = id < WG_API_IDS ? apis[id].kind : WG_API_OTHER;
    return kind == WG_API_KERNEL_LOOKUP && !wg_handles_need_watching() ? WG_API_OTHER : kind;
}

static void copy_arguments(const CUDA_KERNEL_NODE_PARAMS *node, struct wg_call *call)
{
    const struct wg_code *code = call->binding.code;
    memset(call->arguments, 0, code->argument_bytes);
    if (node->kernelParams) {
        for (uint32_t i = 0; i < code->argument_count; i++)
            if (node->kernelParams[i])
                memcpy(call->arguments + code->layout[i][0], node->kernelParams[i],
                       code->layout[i][1]);
        return;
    }
    const void *packed = NULL;
    size_t size = 0;
    for (void **extra = node->extra; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            packed = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1])
            size = *(size_t *)extra[1];
    }
    if (packed)
        memcpy(call->arguments, packed, size < code->argument_bytes ? size : code->argument_bytes);
}

/* Addresses change from run to run and from step to step; only their alignment says what work a
 * launch does. Linux maps memory at the top of a 47-bit space, and the driver's pools from 8 GiB.
 */
static uint64_t without_address(uint64_t word)
{
    bool is_mapping = word >> 44 == 0x7 || word >> 44 == 0x5;
    bool is_pool = word >> 33 && !(word >> 44) && word % 256 == 0;
    return is_mapping || is_pool ? word % 32 : word;
}

static void hash_arguments(struct wg_call *call, uint64_t hash)
{
    uint32_t size = call->binding.code->argument_bytes;
    call->pointers = 0;
    for (uint32_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, call->arguments + at, size - at < sizeof word ? size - at : sizeof word);
        uint64_t rest = without_address(word);
        hash = wg_hash(hash, &rest, sizeof rest);
        if (rest != word)
            call->pointers = wg_mix32(wg_mix32(call->pointers + word) + (word >> 32));
    }
    call->variant = hash ^ hash >> 32;
}

static void fill_call(CUcontext context, const CUDA_KERNEL_NODE_PARAMS *node, uint64_t hash,
                      struct wg_call *call)
{
    const uint32_t grid[] = {node->gridDimX, node->gridDimY, node->gridDimZ};
    const uint32_t block[] = {node->blockDimX, node->blockDimY, node->blockDimZ};
    call->shape = NULL;
    void *handle = node->func ? (void *)node->func : (void *)node->kern;
    if (!wg_registry_bind(context, handle, &call->binding))
        return;
    call->shape = wg_registry_shape(call->binding.code, grid, block, node->sharedMemBytes);
    call->dynamic_shared_bytes = node->sharedMemBytes;
    copy_arguments(node, call);
    hash_arguments(call, hash);
}

void wg_call_from_node(CUcontext context, const CUDA_KERNEL_NODE_PARAMS *node, struct wg_call *call)
{
    if (node->func && node->kern)
        wg_handles_link(node->func, node->kern);
    fill_call(context, node, WG_HASH_START, call);
}

/* Returns the start of the variant's hash, which a cluster's shape is part of. */
static uint64_t read_attributes(const CUlaunchConfig *config, struct wg_call *call)
{
    uint64_t hash = WG_HASH_START;
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++) {
        const CUlaunchAttributeValue *value = &config->attrs[i].value;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            call->is_cooperative = value->cooperative;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
            memcpy(call->cluster, &value->clusterDim, sizeof call->cluster);
            hash = wg_hash(WG_HASH_START, call->cluster, sizeof call->cluster);
        }
    }
    return hash;
}

#define GEOMETRY_OF(from)                                                                          \
    .gridDimX = (from)->gridDimX, .gridDimY = (from)->gridDimY, .gridDimZ = (from)->gridDimZ,      \
    .blockDimX = (from)->blockDimX, .blockDimY = (from)->blockDimY,                                \
    .blockDimZ = (from)->blockDimZ, .sharedMemBytes = (from)->sharedMemBytes

void wg_call_from_launch(uint32_t id, CUcontext context, const void *parameters,
                         struct wg_call *call)
{
    CUDA_KERNEL_NODE_PARAMS node = {0};
    uint64_t hash = WG_HASH_START;
    CUstream stream = NULL;
    memset(call->cluster, 0, sizeof call->cluster);
    call->is_cooperative = apis[id].kind == WG_API_COOPERATIVE_LAUNCH;
    if (apis[id].kind == WG_API_LAUNCH) {
        const cuLaunchKernel_params *launch = parameters;
        node = (CUDA_KERNEL_NODE_PARAMS){launch->f, GEOMETRY_OF(launch), launch->kernelParams,
                                         .extra = launch->extra};
        stream = launch->hStream;
    } else if (apis[id].kind == WG_API_COOPERATIVE_LAUNCH) {
        const cuLaunchCooperativeKernel_params *launch = parameters;
        node = (CUDA_KERNEL_NODE_PARAMS){launch->f, GEOMETRY_OF(launch), launch->kernelParams};
        stream = launch->hStream;
    } else if (((const cuLaunchKernelEx_params *)parameters)->config) {
        const cuLaunchKernelEx_params *launch = parameters;
        node = (CUDA_KERNEL_NODE_PARAMS){launch->f, GEOMETRY_OF(launch->config),
                                         launch->kernelParams, .extra = launch->extra};
        stream = launch->config->hStream;
        hash = read_attributes(launch->config, call);
    }
    if (!stream)
        stream = apis[id].defaults_to_thread_stream ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    call->stream = stream;
    fill_call(context, &node, hash, call);
}

/* All versions of these calls start with the same two parameters. */
CUgraph wg_api_graph(const void *parameters)
{
    return ((const cuGraphInstantiateWithFlags_params *)parameters)->hGraph;
}

CUgraphExec wg_api_graph_exec(enum wg_api_kind kind, const void *parameters)
{
    if (kind == WG_API_GRAPH_INSTANTIATE)
        return *((const cuGraphInstantiateWithFlags_params *)parameters)->phGraphExec;
    return *(const CUgraphExec *)parameters;
}

bool wg_api_allows_device_launch(uint32_t id, const void *parameters)
{
    uint64_t flags = 0;
    if (id == CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags) {
        flags = ((const cuGraphInstantiateWithFlags_params *)parameters)->flags;
    } else if (id == CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams ||
               id == CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz) {
        const cuGraphInstantiateWithParams_params *call = parameters;
        flags = call->instantiateParams ? call->instantiateParams->flags : 0;
    }
    return flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH;
}

const CUDA_KERNEL_NODE_PARAMS *wg_api_edited_kernel(uint32_t id, const void *parameters,
                                                    CUgraphNode *node)
{
    if (id == CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2) {
        const cuGraphExecKernelNodeSetParams_v2_params *edit = parameters;
        *node = edit->hNode;
        return edit->nodeParams;
    }
    const cuGraphExecNodeSetParams_params *edit = parameters;
    *node = edit->hNode;
    if (!edit->nodeParams || edit->nodeParams->type != CU_GRAPH_NODE_TYPE_KERNEL)
        return NULL;
    /* The two versions of the struct have the same members. */
    return (const CUDA_KERNEL_NODE_PARAMS *)&edit->nodeParams->kernel;
}

CUmodule wg_api_loaded_module(const void *parameters)
{
    return *((const cuModuleLoad_params *)parameters)->module;
}
