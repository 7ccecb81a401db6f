// One level of discrete wavelet transforms.
#pragma once
#include "../arrays.cuh"

// Each 2x2 square gives one coefficient to each quarter of the output.
KERNEL wavelet_haar(float *out, const float *in, int width, int height)
{
    int x = thread_x(), y = thread_y();
    if (x >= width / 2 || y >= height / 2)
        return;
    const float *p = in + 2 * y * width + 2 * x;
    float a = p[0], b = p[1], c = p[width], d = p[width + 1];
    float *top = out + y * width + x, *bottom = top + height / 2 * width;
    top[0] = (a + b + c + d) / 2;
    top[width / 2] = (a - b + c - d) / 2;
    bottom[0] = (a + b - c - d) / 2;
    bottom[width / 2] = (a - b - c + d) / 2;
}

inline void run_wavelet()
{
    const int width = 7680, height = 4320;
    Array<float> in(width * height), out(width * height);
    TIME(wavelet_haar, dim3(width / 2 / 16, height / 2 / 16), dim3(16, 16), out, in, width, height);
}
