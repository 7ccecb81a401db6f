/* The probes that stay inside an SM. One chain shows an instruction's latency, several its rate. */
#include <type_traits>

#include "microbench/launch.h"

enum { SHARED_WORDS = 1024 };

template <int KIND>
using operand = std::conditional_t<
    KIND == WG_PROBE_FP64, double,
    std::conditional_t<
        KIND == WG_PROBE_FP32 || KIND == WG_PROBE_SPECIAL || KIND == WG_PROBE_WIDE_LOADS ||
            KIND == WG_PROBE_SHORT_LOOP || KIND == WG_PROBE_CONVERSION ||
            KIND == WG_PROBE_LONG_CODE || KIND == WG_PROBE_DIVISION || KIND == WG_PROBE_UNTAKEN ||
            KIND == WG_PROBE_LONE_WARP,
        float, std::conditional_t<KIND == WG_PROBE_WIDE_MULTIPLY, uint64_t, uint32_t>>>;

/* Every word holds its own offset, so a load gives the offset of the next. */
__constant__ static uint32_t offsets[32] = {0,  4,  8,  12,  16,  20,  24,  28,  32,  36, 40,
                                            44, 48, 52, 56,  60,  64,  68,  72,  76,  80, 84,
                                            88, 92, 96, 100, 104, 108, 112, 116, 120, 124};

__device__ __noinline__ static uint32_t outlined(uint32_t x)
{
    return x * x + 1;
}

/* Assembly keeps each step one instruction that the compiler cannot fold away. */
template <int KIND, class T> __device__ static T step(T x, uint32_t other, uint32_t address)
{
    if constexpr (KIND == WG_PROBE_FP32 || KIND == WG_PROBE_FP64 || KIND == WG_PROBE_WIDE_LOADS ||
                  KIND == WG_PROBE_SHORT_LOOP || KIND == WG_PROBE_LONG_CODE ||
                  KIND == WG_PROBE_UNTAKEN || KIND == WG_PROBE_LONE_WARP)
        x = x * x + (T)0.125;
    else if constexpr (KIND == WG_PROBE_WIDE_MULTIPLY)
        x = (x >> 32) * (uint32_t)x;
    else if constexpr (KIND == WG_PROBE_CONVERSION)
        x = (float)((double)x + 0.1);
    else if constexpr (KIND == WG_PROBE_DIVISION)
        x = 1 / sqrtf(x + 1.5F);
    else if constexpr (KIND == WG_PROBE_SHARED_SWAP)
        asm volatile("atom.shared.cas.b32 %0, [%1], %0, %2;" : "+r"(x) : "r"(address), "r"(other));
    else if constexpr (KIND == WG_PROBE_INTEGER)
        asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(x) : "r"(other));
    else if constexpr (KIND == WG_PROBE_SPECIAL)
        asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    else if constexpr (KIND == WG_PROBE_CONSTANT)
        x = *(const uint32_t *)((const char *)offsets + x);
    else if constexpr (KIND == WG_PROBE_MATCH)
        x = __match_any_sync(~0U, x);
    else if constexpr (KIND == WG_PROBE_CALL)
        x = outlined(x);
#if __CUDA_ARCH__ >= 800
    else if constexpr (KIND == WG_PROBE_WARP_SUM)
        x = __reduce_add_sync(~0U, x) + address;
#endif
    else if constexpr (KIND == WG_PROBE_COUNTING_BARRIER)
        x = __syncthreads_count(x & 1) + address;
    else if constexpr (KIND == WG_PROBE_BLOCK_FENCE)
        __threadfence_block();
    else if constexpr (KIND == WG_PROBE_DEVICE_FENCE)
        __threadfence();
    else if constexpr (KIND == WG_PROBE_SHUFFLE)
        x = __shfl_xor_sync(~0U, x, 1);
    else if constexpr (KIND == WG_PROBE_SHARED)
        asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(x));
    else if constexpr (KIND == WG_PROBE_SHARED_ATOMIC)
        asm volatile("red.shared.add.u32 [%0], %1;" : : "r"(address), "r"(other));
    else
        __syncthreads();
    return x;
}

