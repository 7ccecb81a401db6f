// Finite volumes for compressible flow and shallow water.
#pragma once
#include "../arrays.cuh"

struct Conserved {
    double density, momentum[3], energy;
};

// The speed of the fastest wave in each cell, which limits the time step.
KERNEL hydro_wave_speed(double *speed, const Conserved *cells, int n)
{
    int i = thread_x();
    if (i >= n)
        return;
    Conserved cell = cells[i];
    double density = 1 + cell.density, squares = 0;
    for (double momentum : cell.momentum)
        squares += momentum * momentum;
    double pressure = 0.4 * (2.5 + cell.energy - squares / (2 * density));
    speed[i] = sqrt(squares) / density + sqrt(1.4 * pressure / density);
}

// Of the depth, and of the momenta along and across the direction of the flux.
__device__ inline float3 water_flux(float3 q)
{
    float depth = 1 + q.x, velocity = q.y / depth;
    return {q.y, q.y * velocity + 4.905f * depth * depth, q.z * velocity};
}

// A Lax-Friedrichs step on a grid with one ring of ghost cells.
KERNEL hydro_shallow_water(float *next_h, float *next_hu, float *next_hv, const float *h,
                           const float *hu, const float *hv, int nx, int ny, float ratio)
{
    int x = thread_x() + 1, y = thread_y() + 1, pitch = nx + 2, i = y * pitch + x;
    if (x > nx || y > ny)
        return;
    float3 w = {h[i - 1], hu[i - 1], hv[i - 1]}, e = {h[i + 1], hu[i + 1], hv[i + 1]};
    float3 s = {h[i - pitch], hv[i - pitch], hu[i - pitch]};
    float3 n = {h[i + pitch], hv[i + pitch], hu[i + pitch]};
    float3 fw = water_flux(w), fe = water_flux(e), fs = water_flux(s), fn = water_flux(n);
    next_h[i] = (w.x + e.x + s.x + n.x) / 4 - ratio * (fe.x - fw.x + fn.x - fs.x);
    next_hu[i] = (w.y + e.y + s.z + n.z) / 4 - ratio * (fe.y - fw.y + fn.z - fs.z);
    next_hv[i] = (w.z + e.z + s.y + n.y) / 4 - ratio * (fe.z - fw.z + fn.y - fs.y);
}

inline void run_hydro()
{
    const int n = 200 * 200 * 200, side = 4096, padded = (side + 2) * (side + 2);
    Array<Conserved> cells(n);
    Array<double> speed(n);
    Array<float> h(padded), hu(padded), hv(padded);
    Array<float> next_h(padded), next_hu(padded), next_hv(padded);
    TIME(hydro_wave_speed, blocks_for(n, 256), 256, speed, cells, n);
    TIME(hydro_shallow_water, dim3(side / 32, side / 8), dim3(32, 8), next_h, next_hu, next_hv, h,
         hu, hv, side, side, 0.05f);
}
