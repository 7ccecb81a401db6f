// Small kernels of the kinds that the cures must handle or refuse. cases.c gives their launches.
#define KERNEL extern "C" __global__ void
#define ALONG(axis) int(blockIdx.axis * blockDim.axis + threadIdx.axis)

KERNEL column_sums(const float *matrix, const float *weights, float *sums, int rows, int columns)
{
    int column = ALONG(x);
    if (column < columns)
        for (int row = 0; row < rows; row++)
            sums[column] += matrix[row * columns + column] * weights[row];
}

KERNEL column_sums_by_hand(const float *__restrict__ matrix, const float *__restrict__ weights,
                           float *__restrict__ sums, int rows, int columns)
{
    int column = ALONG(x);
    if (column < columns)
        for (int row = 0; row < rows; row++)
            sums[column] += matrix[row * columns + column] * weights[row];
}

KERNEL two_sums(const float *matrix, float *sums, float *squares, int rows, int columns)
{
    int row = ALONG(x);
    if (row >= rows)
        return;
    sums[row] = 0;
    for (int column = 0; column < columns; column++) {
        sums[row] += matrix[row * columns + column];
        squares[row] += matrix[row * columns + column] * matrix[row * columns + column];
    }
    sums[row] *= squares[row];
}

// Called with `out` one row past `in`, and with the two apart in one allocation.
KERNEL recurrence(const float *in, float *out, int rows, int columns)
{
    for (int row = 0; row < rows; row++)
        out[row * columns + ALONG(x)] = .5F * in[row * columns + ALONG(x)] + 1;
}

KERNEL in_place(float *rows, int length, int back)
{
    float *row = rows + ALONG(x) * length;
    for (int i = 2; i < length; i++)
        row[i] = back ? row[i - 2] + row[i] : row[i] * 3;
}

// Two pointers into one array, which the compiler steps separately.
KERNEL two_cursors(float *rows, int length, int step, int lead)
{
    float *from = rows + ALONG(x), *to = from + lead;
#pragma unroll 1
    for (int i = 0; i < length; i++, from += step, to += step)
        *to = *from + 1;
}

KERNEL gather_some(const int *indices, const float *values, float *out, int length)
{
    int i = ALONG(x);
#pragma unroll 1
    for (int k = 0; k < length + i % 3; k++) {
        int index = indices[i * 4 + k];
        if (index & 1)
            out[i * 32 + k] = values[index];
    }
}

KERNEL search(const int *keys, int *out)
{
    int i = ALONG(x), k = 0;
    while (k < 20 && keys[i + k] != 7)
        out[i * 32 + k++] = i;
}

KERNEL stencil(const float *in, float *out, int width, int height)
{
    int x = ALONG(x), y = ALONG(y), at = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[at] = in[at - 1] + in[at + 1] + in[at - width] - in[at + width];
}

KERNEL fixed_block(const double *in, double *out)
{
    int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    out[x * 24 + y] = 2 * in[x * 24 + y];
}

KERNEL block_per_row(const float *in, float *out, int length)
{
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        out[blockIdx.x * length + i] = in[blockIdx.x * length + i] + gridDim.x;
}

KERNEL grid_stride(const float *in, float *out, int count)
{
    for (int i = ALONG(x); i < count; i += gridDim.x * blockDim.x)
        out[i] += in[i];
}

KERNEL partial_sums(const float *in, float *out, int count)
{
    float sum = 0;
    for (int i = ALONG(x); i < count; i += gridDim.x * blockDim.x)
        sum += in[i];
    out[ALONG(x)] = sum;
}

KERNEL split_index(const float *in, float *out, int n, int count)
{
    int t = ALONG(x), at = t % n * 64 + t / n;
    if (t < count)
        out[at] += in[at];
}

struct Fields {
    int count;
    const float *in;
    float *out;
};
KERNEL records(float scale, Fields fields)
{
    int i = ALONG(x), previous = i ? i - 1 : fields.count - 1;
    for (int field = 0; field < 5; field++)
        fields.out[5 * i + field] += scale * fields.in[5 * previous + field];
}

KERNEL vectors(const float4 *in, float4 *out)
{
    float4 value = in[ALONG(x)];
    out[ALONG(x)] = make_float4(value.w, value.x, value.y, value.z);
}

KERNEL histogram(const int *keys, int *counts)
{
    atomicAdd(counts + 2 * keys[ALONG(x)], 1);
}

KERNEL either(const float *even, const float *odd, float *out)
{
    out[ALONG(x)] = (ALONG(x) & 1 ? odd : even)[2 * ALONG(x)];
}

KERNEL consuming(const float *in, float *flags, float *out)
{
    if (__float_as_int(flags[ALONG(x)]) != -1) {
        out[ALONG(x)] = in[ALONG(x)];
        flags[ALONG(x)] = __int_as_float(-1);
    }
}

// It reads its output, but only what it has just written.
KERNEL rewriting(const float *in, float *out, int zero)
{
    out[ALONG(x)] = in[ALONG(x)];
    out[ALONG(x) + 1024] = out[ALONG(x) + zero];
}

KERNEL indirect(float **rows, const float *in)
{
    for (int i = 0; i < 4; i++)
        rows[ALONG(x)][i] = in[i];
}

KERNEL tiled(const float *in, float *out)
{
    __shared__ float tile[32];
    tile[threadIdx.x] = in[ALONG(x)];
    __syncthreads();
    out[ALONG(x)] = tile[31 - threadIdx.x];
}

KERNEL shuffled(const float *in, float *out)
{
    out[ALONG(x)] = __shfl_xor_sync(~0U, in[ALONG(x)], 1);
}

static __device__ __noinline__ void store_own(float *out, float value)
{
    out[threadIdx.x] = value;
}
KERNEL calling(const float *in, float *out)
{
    store_own(out + blockIdx.x * 32, in[ALONG(x)]);
}

KERNEL __launch_bounds__(128) bounded(const float *in, float *out)
{
    out[ALONG(x)] = in[ALONG(x)];
}

KERNEL five_loops(const float *in, float *out, int length)
{
    float sum = 0;
    for (int i = 0; i < length; i++)
        sum += in[i];
    for (int i = 0; i < length; i++)
        sum -= in[2 * i];
    for (int i = 0; i < length; i++)
        sum += in[3 * i];
    for (int i = 0; i < length; i++)
        sum -= in[4 * i];
    for (int i = 0; i < length; i++)
        sum += in[5 * i];
    out[ALONG(x)] = sum;
}

KERNEL quotients(const float *in, float *out, int length)
{
    float sum = 0;
    for (int i = 0; i < length; i++)
        sum += 3 / (in[i] + 1000);
    out[ALONG(x)] = sum;
}

// Unrolled, each step takes x[i] from the step before, and only the first loads it.
KERNEL neighbours(float *x, const float *weights, int length)
{
    x += ALONG(x) * (length + 1);
    for (int i = 0; i < length; i++)
        x[i] -= x[i + 1] * weights[i];
}

// The edit that load-ahead advises, with its fence.
KERNEL fenced(const float *__restrict__ in, float *__restrict__ out, int length)
{
    float last = 1;
#pragma unroll 1
    for (int i = 0; i + 8 <= length; i += 8) {
        float ahead[8];
        for (int k = 0; k < 8; k++)
            ahead[k] = in[i + k];
        asm volatile("" ::: "memory");
        for (int k = 0; k < 8; k++)
            last = 2 - ahead[k] / last;
    }
    out[ALONG(x)] = last;
}