template <int KIND, int WORK>
__global__ static void compute(const __grid_constant__ wg_probe_arguments a)
{
    typedef operand<KIND> T;
    constexpr int CHAINS = KIND == WG_PROBE_LONG_CODE ? 4 : WORK;
    constexpr int STEPS = KIND == WG_PROBE_SHORT_LOOP || KIND == WG_PROBE_DIVISION
                              ? WG_PROBE_SHORT_UNROLL
                          : KIND == WG_PROBE_LONG_CODE ? WG_PROBE_UNROLL * WORK
                                                       : WG_PROBE_UNROLL;
    uint32_t address = threadIdx.x;
    if (KIND == WG_PROBE_LONE_WARP && threadIdx.x >= 32)
        return;
    if constexpr (KIND == WG_PROBE_SHARED || KIND == WG_PROBE_SHARED_ATOMIC ||
                  KIND == WG_PROBE_SHARED_SWAP || KIND == WG_PROBE_WIDE_LOADS) {
        /* Every word holds its own address, so a load gives the address of the next. */
        __shared__ __align__(16) uint32_t words[SHARED_WORDS];
        for (uint32_t i = threadIdx.x; i < SHARED_WORDS; i += blockDim.x)
            words[i] = __cvta_generic_to_shared(words + i);
        __syncthreads();
        address = __cvta_generic_to_shared(words) +
                  threadIdx.x % 32 * a.probe.load_stride_bytes % sizeof words;
    }
    if constexpr (KIND == WG_PROBE_CONSTANT || KIND == WG_PROBE_MATCH)
        address = threadIdx.x % 32 * a.probe.load_step_bytes;
    T x[CHAINS];
    for (int c = 0; c < CHAINS; c++)
        x[c] = (T)(address + c * a.probe.load_shift_bytes);
#pragma unroll 1
    for (uint32_t left = a.probe.rounds; left; left--) {
#pragma unroll
        for (int i = 0; i < STEPS; i++) {
            x[i % CHAINS] = step<KIND>(x[i % CHAINS], left + threadIdx.x, address);
            if (KIND == WG_PROBE_UNTAKEN && x[i % CHAINS] == (T)a.probe.load_stride_bytes / -3)
                goto done;
            if (KIND == WG_PROBE_WIDE_LOADS && i % 8 == 0)
                asm volatile("{.reg .b32 x, y, z, w; ld.volatile.shared.v4.u32 {x, y, z, w}, [%0];}"
                             :
                             : "r"(address));
        }
    }
    [[maybe_unused]] done : T sum = 0;
    for (int c = 0; c < CHAINS; c++)
        sum += x[c];
    if (sum == (T)a.rare)
        *(T *)a.out[0] = sum;
}

__global__ static void operands(const __grid_constant__ wg_probe_arguments a)
{
    enum { CHAINS = 8 };
    double x[CHAINS], sum = 0;
    for (int c = 0; c < CHAINS; c++)
        x[c] = threadIdx.x + c;
#pragma unroll 1
    for (uint32_t left = a.probe.rounds; left; left--) {
#pragma unroll
        for (int i = 0; i < WG_PROBE_UNROLL; i++)
            x[i % CHAINS] = fma(x[i % CHAINS], x[(i + 3) % CHAINS], x[(i + 5) % CHAINS]);
    }
    for (int c = 0; c < CHAINS; c++)
        sum += x[c];
    if (sum == a.rare)
        *(double *)a.out[0] = sum;
}

__global__ static void mixed(const __grid_constant__ wg_probe_arguments a)
{
    enum { CHAINS = 8 };
    float x[CHAINS], sum = 0;
    uint32_t n[2] = {threadIdx.x, a.rare};
    for (int c = 0; c < CHAINS; c++)
        x[c] = (float)(threadIdx.x + c);
#pragma unroll 1
    for (uint32_t left = a.probe.rounds; left; left--) {
#pragma unroll
        for (int i = 0; i < WG_PROBE_UNROLL; i++) {
            x[i % CHAINS] = fmaf(x[i % CHAINS], x[(i + 3) % CHAINS], x[(i + 5) % CHAINS]);
            if (i % 2)
                n[i / 2 % 2] = i % 4 == 1 ? n[0] * n[1] + left : __funnelshift_l(n[1], n[0], left);
        }
    }
    for (int c = 0; c < CHAINS; c++)
        sum += x[c];
    if (sum == (float)n[1])
        *(float *)a.out[0] = sum;
}

__global__ static void local_array(const __grid_constant__ wg_probe_arguments a)
{
    uint32_t words[WG_PROBE_LOCAL_WORDS + 1], sum = threadIdx.x;
#pragma unroll 1
    for (uint32_t left = a.probe.rounds; left; left--) {
        /* Both offsets are 0, but the compiler cannot know, so the array stays in memory. */
#pragma unroll
        for (int i = 0; i < WG_PROBE_LOCAL_WORDS; i++)
            words[a.probe.store_shift_bytes + i] = sum;
#pragma unroll
        for (int i = 0; i < WG_PROBE_LOCAL_WORDS; i++)
            sum += words[a.probe.load_shift_bytes + i];
    }
    if (sum == a.rare)
        *(uint32_t *)a.out[0] = sum;
}

