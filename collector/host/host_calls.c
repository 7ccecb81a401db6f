#include "collector/host/host_calls.h"

#include <cupti.h>

#include "collector/guest/memory_calls.h"
#include "collector/guest/newer_calls.h"

/* What a transfer's parameters start with. */
enum form {
    OPAQUE,
    DESTINATION,
    LINEAR, /* The destination, the source and the size. */
    UPLOAD, /* The same, and it may go to the GPU. */
    PEER,
    PLANE,
    VOLUME, /* The struct for peers has the members that are read in the same places. */
};

#define ID(name) CUPTI_DRIVER_TRACE_CBID_##name
#define BLOCKING(name, form)                                                                       \
    [ID(name##_v2)] = {#name, WG_HOST_TRANSFER, form, true, false},                                \
    [ID(name##_v2_ptds)] = {#name, WG_HOST_TRANSFER, form, true, true}
#define BLOCKING_V1(name, form)                                                                    \
    [ID(name)] = {#name, WG_HOST_TRANSFER, form, true, false},                                     \
    [ID(name##_ptds)] = {#name, WG_HOST_TRANSFER, form, true, true}
#define QUEUED(name, form)                                                                         \
    [ID(name##_v2)] = {#name, WG_HOST_TRANSFER, form, false, false},                               \
    [ID(name##_v2_ptsz)] = {#name, WG_HOST_TRANSFER, form, false, true}
#define STREAM_CALL(name, role, form)                                                              \
    [ID(name)] = {#name, role, form, false, false},                                                \
    [ID(name##_ptsz)] = {#name, role, form, false, true}
#define QUEUED_V1(name, form) STREAM_CALL(name, WG_HOST_TRANSFER, form)
#define BATCH(name)                                                                                \
    [WG_CBID_##name] = {#name, .role = WG_HOST_TRANSFER},                                          \
    [WG_CBID_##name##_ptsz] = {#name, .role = WG_HOST_TRANSFER},                                   \
    [WG_CBID_##name##_v2] = {#name, .role = WG_HOST_TRANSFER},                                     \
    [WG_CBID_##name##_v2_ptsz] = {#name, .role = WG_HOST_TRANSFER}

static const struct {
    const char *name;
    enum wg_host_role role;
    enum form form;
    bool is_blocking, defaults_to_thread_stream;
} calls[WG_API_IDS] = {
    BLOCKING_V1(cuMemcpy, UPLOAD),
    BLOCKING(cuMemcpyHtoD, UPLOAD),
    BLOCKING(cuMemcpyDtoH, LINEAR),
    BLOCKING(cuMemcpyDtoD, LINEAR),
    BLOCKING_V1(cuMemcpyPeer, PEER),
    BLOCKING(cuMemcpy2D, PLANE),
    BLOCKING(cuMemcpy2DUnaligned, PLANE),
    BLOCKING(cuMemcpy3D, VOLUME),
    BLOCKING_V1(cuMemcpy3DPeer, VOLUME),
    BLOCKING(cuMemcpyAtoD, DESTINATION),
    BLOCKING(cuMemcpyAtoH, DESTINATION),
    BLOCKING(cuMemcpyAtoA, OPAQUE),
    BLOCKING(cuMemcpyDtoA, OPAQUE),
    BLOCKING(cuMemcpyHtoA, OPAQUE),
    BLOCKING(cuMemsetD8, DESTINATION),
    BLOCKING(cuMemsetD16, DESTINATION),
    BLOCKING(cuMemsetD32, DESTINATION),
    BLOCKING(cuMemsetD2D8, DESTINATION),
    BLOCKING(cuMemsetD2D16, DESTINATION),
    BLOCKING(cuMemsetD2D32, DESTINATION),
    QUEUED_V1(cuMemcpyAsync, UPLOAD),
    QUEUED(cuMemcpyHtoDAsync, UPLOAD),
    QUEUED(cuMemcpyDtoHAsync, LINEAR),
    QUEUED(cuMemcpyDtoDAsync, LINEAR),
    QUEUED_V1(cuMemcpyPeerAsync, PEER),
    QUEUED(cuMemcpy2DAsync, PLANE),
    QUEUED(cuMemcpy3DAsync, VOLUME),
    QUEUED_V1(cuMemcpy3DPeerAsync, VOLUME),
    QUEUED(cuMemcpyAtoHAsync, DESTINATION),
    QUEUED(cuMemcpyHtoAAsync, OPAQUE),
    QUEUED_V1(cuMemsetD8Async, DESTINATION),
    QUEUED_V1(cuMemsetD16Async, DESTINATION),
    QUEUED_V1(cuMemsetD32Async, DESTINATION),
    QUEUED_V1(cuMemsetD2D8Async, DESTINATION),
    QUEUED_V1(cuMemsetD2D16Async, DESTINATION),
    QUEUED_V1(cuMemsetD2D32Async, DESTINATION),
    BATCH(cuMemcpyBatchAsync),
    BATCH(cuMemcpy3DBatchAsync),
    [WG_CBID_cuCtxSynchronize_v2] = {"cuCtxSynchronize", .role = WG_HOST_WAIT},
    [ID(cuCtxSynchronize)] = {"cuCtxSynchronize", .role = WG_HOST_WAIT},
    [ID(cuEventSynchronize)] = {"cuEventSynchronize", .role = WG_HOST_WAIT},
    [ID(cuLibraryLoadData)] = {"cuLibraryLoadData", .role = WG_HOST_LOAD},
    [ID(cuModuleLoad)] = {"cuModuleLoad", .role = WG_HOST_LOAD},
    [ID(cuModuleLoadData)] = {"cuModuleLoadData", .role = WG_HOST_LOAD},
    [ID(cuModuleLoadDataEx)] = {"cuModuleLoadDataEx", .role = WG_HOST_LOAD},
    STREAM_CALL(cuStreamSynchronize, WG_HOST_WAIT, OPAQUE),
    STREAM_CALL(cuGraphLaunch, WG_HOST_GRAPH, OPAQUE),
    STREAM_CALL(cuLaunchKernel, WG_HOST_LAUNCH, OPAQUE),
    STREAM_CALL(cuLaunchKernelEx, WG_HOST_LAUNCH, OPAQUE),
    STREAM_CALL(cuLaunchCooperativeKernel, WG_HOST_LAUNCH, OPAQUE),
};

enum wg_host_role wg_host_call_role(uint32_t id)
{
    return id < WG_API_IDS ? calls[id].role : WG_HOST_IGNORED;
}

const char *wg_host_call_name(uint32_t id)
{
    return calls[id].name;
}

bool wg_host_call_blocks(uint32_t id)
{
    return id < WG_API_IDS && calls[id].is_blocking;
}

static struct wg_host_transfer between(uint64_t destination, uint64_t source, bool may_upload)
{
    return (struct wg_host_transfer){{destination, .source = source}, .may_upload = may_upload};
}

static struct wg_host_transfer describe_upload(uint32_t id, const cuMemcpyAsync_params *linear)
{
    struct wg_host_transfer transfer = {
        {linear->dst, linear->src, linear->ByteCount, calls[id].is_blocking}, .may_upload = true};
    CUstream usual = calls[id].defaults_to_thread_stream ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    if (!calls[id].is_blocking)
        transfer.stream = linear->hStream ? linear->hStream : usual;
    return transfer;
}

struct wg_host_transfer wg_host_call_transfer(uint32_t id, const void *parameters)
{
    const cuMemcpy_params *linear = parameters;
    const cuMemcpyPeer_params *peer = parameters;
    struct wg_transfer first = {0};
    switch (calls[id].form) {
    case DESTINATION:
        return between(linear->dst, 0, false);
    case LINEAR:
        return between(linear->dst, linear->src, false);
    case UPLOAD:
        return describe_upload(id, parameters);
    case PEER:
        return between(peer->dstDevice, peer->srcDevice, false);
    case PLANE:
        first = wg_api_transfer(ID(cuMemcpy2D_v2), parameters);
        return between(first.destination, first.source, true);
    case VOLUME:
        wg_transfer_from_copy(((const cuMemcpy3D_v2_params *)parameters)->pCopy, &first);
        return between(first.destination, first.source, true);
    default:
        return between(0, 0, true);
    }
}
