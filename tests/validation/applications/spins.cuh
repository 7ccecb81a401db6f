// Lattice field theory and statistical physics.
#pragma once
#include "../arrays.cuh"

// A 3x3 complex matrix times a vector at each site. Each component has an array of its own.
KERNEL spins_su3(double2 *__restrict__ out, const double2 *__restrict__ links,
                 const double2 *__restrict__ in, int sites)
{
    int site = thread_x();
    if (site >= sites)
        return;
    for (int row = 0; row < 3; row++) {
        double2 sum = {0, 0};
        for (int column = 0; column < 3; column++) {
            double2 u = links[(row * 3 + column) * sites + site], v = in[column * sites + site];
            sum.x += u.x * v.x - u.y * v.y;
            sum.y += u.x * v.y + u.y * v.x;
        }
        out[row * sites + site] = sum;
    }
}

// A Metropolis sweep over one colour of an Ising model. The lowest bit of a byte is its spin.
KERNEL spins_ising(unsigned char *own, const unsigned char *other, const float *random, int width,
                   int height, float beta)
{
    int i = thread_x(), x = i % width, y = i / width;
    int above = y > 0 ? y - 1 : height - 1, below = y + 1 < height ? y + 1 : 0;
    int beside = y % 2 ? (x + 1 < width ? x + 1 : 0) : (x > 0 ? x - 1 : width - 1);
    int ups = (other[above * width + x] & 1) + (other[below * width + x] & 1) + (other[i] & 1) +
              (other[y * width + beside] & 1);
    int spin = own[i] & 1;
    own[i] = spin ^ (random[i] < expf(-2 * beta * (2 * spin - 1) * (2 * ups - 4)));
}

inline void run_spins()
{
    const int sites = 32 * 32 * 32 * 64, width = 4096, height = 8192;
    Array<double2> out(3 * sites), links(9 * sites), in(3 * sites);
    Array<unsigned char> black(width * height), white(width * height);
    Array<float> random(width * height);
    TIME(spins_su3, sites / 128, 128, out, links, in, sites);
    TIME(spins_ising, width * height / 256, 256, black, white, random, width, height, 0.44f);
}
