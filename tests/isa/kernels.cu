/* Kernels that between them use every kind of instruction that the decoder tells apart. They are
 * compiled and never run. Those whose names start with "waits" are spin-waits. */
#define KERNEL extern "C" __global__ void
#define ARCHITECTURE (__CUDA_ARCH__ / 10)

__constant__ float weights[256];

template <typename T> __device__ void move(void *to, const void *from, bool stays_on_chip)
{
    __shared__ T tile[64];
    T stack[8];
    unsigned i = threadIdx.x;
    tile[i] = static_cast<const T *>(from)[i];
    __syncthreads();
    stack[i % 8] = tile[i ^ 1];
    stack[i / 8] = tile[i ^ 2];
    T *anywhere = stays_on_chip ? tile : static_cast<T *>(to);
    anywhere[i] = stack[blockIdx.x];
    __syncthreads();
    static_cast<T *>(to)[i + 64] = anywhere[i ^ 3];
}

KERNEL widths(void *to, const void *from, bool stays_on_chip)
{
    move<char>(to, from, stays_on_chip);
    move<short>(to, from, stays_on_chip);
    move<int>(to, from, stays_on_chip);
    move<double>(to, from, stays_on_chip);
    move<float4>(to, from, stays_on_chip);
}

KERNEL orderings(int *out, const int *in, const signed char *bytes, const short *shorts)
{
    int acquired, system, block;
    unsigned i = threadIdx.x;
    asm volatile("ld.acquire.gpu.global.b32 %0, [%1];" : "=r"(acquired) : "l"(in + 2 * i));
    asm volatile("ld.relaxed.sys.global.b32 %0, [%1];" : "=r"(system) : "l"(in + 3 * i));
    asm volatile("ld.relaxed.cta.global.b32 %0, [%1];" : "=r"(block) : "l"(in + 4 * i));
    __stcs(out + i, __ldg(in + i) + __ldcg(in + 5 * i) + __ldcv(in + 6 * i) + __ldcs(in + 7 * i) +
                        acquired + system + block + bytes[i] + shorts[i]);
    __threadfence();
    asm volatile("prefetch.global.L2 [%0];" ::"l"(in + 8 * i));
}

template <typename T> __device__ void add(T *global, T *const *pointers)
{
    __shared__ T shared[32];
    unsigned i = threadIdx.x;
    T *anywhere = i & 1 ? shared : pointers[i];
    atomicAdd(global + i, 1);
    global[i + 32] =
        atomicAdd(global + 2 * i, 2) + atomicAdd(shared + i, 3) + atomicAdd(anywhere, 4);
}

KERNEL atomics(int *ints, unsigned long long *longs, float *floats, double *doubles, void *pointers)
{
    unsigned i = threadIdx.x;
    add(ints, static_cast<int **>(pointers));
    add(longs, static_cast<unsigned long long **>(pointers));
    add(floats, static_cast<float **>(pointers));
    add(doubles, static_cast<double **>(pointers));
    ints[i] = atomicCAS(ints + i, 1, 2) + atomicCAS(longs + i, 1, 2) + atomicExch(ints, 3);
    atomicMin(reinterpret_cast<long long *>(longs) + i, -5);
    asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(ints + i), "r"(i));
#if ARCHITECTURE >= 90
    atomicAdd(reinterpret_cast<float2 *>(floats) + i, make_float2(1, 2));
    atomicAdd(reinterpret_cast<float4 *>(floats) + i, make_float4(1, 2, 3, 4));
#endif
}

KERNEL arithmetic(float *f, double *d, int *n, long long *l, int count, float scale)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        f[i] = fmaxf(__sinf(f[i]) / scale, sqrtf(f[i + 1]) * weights[n[i]]) + (float)d[i] + n[i];
        d[i] = fmin(d[i] * d[i + 1] + floor(d[i + 2]), (double)l[i]) + rintf(f[i + 2]);
        n[i] = min(n[i] / count, abs(n[i + 1])) + __popc(n[i + 2]) + __clz(__brev(n[i + 3])) +
               __byte_perm(n[i], i, 0x1234) + __dp4a(n[i], i, 0) + __umulhi(n[i], i) +
               (int)f[i + 3];
        l[i] = (l[i] << n[i]) + l[i + 1] * i + (long long)d[i + 3] + clock64();
    }
}

