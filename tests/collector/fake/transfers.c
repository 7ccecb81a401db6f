/* libcuda.so.1's pinned memory, and the copies and memsets that only a program asks for. */
#include <cupti.h>
#include <string.h>

#include "tests/collector/fake/fake.h"

static uint64_t pinned_address, pinned_bytes;

bool fake_is_pinned(uint64_t address)
{
    return address - pinned_address < pinned_bytes;
}

CUresult cuMemHostRegister(void *address, size_t bytes, unsigned flags)
{
    pinned_address = (uintptr_t)address;
    pinned_bytes = bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    cuMemcpyHtoDAsync_v2_params parameters = {to, from, size, stream};
    struct fake_call call = fake_enter(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, &parameters);
    return fake_leave(call, from ? cuMemcpyAsync(to, (uintptr_t)from, size, stream)
                                 : CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream)
{
    cuMemsetD8Async_params parameters = {to, value, size, stream};
    struct fake_call call = fake_enter(CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async, &parameters);
    memset((void *)to, value, size);
    return fake_leave(call, CUDA_SUCCESS);
}
