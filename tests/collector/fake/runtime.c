/* What the static cudart looks like in a stack: no lines, and made-up names behind the API. */
#include <cuda.h>

static __attribute__((noinline)) int libcudart_static_0f(CUdeviceptr to, const void *from,
                                                         size_t size)
{
    return cuMemcpyHtoD(to, from, size) != CUDA_SUCCESS;
}

int cudaMemcpy_ptds(CUdeviceptr to, const void *from, size_t size)
{
    return -libcudart_static_0f(to, from, size);
}
