/* One block for each digest. */
#include "collector/snapshot/digest.h"

static __device__ uint64_t word_at(const unsigned char *bytes, uint32_t size, uint32_t index)
{
    uint64_t word = 0;
    for (uint32_t i = 0; i < sizeof word && index * sizeof word + i < size; i++)
        word |= (uint64_t)bytes[index * sizeof word + i] << 8 * i;
    return word;
}

extern "C" __global__ void __launch_bounds__(WG_DIGEST_THREADS) wg_digest_chunks(wg_digest *digests)
{
    __shared__ unsigned long long address, total;
    __shared__ uint32_t size;
    if (threadIdx.x == 0) {
        address = digests[blockIdx.x].address;
        size = digests[blockIdx.x].size;
        total = 0;
    }
    __syncthreads();
    uint32_t pairs = address % sizeof(ulonglong2) ? 0 : size / sizeof(ulonglong2);
    uint64_t sum = 0;
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < pairs; i += WG_DIGEST_THREADS) {
        ulonglong2 pair = __ldcg((const ulonglong2 *)address + i);
        sum += wg_digest_word(pair.x, 2 * i) + wg_digest_word(pair.y, 2 * i + 1);
    }
    for (uint32_t i = 2 * pairs + threadIdx.x; i * sizeof sum < size; i += WG_DIGEST_THREADS)
        sum += wg_digest_word(word_at((const unsigned char *)address, size, i), i);
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0U, sum, distance);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(&total, sum);
    __syncthreads();
    if (threadIdx.x == 0)
        digests[blockIdx.x].value = total;
}
