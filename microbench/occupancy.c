#include "microbench/occupancy.h"

#include "microbench/runtime.h"

enum { SHARED_UNIT_BYTES = 128, CARVEOUT_BYTES = 64 << 10, MOST_SHARED_BYTES = 40 << 10 };

struct wg_error *wg_fitting_apply(const struct wg_fitting *fitting)
{
    return wg_error_from_cuda(cudaFuncSetAttribute(fitting->kernel,
                                                   cudaFuncAttributePreferredSharedMemoryCarveout,
                                                   fitting->carveout_percent),
                              "set a probe's carve-out");
}

/* The driver may grant a larger carve-out than the occupancy calculator assumes, so count. */
static struct wg_error *count_resident(const struct wg_device *device, uint32_t threads,
                                       struct wg_census *census, const struct wg_fitting *fitting,
                                       uint32_t *resident)
{
    struct wg_fitting counter = *fitting;
    counter.kernel = wg_census_kernel();
    WG_TRY(wg_fitting_apply(&counter));
    struct wg_census counts;
    dim3 grid = {(fitting->resident_blocks + 1) * device->sm_count, 1, 1}, block = {threads, 1, 1};
    WG_TRY_CUDA(cudaMemset(census, 0, sizeof counts), "clear GPU memory");
    WG_TRY_CUDA(cudaLaunchKernel(counter.kernel, grid, block, (void *[]){&census},
                                 fitting->shared_bytes, 0),
                "count resident blocks");
    WG_TRY_CUDA(cudaMemcpy(&counts, census, sizeof counts, cudaMemcpyDeviceToHost),
                "count resident blocks");
    *resident = (counts.most + device->sm_count - 1) / device->sm_count;
    return NULL;
}

struct wg_error *wg_fitting_find(const struct wg_device *device, const struct wg_probe *probe,
                                 struct wg_census *census, struct wg_fitting *fitting)
{
    *fitting = (struct wg_fitting){
        .kernel = probe->loads + probe->stores ? wg_memory_kernel(probe) : wg_compute_kernel(probe),
        .carveout_percent = cudaSharedmemCarveoutDefault,
    };
    if (!fitting->kernel)
        return wg_error_create("no probe kernel of kind %u has %u loads and %u stores of %u bytes",
                               probe->kind, probe->loads, probe->stores, probe->width_bytes);
    int most;
    WG_TRY(wg_fitting_apply(fitting));
    WG_TRY_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&most, fitting->kernel,
                                                              (int)probe->threads, 0),
                "find a probe's occupancy");
    fitting->resident_blocks = most;
    uint32_t wanted = probe->resident_blocks;
    if (wanted == 0 || wanted >= fitting->resident_blocks)
        return NULL;
    fitting->resident_blocks = wanted;
    if (probe->blocks * probe->repeats <= wanted * device->sm_count)
        return NULL; /* One wave spreads evenly by itself. */

    /* A small carve-out, since a shrunken L1 would be a second effect. */
    fitting->carveout_percent = (int)(100ULL * CARVEOUT_BYTES / device->shared_bytes_per_sm);
    fitting->carveout_bytes = CARVEOUT_BYTES;
    uint32_t bytes = CARVEOUT_BYTES / (wanted + 1) + SHARED_UNIT_BYTES;
    uint32_t resident = most;
    for (; resident > wanted && bytes <= MOST_SHARED_BYTES; bytes += bytes / 32) {
        fitting->shared_bytes = bytes - device->reserved_shared_bytes_per_block;
        WG_TRY(count_resident(device, probe->threads, census, fitting, &resident));
    }
    fitting->resident_blocks = resident < (uint32_t)most ? resident : (uint32_t)most;
    return NULL;
}
