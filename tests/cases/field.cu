// Situations that people report from real codes. Usage: field MODE. README.md has the right
// answers. A kernel named *_after is the hand-cured twin of the one before it.
#include "harness.cuh"
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

constexpr size_t M = 1 << 20;
template <class T = float> T *array(size_t count)
{
    return (T *)noise((count * sizeof(T) + 1023) / 1024 * 1024);
}

// A population that shrinks, so that every step has a grid of its own.
KERNEL survivors(const float *records, float *out, size_t n)
{
    size_t i = thread_index();
    if (i < n)
        out[i] = records[8 * i];
}
void shrinking()
{
    float *records = array(64 * M), *out = array(8 * M);
    for (size_t step = 0, n = 8 * M; step < 600; step++, n -= 1000)
        survivors<<<(n + 255) / 256, 256>>>(records, out, n);
}

// One kernel and one grid for a packed and a strided array, while another argument never repeats.
KERNEL relax(const float *in, float *out, int stride, float time)
{
    size_t i = thread_index();
    out[i] = in[i * stride] * time;
}
void stepped()
{
    float *in = array(64 * M), *out = array(16 * M);
    for (int step = 1; step <= 20; step++)
        for (int stride : {1, 1, 4})
            relax<<<M / 16, 256>>>(in, out, stride, step * .1f + stride);
}

// A run that leaves a file behind, and does a hundredth of the work when it finds one.
void restart()
{
    bool is_first = open("restart.dat", O_CREAT | O_EXCL | O_WRONLY, 0644) >= 0;
    float *records = array(64 * M), *out = array(8 * M);
    TIME(survivors, M / 32, 256, records, out, is_first ? 8 * M : 8 * M / 100);
    FILE *log = fopen("runs.log", "a");
    fputs("ran\n", log);
    fclose(log);
}

// One launch of over half a second.
KERNEL sweeps(const float *records, float *out, int count)
{
    size_t i = thread_index();
    float sum = 0;
    for (int k = 0; k < count; k++)
        sum += records[8 * ((i + k * 65536ul) % (16 * M))];
    out[i] = sum;
}
void lengthy()
{
    float *records = array(128 * M), *out = array(16 * M);
    sweeps<<<M / 16, 256>>>(records, out, 4000);
}

__constant__ float constant_table[256];
KERNEL lookup_before(const unsigned *key, float *out)
{
    size_t i = thread_index();
    out[i] = constant_table[key[i] & 255] + constant_table[key[i] >> 8 & 255];
}
KERNEL lookup_after(const unsigned *key, float *out, const float *__restrict__ table)
{
    size_t i = thread_index();
    out[i] = table[key[i] & 255] + table[key[i] >> 8 & 255];
}
void table()
{
    unsigned *key = array<unsigned>(16 * M);
    float *out = array(16 * M), *values = array(256);
    TIME(lookup_before, M / 16, 256, key, out);
    TIME(lookup_after, M / 16, 256, key, out, values);
}

// Taking a parameter's address copies it to each thread's stack. No register is spilled.
struct Taps {
    float weight[32];
};
__device__ __noinline__ float filter(const Taps &taps, const float *at, int count)
{
    float sum = 0;
    for (int k = 0; k < count; k++)
        sum += taps.weight[k] * at[k];
    return sum;
}
KERNEL fir_before(Taps taps, const float *in, float *out, int count)
{
    out[thread_index()] = filter(taps, in + thread_index(), count);
}
KERNEL fir_after(const __grid_constant__ Taps taps, const float *in, float *out, int count)
{
    out[thread_index()] = filter(taps, in + thread_index(), count);
}
void stack()
{
    float *in = array(17 * M), *out = array(16 * M);
    TIME(fir_before, M / 16, 256, Taps{{1, 2, 3, 4}}, in, out, 4);
    TIME(fir_after, M / 16, 256, Taps{{1, 2, 3, 4}}, in, out, 4);
}

// Particles sorted by cell: all lanes of a warp add to one address.
KERNEL deposit_before(const double *charge, double *density)
{
    atomicAdd(density + thread_index() / 32, charge[thread_index()]);
}
KERNEL deposit_after(const double *charge, double *density)
{
    double sum = charge[thread_index()];
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(density + thread_index() / 32, sum);
}
void atomics()
{
    double *charge = array<double>(16 * M), *density = array<double>(M);
    TIME(deposit_before, M / 16, 256, charge, density);
    TIME(deposit_after, M / 16, 256, charge, density);
}

// Thousands of dependent launches of a few microseconds each.
KERNEL diagonal(float *cells, int n, int d)
{
    int x = thread_index() + 1, y = d - x;
    if (x < n && y > 0 && y < n)
        cells[y * n + x] = .5f * (cells[y * n + x - 1] + cells[(y - 1) * n + x]);
}
void launches()
{
    const int n = 1024;
    float *cells = array(n * n);
    for (int pass = 0; pass < 10; pass++)
        for (int d = 2; d < 2 * n - 1; d++) {
            diagonal<<<n / 128, 128>>>(cells, n, d);
            CHECK(cudaDeviceSynchronize());
        }
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)();
    } modes[] = {{"shrinking", shrinking}, {"stepped", stepped},  {"restart", restart},
                 {"lengthy", lengthy},     {"table", table},      {"stack", stack},
                 {"atomics", atomics},     {"launches", launches}};
    for (auto &mode : modes)
        if (argc == 2 && !strcmp(argv[1], mode.name)) {
            mode.run();
            CHECK(cudaDeviceSynchronize());
            return 0;
        }
    fputs("usage: field MODE\n", stderr);
    return 2;
}
