// The source of loops.cubin. CUDA 13.0 made it, in /tmp/cubins, with
// `nvcc -cubin -arch=sm_90 -lineinfo`.
#include <cooperative_groups/memcpy_async.h>

extern "C" __global__ void library_loop(char *out, const char *in, int size)
{
    cooperative_groups::memcpy_async(cooperative_groups::this_thread(), out, in, size);
}

extern "C" __global__ void own_loop(int *out, const int *in, int size)
{
    for (int i = 0; i < size; i++)
        atomicAdd(out, __ldg(in + i));
}
