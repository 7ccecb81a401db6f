/* The CUDA driver, as far as the replay process calls it. It is opened at run time. */
#pragma once

#include <cuda.h>
#include <stdbool.h>

#include "base/error.h"

#define WG_CUDA_FUNCTIONS(X)                                                                       \
    X(cuCtxGetDevice)                                                                              \
    X(cuCtxSetLimit)                                                                               \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetCount)                                                                            \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventElapsedTime)                                                                          \
    X(cuEventQuery)                                                                                \
    X(cuEventRecord)                                                                               \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncSetAttribute)                                                                          \
    X(cuGetErrorString)                                                                            \
    X(cuInit)                                                                                      \
    X(cuLaunchKernel)                                                                              \
    X(cuLaunchKernelEx)                                                                            \
    X(cuLinkAddData)                                                                               \
    X(cuLinkComplete)                                                                              \
    X(cuLinkCreate)                                                                                \
    X(cuLinkDestroy)                                                                               \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemcpy2DAsync)                                                                             \
    X(cuMemcpyAsync)                                                                               \
    X(cuMemcpyDtoH)                                                                                \
    X(cuMemcpyHtoD)                                                                                \
    X(cuMemsetD2D16)                                                                               \
    X(cuMemsetD2D32)                                                                               \
    X(cuMemsetD2D8)                                                                                \
    X(cuMemsetD8)                                                                                  \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleGetGlobal)                                                                           \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)

#define WG_CUDA_MEMBER(name) __typeof__(name) *(name);

extern struct wg_cuda {
    WG_CUDA_FUNCTIONS(WG_CUDA_MEMBER)
    /* NULL in drivers before CUDA 12.4. */
    CUresult (*cuFuncGetParamInfo)(CUfunction function, size_t index, size_t *offset, size_t *size);
} wg_cuda;

struct wg_error *wg_cuda_load(void);

struct wg_cuda_kernel {
    CUfunction function;
    const char *name;
    const void *cubin;
    size_t cubin_bytes;
};

/* Where a kernel's parameter lies in its block. False past the last one. */
bool wg_cuda_parameter(struct wg_cuda_kernel kernel, size_t index, size_t *offset, size_t *size);

/* NULL for CUDA_SUCCESS; otherwise the driver's words for `result`, after the name of the call. */
struct wg_error *wg_cuda_error(CUresult result, const char *call);

#define WG_CUDA_CALL(name, ...) wg_cuda_error(wg_cuda.name(__VA_ARGS__), #name)
#define WG_CUDA_TRY(name, ...) WG_TRY(wg_cuda_error(wg_cuda.name(__VA_ARGS__), #name))
