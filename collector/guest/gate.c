#include "collector/guest/gate.h"

#include <pthread.h>
#include <time.h>

#include "collector/guest/idle.h"

enum { LOCK_PATIENCE_S = 1, MAX_REFUSALS = 6 };
static const double glance_s = 1e-3;

/* Readers go first, so a launch that others depend on never queues behind a closing thread. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local enum { OUTSIDE, PASSING, CLOSED } position;
static atomic_int captures, refusals;
static atomic_uint suspect_devices; /* A bit for each ordinal, modulo 32. */

static bool passes_gate(enum wg_api_kind kind)
{
    return kind >= WG_API_LAUNCH && kind <= WG_API_CAPTURE_BEGIN;
}

void wg_gate_enter(enum wg_api_kind kind)
{
    if (passes_gate(kind) && position == OUTSIDE && pthread_rwlock_rdlock(&gate) == 0)
        position = PASSING;
}

void wg_gate_leave(enum wg_api_kind kind, CUresult result)
{
    if (kind == WG_API_CAPTURE_BEGIN && result == CUDA_SUCCESS)
        captures++;
    bool ended = result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                 result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    if (kind == WG_API_CAPTURE_END && ended)
        captures--;
    if (kind == WG_API_STREAM_BLOCKER || kind == WG_API_GRAPH_LAUNCH)
        wg_gate_suspect();
    if (passes_gate(kind) && position != OUTSIDE) {
        position = OUTSIDE;
        pthread_rwlock_unlock(&gate);
    }
}

static unsigned device_bit(void)
{
    return 1U << (unsigned)wg_driver_current_device() % 32;
}

void wg_gate_suspect(void)
{
    suspect_devices |= device_bit();
}

bool wg_gate_await(CUcontext context, double patience_s)
{
    return wg_await_idle(context, patience_s);
}

static bool lock_out_others(void)
{
    if (position == PASSING) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += LOCK_PATIENCE_S;
        pthread_rwlock_unlock(&gate);
        if (pthread_rwlock_timedwrlock(&gate, &deadline) == 0)
            position = CLOSED;
        else
            pthread_rwlock_rdlock(&gate);
    }
    return position == CLOSED;
}

static void reopen(void)
{
    pthread_rwlock_unlock(&gate);
    pthread_rwlock_rdlock(&gate);
    position = PASSING;
}

static const char *settle(CUcontext context, double patience_s)
{
    if (captures > 0)
        return "a stream was being captured";
    unsigned device = device_bit();
    if (!(suspect_devices & device))
        return wg_driver.cuCtxSynchronize() ? "an earlier kernel had failed" : NULL;
    /* Once waiting has often been in vain, only an idle GPU will do. */
    if (!wg_gate_await(context, refusals < MAX_REFUSALS ? patience_s : glance_s)) {
        refusals++;
        return "earlier work was still running, and may have been waiting for it";
    }
    suspect_devices &= ~device;
    return NULL;
}

const char *wg_gate_close(CUcontext context, double patience_s)
{
    if (!lock_out_others())
        return "other threads kept launching";
    const char *obstacle = settle(context, patience_s);
    if (obstacle)
        reopen();
    return obstacle;
}

void wg_gate_alone(void (*work)(void))
{
    bool was_closed = position == CLOSED;
    /* The first try may have waited out another thread's snapshot. */
    if (!lock_out_others())
        lock_out_others();
    work();
    if (position == CLOSED && !was_closed)
        reopen();
}

bool wg_gate_is_capturing(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (captures > 0 && stream != CU_STREAM_LEGACY)
        wg_driver.cuStreamIsCapturing(stream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void wg_gate_if_open(void (*work)(void))
{
    if (pthread_rwlock_tryrdlock(&gate) == 0) {
        work();
        pthread_rwlock_unlock(&gate);
    }
}
