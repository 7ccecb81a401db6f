/* What a build without the CUDA Toolkit says when asked to use a GPU. */
#include "microbench/gpu.h"
#include "microbench/microbench.h"

struct wg_error *wg_gpu_count(int *count)
{
    *count = 0;
    return wg_error_create("this warpgauge was built without the CUDA Toolkit, so it can read "
                           "profiles but cannot use a GPU");
}

struct wg_error *wg_gpu_describe(int ordinal, struct wg_device *device)
{
    *device = (struct wg_device){0};
    return wg_gpu_count(&ordinal);
}

struct wg_error *wg_microbench_run(int ordinal, wg_microbench_progress *progress,
                                   struct wg_sample **samples, size_t *sample_count,
                                   struct wg_host_costs *host, struct wg_notes *notes)
{
    (void)progress, (void)host, (void)notes;
    *samples = NULL;
    *sample_count = 0;
    return wg_gpu_count(&ordinal);
}
