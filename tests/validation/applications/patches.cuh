// Images to the matrix of their 3x3 patches and back, as convolution by GEMM needs.
#pragma once
#include "../arrays.cuh"

KERNEL patches_im2col(float *columns, const float *image, int channels, int side)
{
    int i = thread_x();
    if (i >= channels * side * side)
        return;
    int x = i % side, y = i / side % side, channel = i / side / side;
    for (int j = 0; j < 3; j++)
        for (int k = 0; k < 3; k++) {
            int row = y + j - 1, column = x + k - 1;
            bool is_inside = row >= 0 && row < side && column >= 0 && column < side;
            columns[((channel * 9 + j * 3 + k) * side + y) * side + x] =
                is_inside ? image[(channel * side + row) * side + column] : 0;
        }
}

KERNEL patches_col2im(float *image, const float *columns, int channels, int side)
{
    int i = thread_x();
    if (i >= channels * side * side)
        return;
    int x = i % side, y = i / side % side, channel = i / side / side;
    float sum = 0;
    for (int row = max(y - 1, 0); row <= min(y + 1, side - 1); row++)
        for (int column = max(x - 1, 0); column <= min(x + 1, side - 1); column++) {
            int tap = (y - row + 1) * 3 + x - column + 1;
            sum += columns[((channel * 9 + tap) * side + row) * side + column];
        }
    image[i] = sum;
}

inline void run_patches()
{
    const int channels = 64, side = 224, n = channels * side * side;
    Array<float> image(n), columns(9 * n);
    TIME(patches_im2col, blocks_for(n, 512), 512, columns, image, channels, side);
    TIME(patches_col2im, blocks_for(n, 512), 512, image, columns, channels, side);
}
