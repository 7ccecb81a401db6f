// Causes of lost time other than coalescing. Each *_after is its *_before with the cure made by
// hand, and each clean_* looks like a cause and is none. README.md has the right answers.
#include "harness.cuh"

constexpr size_t M = 1 << 20;

#define SOFTEN(name, K)                                                                            \
    KERNEL name(const float *in, float *out)                                                       \
    {                                                                                              \
        float x = in[thread_index()];                                                              \
        _Pragma("unroll") for (int k = 0; k < 8; k++) x = K(0.3) * x * x + K(0.1);                 \
        out[thread_index()] = x;                                                                   \
    }
#define AS_DOUBLE(x) x
#define AS_FLOAT(x) x##f
SOFTEN(soften_before, AS_DOUBLE)
SOFTEN(soften_after, AS_FLOAT)

#define SCALE(name)                                                                                \
    KERNEL name(const float *in, float *out)                                                       \
    {                                                                                              \
        out[thread_index()] = 2 * in[thread_index()];                                              \
    }
SCALE(mapped_before)
SCALE(mapped_after)

KERNEL total_before(const float *in, float *total)
{
    atomicAdd(total, in[thread_index()]);
}
KERNEL total_after(const float *in, float *total)
{
    __shared__ float sums[8];
    float sum = in[thread_index()];
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(total, sum + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]);
}

KERNEL bins_before(unsigned *bins)
{
    atomicAdd(bins + mix(thread_index()) % 1024, 1);
}
KERNEL bins_after(unsigned *bins, size_t n)
{
    __shared__ unsigned own[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x)
        own[i] = 0;
    __syncthreads();
    for (size_t i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(own + mix(i) % 1024, 1);
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x)
        atomicAdd(bins + i, own[i]);
}

__constant__ float weights[256];
KERNEL window_before(const float *in, float *out)
{
    float x = in[thread_index()];
    out[thread_index()] = x * weights[threadIdx.x % 16] + weights[threadIdx.x];
}
KERNEL window_after(const float *in, float *out, const float *__restrict__ table)
{
    float x = in[thread_index()];
    out[thread_index()] = x * table[threadIdx.x % 16] + table[threadIdx.x];
}
KERNEL clean_window(const float *in, float *out, const unsigned *keys)
{
    float x = in[thread_index()];
    out[thread_index()] = x * weights[threadIdx.x / 32] + weights[keys[blockIdx.x] % 256] +
                          weights[threadIdx.x / 96 + 3];
}

struct Polynomial {
    float factor[16];
};
__device__ __noinline__ float evaluate(const Polynomial *polynomial, float x, int degree)
{
    float sum = 0;
    for (int k = degree; k >= 0; k--)
        sum = sum * x + polynomial->factor[k];
    return sum;
}
KERNEL horner_before(const float *in, float *out, Polynomial polynomial, int degree)
{
    out[thread_index()] = evaluate(&polynomial, in[thread_index()], degree);
}
KERNEL horner_after(const float *in, float *out, const __grid_constant__ Polynomial polynomial,
                    int degree)
{
    out[thread_index()] = evaluate(&polynomial, in[thread_index()], degree);
}

#define PRODUCT(name, QUALIFIER)                                                                   \
    KERNEL name(const float *QUALIFIER a, const float *QUALIFIER b, float *QUALIFIER c, int n)     \
    {                                                                                              \
        for (int k = 0; k < n; k++)                                                                \
            c[thread_index()] += a[k * n + thread_index()] * b[k * n + thread_index()];            \
    }
PRODUCT(product_before, )
PRODUCT(product_after, __restrict__)

// Each running total is stored, so the steps do not form a mere sum.
KERNEL clean_prefix(const float *__restrict__ in, float *__restrict__ out, int n)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        out[k * n + thread_index()] = sum += in[k * n + thread_index()];
}

int main()
{
    float *a = (float *)noise(64 * M), *b = (float *)noise(64 * M), *small = (float *)noise(16384),
          *host;
    CHECK(cudaMallocHost(&host, 16 * M));
    CHECK(cudaMemcpy(host, a, 16 * M, cudaMemcpyDeviceToHost));
    TIME(soften_before, M / 16, 256, a, b);
    TIME(soften_after, M / 16, 256, a, b);
    TIME(mapped_before, M / 64, 256, host, b);
    TIME(mapped_after, M / 64, 256, a, b);
    TIME(total_before, M / 256, 256, a, small);
    TIME(total_after, M / 256, 256, a, small);
    TIME(bins_before, M / 64, 256, (unsigned *)small);
    TIME(bins_after, 1024, 256, (unsigned *)small, 4 * M);
    TIME(window_before, M / 16, 256, a, b);
    TIME(window_after, M / 16, 256, a, b, small);
    TIME(clean_window, M / 16, 256, a, b, (unsigned *)a);
    TIME(horner_before, M / 16, 256, a, b, Polynomial{{1, 2, 3}}, 2);
    TIME(horner_after, M / 16, 256, a, b, Polynomial{{1, 2, 3}}, 2);
    TIME(product_before, 8, 256, a, b, small, 2048);
    TIME(product_after, 8, 256, a, b, small, 2048);
    TIME(clean_prefix, 8, 256, a, b, 2048);
}
