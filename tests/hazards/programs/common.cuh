// What the programs share: one strided kernel, and a result that shows whether every launch ran.
#pragma once
#include <cstring>

#include "../../cases/harness.cuh"

constexpr int THREADS = 256, BLOCKS = 1024, STRIDE = 8;
constexpr size_t ARRAY_BYTES = BLOCKS * THREADS * STRIDE * sizeof(int);

#define STRIDED_KERNEL(name)                                                                       \
    KERNEL name(int *data)                                                                         \
    {                                                                                              \
        data[STRIDE * thread_index()] += 1;                                                        \
    }

inline int *zeros(size_t blocks = BLOCKS)
{
    int *data;
    size_t bytes = blocks * THREADS * STRIDE * sizeof *data;
    CHECK(cudaMalloc(&data, bytes));
    CHECK(cudaMemset(data, 0, bytes));
    CHECK(cudaDeviceSynchronize());
    return data;
}

// Prints a checksum of the first block's elements, which must not change under the profiler.
inline void print_result(const int *data)
{
    static int copy[THREADS * STRIDE];
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(copy, data, sizeof copy, cudaMemcpyDefault));
    unsigned sum = 0;
    for (int value : copy)
        sum = sum * 31 + value;
    printf("first %d, checksum %u\n", copy[0], sum);
}

struct Mode {
    const char *name;
    void (*run)(char **arguments);
};

template <size_t N> int run_mode(const Mode (&modes)[N], int argc, char **argv)
{
    for (const Mode &mode : modes) {
        if (argc > 1 && strcmp(argv[1], mode.name) == 0) {
            mode.run(argv + 2);
            return 0;
        }
    }
    fprintf(stderr, "usage: %s MODE [ARG...]\n", argv[0]);
    return 64;
}
