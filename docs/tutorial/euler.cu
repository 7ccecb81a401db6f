// A 3-D Euler solver (Rusanov fluxes, periodic), with implicit diffusion of energy by one Thomas
// sweep along each axis. It takes 200 steps, and copies its state to the host after every tenth.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                                                \
    if (cudaError_t status = (call)) {                                                             \
        fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(status));                            \
        exit(1);                                                                                   \
    }

struct Grid {
    int nx, ny, nz, n;
};
struct Stats {
    float speed, mass;
};
enum { RHO, MX, MY, MZ, EN, FIELDS };

__device__ inline int at(Grid g, int c, int f)
{
    return c * FIELDS + f;
}

__device__ inline int cell(Grid g, int3 p)
{
    return (p.z * g.ny + p.y) * g.nx + p.x;
}

__device__ inline int3 place()
{
    return make_int3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                     blockIdx.z * blockDim.z + threadIdx.z);
}

__global__ void init(Grid g, float *U)
{
    int3 p = place();
    float x = (p.x + .5f) / g.nx - .5f, y = (p.y + .5f) / g.ny - .5f;
    float z = (p.z + .5f) / g.nz - .5f, bump = expf(-40 * (x * x + y * y + z * z));
    const float state[FIELDS] = {1 + bump, .1f, .05f, .02f, 2.5f + 5 * bump};
    for (int f = 0; f < FIELDS; f++)
        U[at(g, cell(g, p), f)] = state[f];
}

__device__ inline void reduce(Stats *stats, float speed, float mass)
{
    int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    for (int distance = 16; distance; distance /= 2) {
        speed = fmaxf(speed, __shfl_xor_sync(~0u, speed, distance));
        mass += __shfl_xor_sync(~0u, mass, distance);
    }
    if (t % 32 == 0) {
        atomicMax((int *)&stats->speed, __float_as_int(speed));
        atomicAdd(&stats->mass, mass);
    }
}

// Of the primitive variables: density, three velocities and pressure.
__device__ inline float wave_speed(const float (&w)[FIELDS])
{
    return fabsf(w[1]) + fabsf(w[2]) + fabsf(w[3]) + sqrt(1.4 * w[4] / w[0]);
}

__global__ void primitives(Grid g, const float *U, float *W)
{
    int c = cell(g, place());
    float u[FIELDS];
    for (int f = 0; f < FIELDS; f++)
        u[f] = U[at(g, c, f)];
    float r = u[RHO], w[FIELDS] = {r, u[MX] / r, u[MY] / r, u[MZ] / r};
    w[4] = 0.4 * (u[EN] - 0.5 * r * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]));
    for (int f = 0; f < FIELDS; f++)
        W[at(g, c, f)] = w[f];
}

__global__ void cfl(Grid g, const float *W, Stats *stats)
{
    float w[FIELDS];
    for (int f = 0; f < FIELDS; f++)
        w[f] = W[at(g, cell(g, place()), f)];
    reduce(stats, wave_speed(w), w[0]);
}

struct Side {
    float state[FIELDS], flux[FIELDS], speed;
};

__device__ inline Side side(Grid g, const float *W, int3 at_place, int axis)
{
    float w[FIELDS];
    for (int f = 0; f < FIELDS; f++)
        w[f] = W[at(g, cell(g, at_place), f)];
    float r = w[0], p = w[4], normal = w[1 + axis];
    float energy = 2.5 * p + 0.5 * r * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]);
    Side s = {{r, r * w[1], r * w[2], r * w[3], energy}};
    for (int f = 0; f < FIELDS; f++)
        s.flux[f] = s.state[f] * normal;
    s.flux[1 + axis] += p;
    s.flux[EN] += p * normal;
    s.speed = fabsf(normal) + sqrt(1.4 * p / r);
    return s;
}

__global__ void fluxes(Grid g, const float *W, float *R)
{
    auto [i, j, k] = place();
    int3 low[] = {
        {i ? i - 1 : g.nx - 1, j, k}, {i, j ? j - 1 : g.ny - 1, k}, {i, j, k ? k - 1 : g.nz - 1}};
    int3 high[] = {{i + 1 < g.nx ? i + 1 : 0, j, k},
                   {i, j + 1 < g.ny ? j + 1 : 0, k},
                   {i, j, k + 1 < g.nz ? k + 1 : 0}};
    float change[FIELDS] = {};
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        Side a = side(g, W, low[axis], axis), b = side(g, W, place(), axis),
             e = side(g, W, high[axis], axis);
        float left = fmaxf(a.speed, b.speed), right = fmaxf(b.speed, e.speed);
        for (int f = 0; f < FIELDS; f++)
            change[f] += 0.5 * (a.flux[f] - e.flux[f] + right * (e.state[f] - b.state[f]) -
                                left * (b.state[f] - a.state[f]));
    }
    int c = cell(g, place());
    for (int f = 0; f < FIELDS; f++)
        R[at(g, c, f)] = change[f];
}

