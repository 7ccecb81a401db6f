/* The probes that load and store. base/sample.h gives their addresses. */
#include "base/mix.h"
#include "microbench/launch.h"

template <int WORDS> struct __align__(4 * WORDS) item
{
    uint32_t word[WORDS];
};

template <bool RANDOM>
__device__ static uint32_t place(uint32_t offset, uint32_t access, uint32_t mask,
                                 uint32_t run_shift)
{
    if (!RANDOM)
        return offset & mask;
    uint32_t run = offset >> run_shift;
    uint32_t chosen = __umulhi(wg_mix32(run * WG_PROBE_MOST_ACCESSES + access), mask);
    return offset + ((chosen - run) << run_shift);
}

__device__ static uint32_t busy_work(uint32_t seed, uint32_t multiply_adds)
{
    float a = __uint_as_float(seed), b = a + 1;
#pragma unroll 1
    for (uint32_t done = 0; done < multiply_adds; done += WG_PROBE_BUSY_UNROLL) {
#pragma unroll
        for (int i = 0; i < WG_PROBE_BUSY_UNROLL / 2; i++) {
            a = fmaf(a, a, 0.25F);
            b = fmaf(b, b, 0.125F);
        }
    }
    return __float_as_uint(a + b);
}

template <int LOADS>
__device__ static uint32_t stage(const item<1> *loaded, uint32_t reads, uint32_t lane_bytes)
{
    enum { MOST_THREADS = 256, WORDS = 1024 + 32 + 4 };
    __shared__ volatile uint32_t tile[WORDS];
#pragma unroll
    for (int k = 0; k < LOADS; k++)
        tile[k * MOST_THREADS + threadIdx.x % MOST_THREADS] = loaded[k].word[0];
    __syncthreads();
    volatile uint32_t *own = tile + threadIdx.x % 32 * lane_bytes / 4;
    uint32_t sum = 0;
#pragma unroll 1
    for (uint32_t done = 0; done < reads; done += WG_PROBE_STAGED_UNROLL)
        sum += own[0] + own[1] + own[2] + own[3];
    return sum;
}

template <int KIND, int WORDS> __device__ static item<WORDS> get(const char *address)
{
    if constexpr (KIND == WG_PROBE_UNCACHED)
        return {__ldcg((const uint32_t *)address)};
    else
        return *(const item<WORDS> *)address;
}

template <int KIND, int WORDS>
__device__ static void put(char *address, item<WORDS> value, bool integers)
{
    if (KIND != WG_PROBE_ATOMIC && KIND != WG_PROBE_SCATTER_ATOMIC)
        *(item<WORDS> *)address = value;
    else if (integers)
        atomicAdd((uint32_t *)address, 1U);
    else if (WORDS == 1)
        atomicAdd((float *)address, 1.0F);
    else
        atomicAdd((double *)address, 1.0);
}

template <int KIND, int LOADS, int STORES, int WORDS>
__global__ static void stream(const __grid_constant__ wg_probe_arguments a)
{
    constexpr bool gathers = KIND == WG_PROBE_GATHER;
    constexpr bool scatters = KIND == WG_PROBE_SCATTER || KIND == WG_PROBE_SCATTER_ATOMIC;
    uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t from = thread * a.probe.load_stride_bytes, to = thread * a.probe.store_stride_bytes;
    if (KIND == WG_PROBE_TILE) {
        uint32_t y = blockIdx.y * blockDim.y + threadIdx.y;
        from += y * a.probe.load_pitch_bytes;
        to += y * a.probe.store_pitch_bytes;
    }
    item<WORDS> sum;
    for (int w = 0; w < WORDS; w++)
        sum.word[w] = thread + w;
    uint32_t left = a.probe.rounds;
#pragma unroll 1
    do {
        item<WORDS> loaded[LOADS + 1];
#pragma unroll
        for (int k = 0; k < LOADS; k++)
            loaded[k] = get<KIND, WORDS>(
                (KIND == WG_PROBE_LEAN_STREAM ? a.in[0] + k * WG_PROBE_FIXED_STEP : a.in[k]) +
                place<gathers>(from, k, a.load_mask, a.run_shift));
#pragma unroll
        for (int k = 0; k < LOADS; k++)
            for (int w = 0; w < WORDS; w++)
                sum.word[w] += loaded[k].word[w];
        if constexpr (KIND == WG_PROBE_STAGED_STREAM)
            sum.word[0] = stage<LOADS>(loaded, a.probe.work, a.probe.load_near_bytes);
        if (KIND == WG_PROBE_BUSY_STREAM) {
            sum.word[0] = busy_work(sum.word[0], a.probe.work);
            if (a.probe.barrier)
                __syncthreads();
        }
#pragma unroll
        for (int k = 0; k < (KIND == WG_PROBE_REDUCTION ? 0 : STORES); k++)
            put<KIND>(a.out[k] + place<scatters>(to, k, a.store_mask, a.run_shift),
                      KIND == WG_PROBE_EXCHANGE ? item<WORDS>{left} : sum, a.probe.work);
        from += a.probe.load_advance_bytes;
        to += a.probe.store_advance_bytes;
    } while (--left);
    if (KIND == WG_PROBE_REDUCTION)
        atomicAdd((float *)(a.out[0] + (to & a.store_mask)), (float)sum.word[0]);
    if ((STORES == 0 || KIND == WG_PROBE_EXCHANGE) && sum.word[0] == a.rare)
        *(item<WORDS> *)a.out[0] = sum;
}

