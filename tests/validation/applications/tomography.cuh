// Reconstruction from parallel X-ray projections.
#pragma once
#include "../arrays.cuh"

KERNEL tomography_flat_field(float *out, const unsigned short *counts, const float *dark,
                             const float *flat, int pixels)
{
    int pixel = thread_x();
    if (pixel >= pixels)
        return;
    size_t i = blockIdx.y * (size_t)pixels + pixel;
    float passed = (counts[i] - 100 * dark[pixel]) / (60000 + 5000 * flat[pixel]);
    out[i] = -logf(fmaxf(passed, 1e-6f));
}

KERNEL tomography_backproject(float *slice, const float *sinogram, int side, int angles, int bins)
{
    int x = thread_x(), y = thread_y();
    float sum = 0;
    for (int angle = 0; angle < angles; angle++) {
        float sine, cosine;
        __sincosf(angle * (3.1415927f / angles), &sine, &cosine);
        float t = (x - side / 2) * cosine + (y - side / 2) * sine + bins / 2;
        int bin = t;
        const float *p = sinogram + angle * bins + bin;
        sum += p[0] + (t - bin) * (p[1] - p[0]);
    }
    slice[y * side + x] = sum * 3.1415927f / angles;
}

inline void run_tomography()
{
    const int pixels = 1024 * 1024, frames = 48, side = 1024, angles = 180, bins = 1456;
    Array<unsigned short> counts(frames * pixels);
    Array<float> out(frames * pixels), dark(pixels), flat(pixels), sinogram(angles * bins);
    TIME(tomography_flat_field, dim3(pixels / 256, frames), 256, out, counts, dark, flat, pixels);
    TIME(tomography_backproject, dim3(side / 16, side / 16), dim3(16, 16), out, sinogram, side,
         angles, bins);
}
