// Images read between their pixels.
#pragma once
#include "../arrays.cuh"

__device__ inline float bilinear(const float *image, int width, int height, float x, float y)
{
    if (x < 0 || y < 0 || x >= width - 1 || y >= height - 1)
        return 0;
    int column = x, row = y;
    float s = x - column, t = y - row;
    const float *p = image + row * width + column;
    return (1 - t) * ((1 - s) * p[0] + s * p[1]) + t * ((1 - s) * p[width] + s * p[width + 1]);
}

KERNEL resampling_resize(float *out, const float *in, int out_width, int out_height, int width,
                         int height)
{
    int x = thread_x(), y = thread_y();
    if (x >= out_width || y >= out_height)
        return;
    const float *plane = in + blockIdx.z * (size_t)width * height;
    out[(blockIdx.z * out_height + y) * out_width + x] =
        bilinear(plane, width, height, (x + 0.5f) * width / out_width - 0.5f,
                 (y + 0.5f) * height / out_height - 0.5f);
}

KERNEL resampling_rotate(float *out, const float *in, int side, float cosine, float sine)
{
    int x = thread_x(), y = thread_y();
    float centre = side / 2.0f, u = x - centre, v = y - centre;
    out[y * side + x] =
        bilinear(in, side, side, centre + u * cosine - v * sine, centre + u * sine + v * cosine);
}

// Each pixel comes from where the optical flow points, up to four pixels away.
KERNEL resampling_flow(float *out, const float *in, const float2 *flow, int width, int height)
{
    int x = thread_x(), y = thread_y();
    float2 shift = flow[y * width + x];
    out[y * width + x] = bilinear(in, width, height, x + 8 * shift.x - 4, y + 8 * shift.y - 4);
}

inline void run_resampling()
{
    const int planes = 24, side = 4096, width = 3840, height = 2160;
    Array<float> in(planes * 1920 * 1080), out(planes * 1280 * 720);
    Array<float2> flow(width * height);
    TIME(resampling_resize, dim3(1280 / 32, 720 / 8, planes), dim3(32, 8), out, in, 1280, 720, 1920,
         1080);
    TIME(resampling_rotate, dim3(side / 16, side / 16), dim3(16, 16), out, in, side, 0.9397f,
         0.342f);
    TIME(resampling_flow, dim3(width / 32, height / 8), dim3(32, 8), out, in, flow, width, height);
}
