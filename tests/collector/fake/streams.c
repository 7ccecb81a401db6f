/* A host function holds up all work of the fake driver until it returns. */
#include <cupti.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/collector/fake/fake.h"

enum { LAUNCH_HOST_FUNC_V2 = 831, POLL_US = 100 };

static CUhostFn _Atomic host_function;

static void *run_host_function(void *argument)
{
    host_function(argument);
    host_function = NULL;
    return NULL;
}

CUresult cuLaunchHostFunc_v2(CUstream stream, CUhostFn function, void *argument, unsigned mode)
{
    struct fake_call call = fake_enter(LAUNCH_HOST_FUNC_V2, NULL);
    pthread_t thread;
    host_function = function;
    bool has_failed =
        pthread_create(&thread, NULL, run_host_function, argument) || pthread_detach(thread);
    return fake_leave(call, has_failed ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS);
}

void fake_await_host_function(void)
{
    while (host_function)
        usleep(POLL_US);
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    *event = NULL;
    return flags & CU_EVENT_DISABLE_TIMING ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event)
{
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event)
{
    return host_function ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}
