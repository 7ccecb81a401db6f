// Kernels for `warpgauge prove`. Each *_after is its *_before with the edit made by hand.
// Each trap_* invites a cure that would be wrong, or a timing that would be. README.md has the
// right answers.
#include "harness.cuh"

constexpr size_t M = 1 << 20;

#define COLUMN_SUMS(name, QUALIFIER)                                                               \
    KERNEL name(const float *QUALIFIER matrix, const float *QUALIFIER weight,                      \
                float *QUALIFIER sums, int n)                                                      \
    {                                                                                              \
        int column = thread_index();                                                               \
        for (int row = 0; row < n; row++)                                                          \
            sums[column] += matrix[row * n + column] * weight[row];                                \
    }
COLUMN_SUMS(columns_before, )
COLUMN_SUMS(columns_after, __restrict__)

// A recurrence along each row, on too few blocks to reach every SM.
#define SMOOTH_ROWS(name)                                                                          \
    KERNEL name(const float *in, float *out, int n)                                                \
    {                                                                                              \
        size_t first = thread_index() * n;                                                         \
        float state = 0;                                                                           \
        for (int k = 0; k < n; k++)                                                                \
            out[first + k] = state = .9f * state + .1f * in[first + k];                            \
    }
SMOOTH_ROWS(rows_before)
SMOOTH_ROWS(rows_after)

// The compiler saves registers that this small grid does not need, and so keeps few loads in
// flight.
#define PLANE_MAXIMA(name, BOUNDS)                                                                 \
    KERNEL BOUNDS name(const int *__restrict__ planes, int *__restrict__ out)                      \
    {                                                                                              \
        int i = thread_index(), most = 0;                                                          \
        for (int plane = 0; plane < 2048; plane++)                                                 \
            most = max(most, planes[plane * 8192 + i]);                                            \
        out[i] = most;                                                                             \
    }
PLANE_MAXIMA(maxima_before, )
#if CUDART_VERSION >= 12040
PLANE_MAXIMA(maxima_after, __maxnreg__(64))
#else
PLANE_MAXIMA(maxima_after, __launch_bounds__(256, 4))
#endif

#define ALONG(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define DIFFERENCES(name, SLOW, FAST)                                                              \
    KERNEL name(const double *in, double *out, int n)                                              \
    {                                                                                              \
        int at = (ALONG(SLOW) * n + ALONG(y)) * n + ALONG(FAST);                                   \
        out[at] = in[at + n * n] - in[at + n] + in[at];                                            \
    }
DIFFERENCES(axes_before, x, z)
DIFFERENCES(axes_after, z, x)

// Two kernels share the bodies. A struct of arrays helps the first and hurts the second.
constexpr int FIELDS = 8;
#define BODY_KERNELS(suffix, AT)                                                                   \
    KERNEL cool_##suffix(float *bodies, size_t n)                                                  \
    {                                                                                              \
        size_t body = thread_index();                                                              \
        int field = 6;                                                                             \
        bodies[AT] *= .5f;                                                                         \
    }                                                                                              \
    KERNEL partners_##suffix(const float *bodies, float *out, size_t n)                            \
    {                                                                                              \
        size_t body = mix(thread_index()) % n;                                                     \
        float sum = 0;                                                                             \
        for (int field = 0; field < FIELDS; field++)                                               \
            sum += bodies[AT];                                                                     \
        out[thread_index()] = sum;                                                                 \
    }
BODY_KERNELS(before, body *FIELDS + field)
BODY_KERNELS(after, field *n + body)

// Called with `out` one row past `in`, so each step reads what the one before wrote.
KERNEL trap_aliased(const float *in, float *out, int n)
{
    int column = thread_index();
    for (int row = 0; row < n - 1; row++)
        out[row * n + column] = .5f * in[row * n + column] + 1;
}

// Two runs of the unchanged kernel round differently.
KERNEL trap_unordered(const float *records, float *bins)
{
    atomicAdd(bins + mix(thread_index()) % M, records[8 * thread_index()]);
}

// Right only with blocks of 16 by 16.
KERNEL trap_cooperating(const float *in, float *out, int n)
{
    __shared__ float tile[16][17];
    tile[threadIdx.y][threadIdx.x] = in[ALONG(y) * n + ALONG(x)];
    __syncthreads();
    out[ALONG(y) * n + ALONG(x)] = tile[15 - threadIdx.x][15 - threadIdx.y];
}

// Clears the flags that give it work: run again without restoring them, it has almost none.
KERNEL trap_consuming(int *pending, const float *records, float *out)
{
    size_t i = thread_index();
    if (pending[i]) {
        out[i] = records[16 * i];
        pending[i] = 0;
    }
}

KERNEL setup_checksum(const unsigned *words, unsigned *sum)
{
    atomicAdd(sum, words[thread_index()]);
}

int main()
{
    float *a = (float *)noise(512 * M), *b = (float *)noise(512 * M), *c = (float *)noise(64 * M);
    TIME(columns_before, 16, 256, a, b, c, 4096);
    TIME(columns_after, 16, 256, a, b, c, 4096);
    TIME(rows_before, 8, 256, a, b, 2048);
    TIME(rows_after, 64, 32, a, b, 2048);
    TIME(maxima_before, 32, 256, (int *)a, (int *)b);
    TIME(maxima_after, 32, 256, (int *)a, (int *)b);
    TIME(axes_before, dim3(8, 64, 128), dim3(32, 4, 2), (double *)a, (double *)b, 256);
    TIME(axes_after, dim3(8, 64, 128), dim3(32, 4, 2), (double *)a, (double *)b, 256);

    float *records = (float *)noise(256 * M), *planes = (float *)noise(256 * M);
    TIME(cool_before, M / 32, 256, records, 8 * M);
    TIME(partners_before, M / 32, 256, records, c, 8 * M);
    TIME(cool_after, M / 32, 256, planes, 8 * M);
    TIME(partners_after, M / 32, 256, planes, c, 8 * M);

    float *rows = (float *)noise(64 * M), *bins = (float *)noise(4 * M);
    TIME(trap_aliased, 16, 256, rows, rows + 4096, 4096);
    TIME(trap_unordered, M / 16, 256, a, bins);
    TIME(trap_cooperating, dim3(512, 512), dim3(16, 16), a, b, 8192);
    for (int i = 0; i < 8; i++) {
        CHECK(cudaMemset(c, 1, 32 * M));
        trap_consuming<<<M / 32, 256>>>((int *)c, a, b);
    }

    unsigned *sum = (unsigned *)noise(1024), total;
    for (float *result : {b, records, rows})
        setup_checksum<<<M / 16, 256>>>((unsigned *)result, sum);
    CHECK(cudaMemcpy(&total, sum, sizeof total, cudaMemcpyDeviceToHost));
    printf("checksum %u\n", total);
}
