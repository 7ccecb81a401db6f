// Kernels that use features of the GPU which a profiler may trip over. Usage: features MODE.
#include <cooperative_groups.h>

#include "common.cuh"

STRIDED_KERNEL(bump)

KERNEL __cluster_dims__(4, 1, 1) clustered(int *data)
{
    __shared__ int rank;
    cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
    rank = cluster.block_rank();
    cluster.sync();
    data[STRIDE * thread_index()] += *cluster.map_shared_rank(&rank, 3 - cluster.block_rank());
    cluster.sync();
}

// 1,024 threads of 64 registers fill the register file, so a patch has none to spare.
KERNEL __launch_bounds__(1024, 1) crowded(int *data, int rounds)
{
    int values[64];
#pragma unroll
    for (int i = 0; i < 64; i++)
        values[i] = mix(threadIdx.x + i);
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < 64; i++)
            values[i] = values[i] * values[(i + 7) % 64] + round;
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 64; i++)
        sum ^= values[i];
    data[STRIDE * thread_index()] += sum;
}

KERNEL bulk_store(int *data)
{
    __shared__ alignas(16) int tile[THREADS];
    tile[threadIdx.x] = threadIdx.x + 1;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                     :
                     : "l"(data + blockIdx.x * THREADS),
                       "r"((unsigned)__cvta_generic_to_shared(tile)), "n"(sizeof tile)
                     : "memory");
}

KERNEL fetch_texture(int *data, cudaTextureObject_t texture)
{
    data[thread_index()] += tex1Dfetch<int>(texture, STRIDE * thread_index()) + 1;
}

// Needs nearly all of an SM's shared memory.
KERNEL staged(int *data, int words)
{
    extern __shared__ int stage[];
    stage[words - 1 - threadIdx.x] = data[STRIDE * thread_index()];
    __syncthreads();
    data[STRIDE * thread_index()] = stage[words - 1 - (threadIdx.x ^ 1)] + 1;
}

// Its store comes long after the requests that each warp keeps.
KERNEL store_after_loop(int *data, int rounds)
{
    int sum = 1;
    for (int round = 0; round < rounds; round++)
        sum += data[STRIDE * round + 1];
    data[STRIDE * thread_index()] = sum;
}

__device__ __noinline__ void add_one(int *element)
{
    *element += 1;
}

KERNEL calling(int *data)
{
    add_one(data + STRIDE * thread_index());
}

// Only at run time is it known which space each access goes to.
KERNEL any_space(int *data, int space)
{
    __shared__ int staged[THREADS];
    int own[4] = {1, 2, 3, 4};
    staged[threadIdx.x] = 0;
    int *places[] = {data + STRIDE * thread_index(), staged + threadIdx.x, own + space};
    *places[space] += 1;
    *places[space + 1] += 2;
    *places[space + 2] += 3;
    data[STRIDE * thread_index() + 1] = staged[threadIdx.x] + own[0];
}

template <class Launch> static void repeat(Launch launch)
{
    int *data = zeros();
    for (int i = 0; i < 8; i++)
        launch(data);
    print_result(data);
}

static void textures()
{
    cudaResourceDesc source = {};
    source.resType = cudaResourceTypeLinear;
    source.res.linear = {zeros(), cudaCreateChannelDesc<int>(), ARRAY_BYTES};
    cudaTextureDesc reading = {};
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &source, &reading, nullptr));
    repeat([&](int *data) { fetch_texture<<<BLOCKS, THREADS>>>(data, texture); });
}

static void large_shared()
{
    int bytes;
    CHECK(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    CHECK(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    repeat([&](int *data) { staged<<<BLOCKS, THREADS, bytes>>>(data, bytes / sizeof(int)); });
}

static void streams()
{
    cudaStream_t queues[4];
    int *arrays[4];
    for (int i = 0; i < 4; i++) {
        CHECK(cudaStreamCreateWithFlags(&queues[i], cudaStreamNonBlocking));
        arrays[i] = zeros();
    }
    for (int i = 0; i < 40; i++)
        bump<<<BLOCKS, THREADS, 0, queues[i % 4]>>>(arrays[i % 4]);
    for (int *data : arrays)
        print_result(data);
}

// The kernel after the reset is a new one, so the first context cannot have counted it.
static void reset(char **)
{
    repeat([](int *data) { bump<<<BLOCKS, THREADS>>>(data); });
    CHECK(cudaDeviceReset());
    repeat([](int *data) { bump<<<BLOCKS / 2, THREADS>>>(data); });
    CHECK(cudaDeviceReset());
}

// Takes all the memory but so many MiB, and later wants some of the rest.
static void full(char **arguments)
{
    int *data = zeros();
    size_t left = atol(arguments[0]) << 20, free_bytes, total_bytes;
    void *hoard;
    bump<<<1, THREADS>>>(data);
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    CHECK(cudaMalloc(&hoard, free_bytes - left));
    for (int i = 0; i < 8; i++)
        bump<<<BLOCKS, THREADS>>>(data);
    print_result(data);
    CHECK(cudaMalloc(&hoard, left / 4));
}

static void pooled(char **)
{
    int *data;
    for (int i = 0; i < 8; i++) {
        CHECK(cudaMallocAsync(&data, ARRAY_BYTES, cudaStreamPerThread));
        CHECK(cudaMemsetAsync(data, 0, ARRAY_BYTES, cudaStreamPerThread));
        bump<<<BLOCKS, THREADS, 0, cudaStreamPerThread>>>(data);
        print_result(data);
        CHECK(cudaFreeAsync(data, cudaStreamPerThread));
    }
}

// The kernel reaches over the bus, into the host's memory.
static void pinned(char **)
{
    int *data;
    CHECK(cudaMallocHost(&data, ARRAY_BYTES));
    memset(data, 0, ARRAY_BYTES);
    for (int i = 0; i < 8; i++)
        bump<<<BLOCKS, THREADS>>>(data);
    print_result(data);
}

static void kernels(char **)
{
    repeat([](int *data) { clustered<<<BLOCKS, THREADS>>>(data); });
    repeat([](int *data) { crowded<<<BLOCKS / 4, 1024>>>(data, 3); });
    repeat([](int *data) { bulk_store<<<BLOCKS, THREADS>>>(data); });
    repeat([](int *data) { store_after_loop<<<4 * BLOCKS, THREADS / 4>>>(data, 1024); });
    repeat([](int *data) { any_space<<<BLOCKS, THREADS>>>(data, 0); });
    textures();
    repeat([](int *data) { calling<<<BLOCKS, THREADS>>>(data); });
    large_shared();
    streams();
}

int main(int argc, char **argv)
{
    const Mode modes[] = {{"kernels", kernels},
                          {"reset", reset},
                          {"full", full},
                          {"pooled", pooled},
                          {"pinned", pinned}};
    return run_mode(modes, argc, argv);
}
