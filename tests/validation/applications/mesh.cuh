// An unstructured mesh, numbered so that neighbours are mostly near in memory.
#pragma once
#include "../arrays.cuh"

// Each edge moves heat from one of its nodes to the other.
KERNEL mesh_edge_flux(double *residual, const double *heat, const double *weights,
                      const unsigned *from, const unsigned *to, int edges)
{
    int edge = thread_x();
    if (edge >= edges)
        return;
    unsigned a = from[edge], b = to[edge];
    double flux = weights[edge] * (heat[b] - heat[a]);
    atomicAdd(&residual[a], flux);
    atomicAdd(&residual[b], -flux);
}

KERNEL mesh_volumes(double *volumes, const double *coordinates, const unsigned *corners,
                    int tetrahedra)
{
    int t = thread_x();
    if (t >= tetrahedra)
        return;
    double e[3][3];
    for (int k = 0; k < 3; k++)
        for (int axis = 0; axis < 3; axis++)
            e[k][axis] = coordinates[3 * corners[4 * t + k + 1] + axis] -
                         coordinates[3 * corners[4 * t] + axis];
    volumes[t] = fabs(e[0][0] * (e[1][1] * e[2][2] - e[1][2] * e[2][1]) -
                      e[0][1] * (e[1][0] * e[2][2] - e[1][2] * e[2][0]) +
                      e[0][2] * (e[1][0] * e[2][1] - e[1][1] * e[2][0])) /
                 6;
}

inline void run_mesh()
{
    const unsigned nodes = 1000000, edges = 7 * nodes, tetrahedra = 6 * nodes;
    Array<double> residual(nodes), heat(nodes), weights(edges);
    Array<double> coordinates(3 * nodes), volumes(tetrahedra);
    Array<unsigned> from(edges, {nodes, 1, 7, 1}), to(edges, {nodes, 10000, 7, 1});
    Array<unsigned> corners(4 * tetrahedra, {nodes, 1000, 24, 1});
    TIME(mesh_edge_flux, blocks_for(edges, 256), 256, residual, heat, weights, from, to, edges);
    TIME(mesh_volumes, blocks_for(tetrahedra, 128), 128, volumes, coordinates, corners, tetrahedra);
}