/* clang-format off */
#define SHAPE(kind, loads, stores, words) \
    {kind, loads, stores, 4 * (words), (const void *)stream<kind, loads, stores, words>}
#define ANY_WIDTH(kind, loads, stores) \
    SHAPE(kind, loads, stores, 1), SHAPE(kind, loads, stores, 2), SHAPE(kind, loads, stores, 4)
#define TILE(loads, stores) \
    SHAPE(WG_PROBE_TILE, loads, stores, 1), SHAPE(WG_PROBE_TILE, loads, stores, 2)

static const struct {
    uint32_t kind, loads, stores, width_bytes;
    const void *kernel;
} shapes[] = {
    ANY_WIDTH(WG_PROBE_STREAM, 1, 0), ANY_WIDTH(WG_PROBE_STREAM, 2, 0),
    ANY_WIDTH(WG_PROBE_STREAM, 4, 0), SHAPE(WG_PROBE_STREAM, 8, 0, 1),
    SHAPE(WG_PROBE_STREAM, 16, 0, 1),
    ANY_WIDTH(WG_PROBE_STREAM, 0, 1), ANY_WIDTH(WG_PROBE_STREAM, 0, 2),
    ANY_WIDTH(WG_PROBE_STREAM, 0, 4), SHAPE(WG_PROBE_STREAM, 0, 8, 1),
    SHAPE(WG_PROBE_STREAM, 0, 16, 1),
    ANY_WIDTH(WG_PROBE_STREAM, 1, 1), ANY_WIDTH(WG_PROBE_STREAM, 2, 2),
    ANY_WIDTH(WG_PROBE_STREAM, 4, 4), SHAPE(WG_PROBE_STREAM, 8, 8, 1),
    SHAPE(WG_PROBE_STREAM, 8, 8, 2), SHAPE(WG_PROBE_STREAM, 16, 16, 1),
    ANY_WIDTH(WG_PROBE_STREAM, 2, 1), ANY_WIDTH(WG_PROBE_STREAM, 4, 1),
    SHAPE(WG_PROBE_STREAM, 8, 1, 1), SHAPE(WG_PROBE_STREAM, 16, 1, 1),
    ANY_WIDTH(WG_PROBE_STREAM, 1, 2), SHAPE(WG_PROBE_STREAM, 1, 4, 1),
    SHAPE(WG_PROBE_STREAM, 1, 8, 1), SHAPE(WG_PROBE_STREAM, 1, 12, 1),
    SHAPE(WG_PROBE_STREAM, 3, 3, 1), SHAPE(WG_PROBE_STREAM, 3, 3, 2),
    SHAPE(WG_PROBE_STREAM, 6, 3, 1), SHAPE(WG_PROBE_STREAM, 6, 3, 2),
    TILE(0, 1), TILE(1, 1), TILE(2, 1), TILE(4, 1), TILE(9, 1), TILE(4, 4), TILE(6, 3),
    SHAPE(WG_PROBE_TILE, 12, 3, 1),
    ANY_WIDTH(WG_PROBE_GATHER, 1, 1), ANY_WIDTH(WG_PROBE_GATHER, 4, 0),
    ANY_WIDTH(WG_PROBE_SCATTER, 1, 1), ANY_WIDTH(WG_PROBE_SCATTER, 0, 4),
    SHAPE(WG_PROBE_BUSY_STREAM, 1, 1, 1), SHAPE(WG_PROBE_BUSY_STREAM, 4, 4, 1),
    SHAPE(WG_PROBE_BUSY_STREAM, 2, 0, 1),
    SHAPE(WG_PROBE_STAGED_STREAM, 1, 1, 1), SHAPE(WG_PROBE_STAGED_STREAM, 4, 4, 1),
    SHAPE(WG_PROBE_LEAN_STREAM, 16, 0, 1), SHAPE(WG_PROBE_LEAN_STREAM, 8, 0, 2),
    SHAPE(WG_PROBE_LEAN_STREAM, 8, 1, 1), SHAPE(WG_PROBE_LEAN_STREAM, 16, 1, 1),
    SHAPE(WG_PROBE_LEAN_STREAM, 8, 1, 2),
    SHAPE(WG_PROBE_EXCHANGE, 1, 1, 1), SHAPE(WG_PROBE_UNCACHED, 1, 0, 1),
    SHAPE(WG_PROBE_REDUCTION, 4, 1, 1),
    SHAPE(WG_PROBE_ATOMIC, 0, 1, 1), SHAPE(WG_PROBE_ATOMIC, 0, 1, 2),
    SHAPE(WG_PROBE_SCATTER_ATOMIC, 0, 1, 1), SHAPE(WG_PROBE_SCATTER_ATOMIC, 0, 1, 2),
};
/* clang-format on */

const void *wg_memory_kernel(const struct wg_probe *probe)
{
    for (const auto &shape : shapes)
        if (shape.kind == probe->kind && shape.loads == probe->loads &&
            shape.stores == probe->stores && shape.width_bytes == probe->width_bytes)
            return shape.kernel;
    return NULL;
}
