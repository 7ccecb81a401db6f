// Compiled for its instructions and line table. The fake driver acts out what it does.
__constant__ size_t extra_rounds;

__device__ __forceinline__ void bump_rounds(int *data, size_t rounds)
{
#pragma unroll 1
    for (size_t round = 0; round < rounds + extra_rounds; round++) {
        data[8 * (blockIdx.x * blockDim.x + threadIdx.x)] += 1; // flagged
        asm volatile("" ::: "memory");
    }
}

extern "C" __global__ void prepare(int *data, size_t rounds)
{
    bump_rounds(data, rounds);
}

extern "C" __global__ void solve(int *data, size_t rounds)
{
    bump_rounds(data, rounds);
}
