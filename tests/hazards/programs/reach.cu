// Kernels whose input is more than their arguments show. Usage: reach MODE [ARG].
#include "common.cuh"

STRIDED_KERNEL(bump)

struct Field {
    int *values;
};
__device__ Field *current_field;
__device__ int own_array[BLOCKS * THREADS * STRIDE];
__constant__ int rounds;

KERNEL through_table(int **table)
{
    table[blockIdx.x % 2][STRIDE * thread_index()] += 1;
}

KERNEL through_variable()
{
    current_field->values[STRIDE * thread_index()] += 1;
}

KERNEL in_variable()
{
    own_array[STRIDE * thread_index()] += 1;
}

KERNEL by_constant(int *data)
{
    for (int round = 0; round < rounds; round++)
        data[STRIDE * (thread_index() + (size_t)round * BLOCKS * THREADS)] += 1;
}

KERNEL unordered(const int *data, float *sums)
{
    atomicAdd(sums + thread_index() % 64,
              data[STRIDE * thread_index()] + 1.f / (1 + mix(thread_index()) % 999));
}

// The pointer is hidden from anyone who searches for it.
KERNEL disguised(size_t inverted)
{
    ((int *)~inverted)[STRIDE * thread_index()] += 1;
}

using Step = int (*)(int);
__device__ __noinline__ int twice_plus_one(int value)
{
    return 2 * value + 1;
}
KERNEL choose_step(Step *step)
{
    *step = twice_plus_one;
}
KERNEL take_step(int *data, const Step *step)
{
    data[STRIDE * thread_index()] = (*step)(data[STRIDE * thread_index()]);
}

KERNEL column_sums(const float *matrix, float *sums, int n)
{
    for (int row = 0; row < n; row++)
        sums[thread_index()] += matrix[row * n + thread_index()];
}

template <class T> static T *upload(const T &value)
{
    T *copy;
    CHECK(cudaMalloc(&copy, sizeof value));
    CHECK(cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice));
    return copy;
}

static void pointers(char **)
{
    int *table[] = {zeros(), zeros()}, *values = zeros(), *own;
    Field *field = upload(Field{values});
    int **stored = *upload(table);
    CHECK(cudaMemcpyToSymbol(current_field, &field, sizeof field));
    CHECK(cudaGetSymbolAddress((void **)&own, own_array));
    through_table<<<BLOCKS, THREADS>>>(stored);
    through_variable<<<BLOCKS, THREADS>>>();
    in_variable<<<BLOCKS, THREADS>>>();
    bump<<<BLOCKS, THREADS>>>(own);
    unordered<<<BLOCKS, THREADS>>>(values, (float *)zeros());
    for (int i = 0; i < 4; i++)
        disguised<<<BLOCKS, THREADS>>>(~(size_t)values);
    for (int *data : {table[0], values, own})
        print_result(data);
}

static void constant(char **)
{
    int *data = zeros(32 * BLOCKS);
    for (int i = 0; i < 40; i++) {
        int count = i < 34 ? 8 : 32;
        CHECK(cudaMemcpyToSymbolAsync(rounds, &count, sizeof count));
        by_constant<<<BLOCKS, THREADS>>>(data);
    }
    print_result(data);
}

static void function_pointer(char **)
{
    int *data = zeros();
    Step *step = upload(Step{});
    choose_step<<<1, 1>>>(step);
    for (int i = 0; i < 8; i++)
        take_step<<<BLOCKS, THREADS>>>(data, step);
    print_result(data);
}

// A graph whose kernels need its memset and its copy.
static void transfers(char **)
{
    int *data = zeros(), *copy = zeros();
    int *both[] = {copy, copy};
    int **table = *upload(both);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    CHECK(cudaMemsetAsync(data, 1, ARRAY_BYTES, cudaStreamPerThread));
    bump<<<BLOCKS, THREADS, 0, cudaStreamPerThread>>>(data);
    CHECK(cudaMemcpyAsync(copy, data, ARRAY_BYTES, cudaMemcpyDefault, cudaStreamPerThread));
    through_table<<<BLOCKS, THREADS, 0, cudaStreamPerThread>>>(table);
    CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    for (int i = 0; i < 4; i++)
        CHECK(cudaGraphLaunch(runnable, cudaStreamPerThread));
    print_result(copy);
}

static void free_memory(char **)
{
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    printf("%zu\n", free_bytes >> 20);
}

// After a kernel, and without asking what is free, it takes so many MiB.
static void greedy(char **arguments)
{
    int *data = zeros();
    void *hoard;
    bump<<<BLOCKS, THREADS>>>(data);
    CHECK(cudaMalloc(&hoard, atol(arguments[0]) << 20));
    bump<<<BLOCKS / 2, THREADS>>>(data);
    print_result(data);
}

// A kernel with a cure, on a GPU of which so many percent are taken.
static void crowded(char **arguments)
{
    const int n = 4096;
    size_t free_bytes, total_bytes;
    void *hoard;
    float *matrix = (float *)noise(n * n * sizeof *matrix), *sums = (float *)zeros();
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    CHECK(cudaMalloc(&hoard, total_bytes / 100 * atol(arguments[0]) - (total_bytes - free_bytes)));
    for (int i = 0; i < 4; i++)
        column_sums<<<n / THREADS, THREADS>>>(matrix, sums, n);
    print_result((int *)sums);
}

// The same, but its arrays lie in the one pool that takes all that memory.
static void pooled(char **arguments)
{
    const int n = 4096;
    size_t free_bytes, total_bytes;
    float *pool;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    size_t size = total_bytes / 100 * atol(arguments[0]) - (total_bytes - free_bytes);
    CHECK(cudaMalloc(&pool, size));
    CHECK(cudaMemset(pool, 0, size));
    setup_values<<<n * n / THREADS, THREADS>>>(pool);
    for (int i = 0; i < 4; i++)
        column_sums<<<n / THREADS, THREADS>>>(pool, pool + 2 * n * n, n);
    print_result((int *)pool + 2 * n * n);
}

// Many shapes, so that there is nearly always a replay under way.
static void busy(char **)
{
    int *data = zeros();
    for (int threads = 32; threads <= THREADS; threads += 32)
        for (int i = 0; i < 6; i++)
            bump<<<BLOCKS / (1 + i % 3), threads>>>(data);
    print_result(data);
}

int main(int argc, char **argv)
{
    const Mode modes[] = {{"pointers", pointers},
                          {"constant", constant},
                          {"transfers", transfers},
                          {"function-pointer", function_pointer},
                          {"free", free_memory},
                          {"greedy", greedy},
                          {"crowded", crowded},
                          {"pooled", pooled},
                          {"busy", busy}};
    return run_mode(modes, argc, argv);
}