KERNEL warp_wide(unsigned *values)
{
    unsigned value = values[threadIdx.x];
    value += __shfl_down_sync(~0U, value, 1) + __ballot_sync(~0U, value > 1) +
             __match_any_sync(~0U, value) + __syncthreads_count(value > 2);
    asm("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(value));
#if ARCHITECTURE >= 80
    value += __reduce_add_sync(~0U, value);
#endif
    values[threadIdx.x] = value;
}

KERNEL textures(float *out, cudaTextureObject_t texture, cudaSurfaceObject_t surface)
{
    float x = out[threadIdx.x];
    float2 slope = make_float2(x, 1);
    float sum = tex1Dfetch<float>(texture, threadIdx.x) + tex2D<float>(texture, x, x) +
                tex2DGrad<float>(texture, x, x, slope, slope) +
                tex2Dgather<float4>(texture, x, x).y + surf2Dread<float>(surface, 4, threadIdx.x);
    surf2Dwrite(sum, surface, 8, threadIdx.x);
}

KERNEL matrices(float *out, const unsigned *in)
{
    __shared__ uint4 tile[64];
    unsigned at = __cvta_generic_to_shared(tile + threadIdx.x), a, b, c, d;
    float2 sum = {0, 0};
#if ARCHITECTURE >= 80
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.ca.shared.global [%0], [%1], 8;"
                 "cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(at),
                 "l"(in + 4 * threadIdx.x));
#endif
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%4 + 16];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(at));
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
        "{%0, %1, %2, %3};"
        : "+f"(sum.x), "+f"(sum.y), "+f"(out[1]), "+f"(out[2])
        : "r"(a), "r"(b), "r"(c));
    asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%2}, {%0, %1};"
        : "+r"(a), "+r"(b)
        : "r"(d));
#if ARCHITECTURE >= 90
    asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};"
                 "cp.async.bulk.global.shared::cta.bulk_group [%3], [%0], 256;" ::"r"(at),
                 "r"(a), "r"(b), "l"(out));
#endif
#ifdef __CUDA_ARCH_FEAT_SM100_ALL
    asm volatile("tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %1, %0, 1;" ::"r"(in[0]), "l"(1UL));
#endif
#ifdef __CUDA_ARCH_FEAT_SM120_ALL
    asm("mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0 "
        "{%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3}, %4, {0, 0}, %4, {0, 0};"
        : "+f"(sum.x), "+f"(sum.y), "+f"(out[3]), "+f"(out[4])
        : "r"(d));
#endif
    out[threadIdx.x] = sum.x + sum.y + a + b;
}

#if ARCHITECTURE >= 100
KERNEL widest(double *out, const double *in)
{
    asm volatile("{.reg .f64 a, b, c, d; ld.global.v4.f64 {a, b, c, d}, [%1];"
                 "st.global.v4.f64 [%0], {a, b, c, d};}" ::"l"(out + 4 * threadIdx.x),
                 "l"(in + 4 * threadIdx.x));
}
#endif

KERNEL waits_for_flag(volatile int *flag, int *out)
{
    while (*flag == 0) {
    }
    out[threadIdx.x] = 1;
}

KERNEL waits_for_own_flag(volatile int *flags, int *out)
{
    while (flags[blockIdx.x + threadIdx.x] < out[0]) {
    }
    out[threadIdx.x] = 1;
}

KERNEL waits_for_lock(int *lock, int *total)
{
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    *total += threadIdx.x;
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL waits_for_exchange(int *locks, int *total)
{
    while (atomicExch(locks + threadIdx.x / 8, 1)) {
    }
    total[threadIdx.x / 8]++;
}

KERNEL waits_for_counter(unsigned *counter)
{
    while (atomicAdd(counter, 0) < gridDim.x) {
    }
}

KERNEL waits_asleep(volatile int *flag)
{
    while (*flag == 0)
        __nanosleep(100);
}

KERNEL multiplies_by_compare_and_swap(int *product, int factor)
{
    int seen = *product, expected;
    do {
        expected = seen;
        seen = atomicCAS(product, expected, expected * factor);
    } while (seen != expected);
}

KERNEL searches_volatile_array(const volatile int *values, int *out)
{
    int i = threadIdx.x;
    while (values[i] != 0)
        i += 32;
    out[threadIdx.x] = i;
}

KERNEL follows_volatile_list(const volatile int *next, int *out)
{
    int i = threadIdx.x;
    while (next[i] != i)
        i = next[i];
    out[threadIdx.x] = i;
}

KERNEL probes_hash_table(int *table, int key)
{
    for (unsigned slot = threadIdx.x; atomicCAS(table + slot % 1024, 0, key) != 0;)
        slot++;
}

KERNEL takes_work_from_queue(int *next, int count, float *out)
{
    for (int i; (i = atomicAdd(next, 1)) < count;)
        out[i] = 1;
}
