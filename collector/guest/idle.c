#include "collector/guest/idle.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "collector/guest/aside.h"

enum { POLL_US = 50, MAX_WAITERS = 16 };

static bool await_event(CUcontext context, double patience_s)
{
    CUevent idle;
    if (wg_driver.cuEventCreate(&idle, CU_EVENT_DISABLE_TIMING))
        return false;
    CUresult result = wg_driver.cuCtxRecordEvent(context, idle);
    double deadline_s = wg_clock_s() + patience_s;
    if (result == CUDA_SUCCESS)
        while ((result = wg_driver.cuEventQuery(idle)) == CUDA_ERROR_NOT_READY &&
               wg_clock_s() < deadline_s)
            usleep(POLL_US);
    wg_driver.cuEventDestroy(idle);
    return result == CUDA_SUCCESS;
}

/* A thread that synchronizes, and is left behind if that takes too long. */
struct waiter {
    CUcontext context;
    _Atomic CUresult result;
    atomic_int owners;
};

static atomic_int waiter_count;

static void release(struct waiter *waiter)
{
    if (--waiter->owners == 0) {
        free(waiter);
        waiter_count--;
    }
}

static void *synchronize(void *argument)
{
    struct waiter *waiter = argument;
    wg_is_in_collector = true;
    CUresult result = wg_driver.cuCtxSetCurrent(waiter->context);
    waiter->result = result ? result : wg_driver.cuCtxSynchronize();
    release(waiter);
    return NULL;
}

static bool await_thread(CUcontext context, double patience_s)
{
    struct waiter *waiter = waiter_count < MAX_WAITERS ? malloc(sizeof *waiter) : NULL;
    if (!waiter)
        return false;
    *waiter = (struct waiter){context, CUDA_ERROR_NOT_READY, .owners = 2};
    if (!wg_run_detached(synchronize, waiter)) {
        free(waiter);
        return false;
    }
    waiter_count++;
    double deadline_s = wg_clock_s() + patience_s;
    while (waiter->result == CUDA_ERROR_NOT_READY && wg_clock_s() < deadline_s)
        usleep(POLL_US);
    bool is_idle = waiter->result == CUDA_SUCCESS;
    release(waiter);
    return is_idle;
}

bool wg_await_idle(CUcontext context, double patience_s)
{
    return wg_driver.cuCtxRecordEvent ? await_event(context, patience_s)
                                      : await_thread(context, patience_s);
}
