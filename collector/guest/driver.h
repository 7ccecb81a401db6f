/* The CUDA driver, as far as the collectors call it. */
#pragma once

#include <cuda.h>

#include "collector/guest/vendor.h"
#include "collector/spool/format.h"

#define WG_DRIVER_FUNCTIONS(X)                                                                     \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxGetDevice)                                                                              \
    X(cuCtxGetLimit)                                                                               \
    X(cuCtxSetCurrent)                                                                             \
    X(cuCtxSynchronize)                                                                            \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetUuid_v2)                                                                          \
    X(cuDeviceTotalMem)                                                                            \
    X(cuDriverGetVersion)                                                                          \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventQuery)                                                                                \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncGetModule)                                                                             \
    X(cuGetErrorString)                                                                            \
    X(cuGraphChildGraphNodeGetGraph)                                                               \
    X(cuGraphGetNodes)                                                                             \
    X(cuGraphKernelNodeGetAttribute)                                                               \
    X(cuGraphKernelNodeGetParams)                                                                  \
    X(cuGraphMemcpyNodeGetParams)                                                                  \
    X(cuGraphMemsetNodeGetParams)                                                                  \
    X(cuGraphNodeGetType)                                                                          \
    X(cuKernelGetFunction)                                                                         \
    X(cuLaunchKernel)                                                                              \
    X(cuMemAddressFree)                                                                            \
    X(cuMemAddressReserve)                                                                         \
    X(cuMemCreate)                                                                                 \
    X(cuMemExportToShareableHandle)                                                                \
    X(cuMemFreeHost)                                                                               \
    X(cuMemGetAddressRange)                                                                        \
    X(cuMemGetInfo)                                                                                \
    X(cuMemHostAlloc)                                                                              \
    X(cuMemImportFromShareableHandle)                                                              \
    X(cuMemMap)                                                                                    \
    X(cuMemRelease)                                                                                \
    X(cuMemSetAccess)                                                                              \
    X(cuMemUnmap)                                                                                  \
    X(cuMemcpyAsync)                                                                               \
    X(cuMemcpyDtoH)                                                                                \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleGetGlobal)                                                                           \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuPointerGetAttribute)                                                                       \
    X(cuStreamIsCapturing)                                                                         \
    X(cuThreadExchangeStreamCaptureMode)

extern struct wg_driver {
    WG_DRIVER_FUNCTIONS(WG_VENDOR_MEMBER)
    /* NULL in drivers before the release of CUDA that is named. */
    CUresult (*cuFuncGetName)(const char **name, CUfunction function); /* 12.3 */
    CUresult (*cuGraphGetEdges_v2)(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                                   uint64_t *kinds, size_t *count); /* 12.3 */
    CUresult (*cuFuncGetParamInfo)(CUfunction function, size_t index, size_t *offset,
                                   size_t *size);                        /* 12.4 */
    CUresult (*cuCtxRecordEvent)(CUcontext context, CUevent event);      /* 12.5 */
    CUresult (*cuKernelGetLibrary)(CUlibrary *library, CUkernel kernel); /* 12.5 */
    /* For where its successor is missing. */
    CUresult (*cuGraphGetEdges_v1)(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                                   size_t *count);
} wg_driver;

/* Returns from the calling function if a driver call fails. */
#define WG_DRIVER_TRY(call)                                                                        \
    do {                                                                                           \
        CUresult wg_try_result = (call);                                                           \
        if (wg_try_result)                                                                         \
            return wg_try_result;                                                                  \
    } while (0)

enum { WG_GPU_PAGE_BYTES = 2 << 20 }; /* The unit of cuMemMap. */

bool wg_driver_load(void);
const char *wg_driver_text(CUresult result);

/* Whether a kernel has ended all work of its context. */
bool wg_driver_is_fault(CUresult result);

/* The ordinal of the calling thread's GPU, or -1. The first call for a GPU describes it. */
int wg_driver_current_device(void);

/* NULL until wg_driver_current_device has given this ordinal. Makes no driver call. */
const struct wg_spool_device *wg_driver_device(int ordinal);
