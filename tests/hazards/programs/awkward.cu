// Launches that are awkward for trials. Usage: awkward MODE.
#include <cooperative_groups.h>

#include "common.cuh"

constexpr int ROWS = 96, FIXED_BLOCK = 192;

// Without __restrict__, each step of this loop loads and stores the sum.
static __device__ void sum_column(const int *matrix, int *sums)
{
    int column = thread_index(), columns = gridDim.x * blockDim.x;
    for (int row = 0; row < ROWS; row++)
        sums[column] += matrix[row * columns + column] + row;
}

KERNEL whole_grid(const int *matrix, int *sums, int *mirrored)
{
    sum_column(matrix, sums);
    cooperative_groups::this_grid().sync();
    mirrored[thread_index()] = sums[gridDim.x * blockDim.x - 1 - thread_index()] + threadIdx.x;
}

KERNEL in_clusters(const int *matrix, int *sums, int *mirrored)
{
    __shared__ int own[THREADS];
    cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
    sum_column(matrix, sums);
    own[threadIdx.x] = sums[thread_index()] + blockIdx.x;
    cluster.sync();
    unsigned partner = cluster.num_blocks() - 1 - cluster.block_rank();
    mirrored[thread_index()] = cluster.map_shared_rank(own, partner)[threadIdx.x];
    cluster.sync();
}

// In any other block it runs for many seconds, but not for ever, should nothing end it.
KERNEL hangs_in_other_blocks(int *data, unsigned steps, unsigned steps_otherwise)
{
    unsigned value = thread_index();
    for (unsigned step = blockDim.x == FIXED_BLOCK ? steps : steps_otherwise; step; step--)
        value = value * value + step;
    data[thread_index()] = value;
}

KERNEL faults_in_other_blocks(int *data, size_t far)
{
    data[STRIDE * thread_index() + (blockDim.x - FIXED_BLOCK) * far] += 1;
}

STRIDED_KERNEL(bump)

// The grid fills the GPU, so a trial with more registers cannot be launched.
static void cooperative(char **)
{
    int per_sm, sms;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, whole_grid, THREADS, 0));
    CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
    int blocks = per_sm * sms, *matrix = zeros(blocks * ROWS / STRIDE);
    int *sums = zeros(blocks), *mirrored = zeros(blocks);
    void *arguments[] = {&matrix, &sums, &mirrored};
    for (int i = 0; i < 4; i++)
        CHECK(cudaLaunchCooperativeKernel((void *)whole_grid, blocks, THREADS, arguments));
    print_result(mirrored);
}

static void clusters(char **)
{
    int *matrix = zeros(BLOCKS * ROWS / STRIDE), *sums = zeros(), *mirrored = zeros();
    cudaLaunchAttribute cluster = {};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {4, 1, 1};
    cudaLaunchConfig_t config = {BLOCKS, THREADS, 0, nullptr, &cluster, 1};
    for (int i = 0; i < 4; i++)
        CHECK(cudaLaunchKernelEx(&config, in_clusters, matrix, sums, mirrored));
    print_result(mirrored);
}

// For a build without PTX, where only the trial can show that a kernel depends on its block.
static void fixed_blocks(char **)
{
    int *data = zeros();
    for (int i = 0; i < 4; i++) {
        hangs_in_other_blocks<<<BLOCKS, FIXED_BLOCK>>>(data, 4000, 400'000'000);
        faults_in_other_blocks<<<BLOCKS, FIXED_BLOCK>>>(data, size_t{1} << 36);
        bump<<<BLOCKS / 2, THREADS>>>(data);
    }
    print_result(data);
}

int main(int argc, char **argv)
{
    const Mode modes[] = {
        {"cooperative", cooperative}, {"clusters", clusters}, {"fixed-blocks", fixed_blocks}};
    return run_mode(modes, argc, argv);
}
