// Physics of a weather model, whose fields are stored level by level.
#pragma once
#include "../arrays.cuh"

// A thread integrates the hydrostatic pressure down one column.
KERNEL atmosphere_pressure(double *pressure, const double *density, const double *thickness, int nx,
                           int ny, int levels)
{
    int x = thread_x(), y = thread_y();
    if (x >= nx || y >= ny)
        return;
    double above = 0;
    for (int level = levels - 1; level >= 0; level--) {
        int i = (level * ny + y) * nx + x;
        double weight = 9.81 * density[i] * thickness[i];
        pressure[i] = above + weight / 2;
        above += weight;
    }
}

// Vapour above saturation condenses and warms the air.
KERNEL atmosphere_condense(float *warming, float *cloud, const float *temperature,
                           const float *pressure, const float *vapour, int n)
{
    int i = thread_x();
    if (i >= n)
        return;
    float kelvin = 230 + 70 * temperature[i], pascal = 2e4f + 8e4f * pressure[i];
    float partial = 611.2f * expf(17.67f * (kelvin - 273.15f) / (kelvin - 29.65f));
    float saturated = 0.622f * partial / (pascal - partial);
    float excess = fmaxf(0.02f * vapour[i] - saturated, 0);
    float condensed = excess / (1 + 1.35e7f * saturated / (kelvin * kelvin));
    cloud[i] += condensed;
    warming[i] = 2490 * condensed;
}

inline void run_atmosphere()
{
    const int nx = 720, ny = 361, levels = 60, n = nx * ny * levels;
    Array<double> pressure(n), density(n), thickness(n);
    Array<float> warming(n), cloud(n), temperature(n), ambient(n), vapour(n);
    TIME(atmosphere_pressure, dim3(blocks_for(nx, 32), blocks_for(ny, 4)), dim3(32, 4), pressure,
         density, thickness, nx, ny, levels);
    TIME(atmosphere_condense, blocks_for(n, 128), 128, warming, cloud, temperature, ambient, vapour,
         n);
}