__global__ static void empty(const __grid_constant__ wg_probe_arguments)
{
}

template <int KIND> static const void *with_chains(uint32_t chains)
{
    if (chains == 1)
        return (const void *)compute<KIND, 1>;
    return chains == 4 ? (const void *)compute<KIND, 4> : NULL;
}

static const void *with_length(uint32_t length)
{
    if (length == 16)
        return (const void *)compute<WG_PROBE_LONG_CODE, 16>;
    if (length == 28)
        return (const void *)compute<WG_PROBE_LONG_CODE, 28>;
    if (length == 40)
        return (const void *)compute<WG_PROBE_LONG_CODE, 40>;
    if (length == 64)
        return (const void *)compute<WG_PROBE_LONG_CODE, 64>;
    return length == 192 ? (const void *)compute<WG_PROBE_LONG_CODE, 192> : NULL;
}

const void *wg_compute_kernel(const struct wg_probe *probe)
{
    switch (probe->kind) {
    case WG_PROBE_EMPTY:
        return (const void *)empty;
    case WG_PROBE_FP32:
        return with_chains<WG_PROBE_FP32>(probe->work);
    case WG_PROBE_INTEGER:
        return with_chains<WG_PROBE_INTEGER>(probe->work);
    case WG_PROBE_FP64:
        return with_chains<WG_PROBE_FP64>(probe->work);
    case WG_PROBE_SPECIAL:
        return with_chains<WG_PROBE_SPECIAL>(probe->work);
    case WG_PROBE_SHUFFLE:
        return with_chains<WG_PROBE_SHUFFLE>(probe->work);
    case WG_PROBE_SHARED:
        return with_chains<WG_PROBE_SHARED>(probe->work);
    case WG_PROBE_SHARED_ATOMIC:
        return (const void *)compute<WG_PROBE_SHARED_ATOMIC, 1>;
    case WG_PROBE_BARRIER:
        return (const void *)compute<WG_PROBE_BARRIER, 1>;
    case WG_PROBE_CONSTANT:
        return with_chains<WG_PROBE_CONSTANT>(probe->work);
    case WG_PROBE_SHORT_LOOP:
        return with_chains<WG_PROBE_SHORT_LOOP>(probe->work);
    case WG_PROBE_WIDE_MULTIPLY:
        return with_chains<WG_PROBE_WIDE_MULTIPLY>(probe->work);
    case WG_PROBE_CONVERSION:
        return with_chains<WG_PROBE_CONVERSION>(probe->work);
    case WG_PROBE_DIVISION:
        return with_chains<WG_PROBE_DIVISION>(probe->work);
    case WG_PROBE_UNTAKEN:
        return with_chains<WG_PROBE_UNTAKEN>(probe->work);
    case WG_PROBE_SHARED_SWAP:
        return with_chains<WG_PROBE_SHARED_SWAP>(probe->work);
    case WG_PROBE_MATCH:
        return (const void *)compute<WG_PROBE_MATCH, 1>;
    case WG_PROBE_CALL:
        return (const void *)compute<WG_PROBE_CALL, 1>;
    case WG_PROBE_WARP_SUM:
        return (const void *)compute<WG_PROBE_WARP_SUM, 1>;
    case WG_PROBE_COUNTING_BARRIER:
        return (const void *)compute<WG_PROBE_COUNTING_BARRIER, 1>;
    case WG_PROBE_BLOCK_FENCE:
        return (const void *)compute<WG_PROBE_BLOCK_FENCE, 1>;
    case WG_PROBE_DEVICE_FENCE:
        return (const void *)compute<WG_PROBE_DEVICE_FENCE, 1>;
    case WG_PROBE_LONE_WARP:
        return (const void *)compute<WG_PROBE_LONE_WARP, 1>;
    case WG_PROBE_MIXED:
        return (const void *)mixed;
    case WG_PROBE_LONG_CODE:
        return with_length(probe->work);
    case WG_PROBE_OPERANDS:
        return (const void *)operands;
    case WG_PROBE_WIDE_LOADS:
        return (const void *)compute<WG_PROBE_WIDE_LOADS, 4>;
    case WG_PROBE_LOCAL:
        return (const void *)local_array;
    default:
        return NULL;
    }
}
