/* The yardstick for the workloads: the bandwidth of a plain copy on this GPU. */
#include "kernels/copy/copy.h"
#include "kernels/harness/gpu.h"
#include "kernels/harness/result.h"

#include <stdio.h>
#include <string.h>

static const size_t array_bytes = (size_t)1 << 30;

static void step(void *state)
{
    void **arrays = state;
    wg_copy_launch(arrays[0], arrays[1], array_bytes);
}

static const char help[] =
    "Usage: warpgauge-copy\n"
    "Times a copy of 1 GiB on the GPU. It has no options, and no CPU variant.";

int main(int argc, char **argv)
{
    if (argc > 1) {
        if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0)
            wg_exit_usage("unexpected argument '%s'; there are no options", argv[1]);
        puts(help);
        return 0;
    }
    const double moved_bytes = 2.0 * array_bytes;
    wg_gpu_require(moved_bytes);
    void *arrays[] = {wg_gpu_allocate(array_bytes), wg_gpu_allocate(array_bytes)};
    wg_result_set_label("copy");
    wg_result_timing((struct wg_timing){"step", wg_gpu_time_steps(step, arrays, 20), 1, "copies/s",
                                        moved_bytes});
    wg_gpu_free(arrays[0]);
    wg_gpu_free(arrays[1]);
    return 0;
}
