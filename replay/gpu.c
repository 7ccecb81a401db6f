#include "replay/gpu.h"

#include <string.h>

#include "base/uuid.h"
#include "collector/guest/spool_writer.h"
#include "replay/report.h"

struct wg_replay_gpu wg_replay_gpu;

bool wg_replay_driver_load(void)
{
    struct wg_error *error = wg_cuda_load();
    if (error)
        wg_spool_fail("%s", error->message);
    wg_error_destroy(error);
    return !error && wg_driver_load();
}

static int find_device(const char *wanted)
{
    int count = 0;
    wg_cuda.cuDeviceGetCount(&count);
    for (int device = 0; device < count; device++) {
        CUuuid uuid = {0};
        char text[sizeof((struct wg_job){0}).uuid];
        wg_driver.cuDeviceGetUuid_v2(&uuid, device);
        wg_uuid_format(uuid.bytes, text);
        if (strcmp(text, wanted) == 0)
            return device;
    }
    return -1;
}

bool wg_replay_gpu_open(const char *uuid, void (*warm_up)(int device), struct wg_job_report *end)
{
    if (wg_replay_gpu.context)
        return true;
    CUcontext context = NULL;
    int device = find_device(uuid);
    if (device < 0)
        return wg_job_fail(end, WG_REPLAY_HOPELESS, "the replay process does not see its GPU");
    CUresult result = wg_cuda.cuDevicePrimaryCtxRetain(&context, device);
    end->was_shut_out = result != CUDA_SUCCESS;
    if (!wg_job_check(end, result ? result : wg_driver.cuCtxSetCurrent(context), "use the GPU"))
        return false;
    wg_replay_gpu = (struct wg_replay_gpu){context, device};
    if (warm_up)
        warm_up(device);
    return true;
}
