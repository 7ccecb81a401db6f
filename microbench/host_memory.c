/* Times copies of pageable memory, and what it costs to pin it, by the host's clock. */
#include "microbench/host.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "microbench/sweep.h"

enum {
    TINY_BYTES = 8,
    SMALL_BYTES = WG_MIB,
    LARGE_BYTES = 64 * WG_MIB,
    TRIES = 3,
    TINY_TRIES = 32,
    BUDGET_US = 400000,
};

/* For buffers of one size: the best times of copies, which programs repeat, and the worst of
 * pinning, which they do once. */
struct times {
    size_t bytes;
    double to_device_us, to_host_us, register_us;
};

static struct times no_times(size_t bytes)
{
    return (struct times){bytes, INFINITY, INFINITY, 0};
}

static double us_since(double start_s)
{
    return 1e6 * (wg_clock_s() - start_s);
}

static struct wg_error *time_copies(void *host, void *device, struct times *best)
{
    double start_s = wg_clock_s();
    WG_TRY_CUDA(cudaMemcpy(device, host, best->bytes, cudaMemcpyHostToDevice), "copy to the GPU");
    WG_TRY_CUDA(cudaStreamSynchronize(0), "copy to the GPU");
    best->to_device_us = fmin(best->to_device_us, us_since(start_s));
    start_s = wg_clock_s();
    WG_TRY_CUDA(cudaMemcpy(host, device, best->bytes, cudaMemcpyDeviceToHost), "copy from the GPU");
    best->to_host_us = fmin(best->to_host_us, us_since(start_s));
    return NULL;
}

static void time_pinning(void *host, struct times *best)
{
    double start_s = wg_clock_s();
    if (!cudaHostRegister(host, best->bytes, cudaHostRegisterDefault) && !cudaHostUnregister(host))
        best->register_us = fmax(best->register_us, us_since(start_s));
    cudaGetLastError(); /* A refusal is not the next probe's. */
}

static struct wg_error *time_buffer(void *device, struct times *best)
{
    WG_AUTO_FREE char *host = wg_allocate(best->bytes, 1);
    memset(host, 1, best->bytes); /* Its pages exist from here on. */
    WG_TRY(time_copies(host, device, best));
    time_pinning(host, best);
    return NULL;
}

static double finite_or_0(double cost)
{
    return isfinite(cost) && cost > 0 ? cost : 0;
}

/* Of the large buffer, beyond a call's fixed cost. */
static double bytes_per_us(double fixed_us, double large_us)
{
    return finite_or_0(LARGE_BYTES / (large_us - fixed_us));
}

struct wg_error *wg_measure_host_memory(void *device, struct wg_host_costs *costs)
{
    struct times tiny = no_times(TINY_BYTES), small = no_times(SMALL_BYTES),
                 large = no_times(LARGE_BYTES);
    char word[TINY_BYTES] = {0};
    for (int i = 0; i < TINY_TRIES; i++)
        WG_TRY(time_copies(word, device, &tiny));
    double start_s = wg_clock_s();
    for (int i = 0; i < TRIES && us_since(start_s) < BUDGET_US; i++) {
        WG_TRY(time_buffer(device, &small));
        WG_TRY(time_buffer(device, &large));
    }
    costs->to_device_us = tiny.to_device_us;
    costs->to_host_us = tiny.to_host_us;
    costs->pageable_to_device_bytes_per_us = bytes_per_us(tiny.to_device_us, large.to_device_us);
    costs->pageable_to_host_bytes_per_us = bytes_per_us(tiny.to_host_us, large.to_host_us);
    costs->register_us = finite_or_0(small.register_us);
    costs->register_bytes_per_us = bytes_per_us(small.register_us, large.register_us);
    return NULL;
}
