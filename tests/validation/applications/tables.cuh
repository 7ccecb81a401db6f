// Looking values up in sorted tables, as transport and equation-of-state codes do.
#pragma once
#include "../arrays.cuh"

// Bisects a grid of energies for each particle, and interpolates its cross section.
KERNEL tables_bisect(float *out, const float *energies, const unsigned *grid, const float *sections,
                     int points, int n)
{
    int i = thread_x();
    if (i >= n)
        return;
    float energy = energies[i] * grid[points - 1];
    int low = 0, high = points - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (grid[middle] > energy)
            high = middle;
        else
            low = middle;
    }
    float share = (energy - grid[low]) / (grid[high] - grid[low]);
    out[i] = sections[low] + share * (sections[high] - sections[low]);
}

inline void run_tables()
{
    const int points = 100000, n = 4000000;
    Array<unsigned> grid = row_starts(points, 16);
    Array<float> out(n), energies(n), sections(points);
    TIME(tables_bisect, blocks_for(n, 256), 256, out, energies, grid, sections, points, n);
}
