// One step of dense factorisations, on a matrix stored by rows.
#pragma once
#include "../arrays.cuh"

// Gaussian elimination takes multiples of row k from the rows below it.
KERNEL elimination_gauss(double *a, const double *multipliers, int n, int k)
{
    int column = k + 1 + thread_x(), row = k + 1 + thread_y();
    if (row < n && column < n)
        a[row * n + column] -= multipliers[row] * a[k * n + column];
}

// A Householder reflection from the right, with a block for each row.
KERNEL elimination_reflect(float *a, const float *v, float beta, int n, int k)
{
    float *row = a + (size_t)(k + blockIdx.x) * n;
    float dot = 0;
    for (int c = k + threadIdx.x; c < n; c += blockDim.x)
        dot += row[c] * v[c];
    dot = beta * block_sum(dot);
    for (int c = k + threadIdx.x; c < n; c += blockDim.x)
        row[c] -= dot * v[c];
}

inline void run_elimination()
{
    const int n = 6000, k = 700;
    Array<double> a(n * n), multipliers(n);
    Array<float> b(n * n), v(n);
    const unsigned tiles = blocks_for(n - k - 1, 16);
    TIME(elimination_gauss, dim3(tiles, tiles), dim3(16, 16), a, multipliers, n, k);
    TIME(elimination_reflect, n - k, 256, b, v, 6.0f / (n - k), n, k);
}