__global__ void update(Grid g, float *U, const float *R, float dt)
{
    int c = cell(g, place());
    for (int f = 0; f < FIELDS; f++)
        U[at(g, c, f)] += dt * R[at(g, c, f)];
}

// Step m of n in the forward sweep.
__device__ inline void eliminate(float density, float energy, int m, int n, float &c, float &d)
{
    float a = .1f / density, inverse = 1 / (1 + (m && m < n - 1 ? 2 : 1) * a + a * c);
    c = -a * inverse;
    d = (energy + a * d) * inverse;
}

// Solves along the n cells from `first`.
__device__ inline void thomas(Grid g, float *U, float *cp, float *dp, int first, int step, int n)
{
    float c = 0, d = 0, x = 0;
    for (int m = 0; m < n; m++) {
        int i = first + m * step;
        eliminate(U[at(g, i, RHO)], U[at(g, i, EN)], m, n, c, d);
        cp[i] = c, dp[i] = d;
    }
    for (int m = n - 1; m >= 0; m--) {
        int i = first + m * step;
        U[at(g, i, EN)] = x = dp[i] - cp[i] * x;
    }
}

__global__ void sweep_x(Grid g, float *U, float *cp, float *dp)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    thomas(g, U, cp, dp, row * g.nx, 1, g.nx);
}

__global__ void sweep_y(Grid g, float *U, float *cp, float *dp)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    thomas(g, U, cp, dp, cell(g, {t / g.nz, 0, t % g.nz}), g.nx, g.ny);
}

__global__ void sweep_z(Grid g, float *U, float *cp, float *dp)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    thomas(g, U, cp, dp, first, g.nx * g.ny, g.nz);
}

// The grid in which each block has this many cells.
static dim3 cover(Grid g, dim3 cells)
{
    return dim3(g.nx / cells.x, g.ny / cells.y, g.nz / cells.z);
}

struct Arrays {
    float *U, *W, *R, *cp, *dp;
    Stats *stats;
};

static void take_step(Grid g, Arrays a)
{
    Stats stats;
    CHECK(cudaMemsetAsync(a.stats, 0, sizeof stats));
    primitives<<<cover(g, dim3(8, 8, 8)), dim3(8, 8, 8)>>>(g, a.U, a.W);
    cfl<<<cover(g, dim3(8, 8, 8)), dim3(8, 8, 8)>>>(g, a.W, a.stats);
    CHECK(cudaMemcpy(&stats, a.stats, sizeof stats, cudaMemcpyDeviceToHost));
    float dt = .25f / stats.speed;
    fluxes<<<cover(g, dim3(8, 8, 8)), dim3(8, 8, 8)>>>(g, a.W, a.R);
    update<<<cover(g, dim3(8, 8, 8)), dim3(8, 8, 8)>>>(g, a.U, a.R, dt);
    sweep_x<<<g.ny * g.nz / 128, 128>>>(g, a.U, a.cp, a.dp);
    sweep_y<<<g.nx * g.nz / 128, 128>>>(g, a.U, a.cp, a.dp);
    sweep_z<<<g.nx * g.ny / 128, 128>>>(g, a.U, a.cp, a.dp);
}

int main()
{
    const int size = 256, steps = 200;
    Grid g = {size, size, size / 2, size * size * (size / 2)};
    std::vector<float> snapshot((size_t)FIELDS * g.n);
    size_t bytes = snapshot.size() * sizeof(float);
    Arrays a;
    for (float **array : {&a.U, &a.W, &a.R})
        CHECK(cudaMalloc(array, bytes));
    for (float **array : {&a.cp, &a.dp})
        CHECK(cudaMalloc(array, bytes / FIELDS));
    CHECK(cudaMalloc(&a.stats, sizeof(Stats)));
    init<<<cover(g, dim3(8, 8, 8)), dim3(8, 8, 8)>>>(g, a.U);
    CHECK(cudaDeviceSynchronize());

    auto start = std::chrono::steady_clock::now();
    for (int step = 1; step <= steps; step++) {
        take_step(g, a);
        if (step % 10 == 0)
            CHECK(cudaMemcpy(snapshot.data(), a.U, bytes, cudaMemcpyDeviceToHost));
    }
    CHECK(cudaGetLastError());
    std::chrono::duration<double, std::micro> us = std::chrono::steady_clock::now() - start;

    double squares = 0;
    for (float value : snapshot)
        squares += double(value) * value;
    printf("%.0f us a step, checksum %.5f\n", us.count() / steps, squares / g.n);
}
