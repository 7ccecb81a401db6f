#include "collector/cupti/timing.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "collector/cupti/activity.h"
#include "collector/cupti/api.h"
#include "collector/guest/aside.h"
#include "collector/guest/gate.h"
#include "collector/guest/spool_writer.h"

enum { FLUSH_PERIOD_US = 200000, FREE_FLUSHES = 64, LONG_SERIES = 2048, PATIENCE_S = 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, flusher_lock = PTHREAD_MUTEX_INITIALIZER;
static bool may_overlap, wants_concurrent, is_concurrent, has_ended;
static atomic_bool has_streams, has_unflushed, has_waited;
static uintptr_t busy_queue; /* The one stream used since the context was last idle, or 0. */

/* Read-locked through each call in which the driver may launch a kernel of its own. */
static pthread_rwlock_t timer_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local bool holds_timer;

void wg_timing_hold(void)
{
    holds_timer = holds_timer || pthread_rwlock_rdlock(&timer_lock) == 0;
}

void wg_timing_release(void)
{
    if (holds_timer)
        pthread_rwlock_unlock(&timer_lock);
    holds_timer = false;
}

static CUpti_ActivityKind timer_kind(bool concurrent)
{
    return concurrent ? CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL : CUPTI_ACTIVITY_KIND_KERNEL;
}

/* CUPTI crashes if a launch ends with another timer than it began with. A call that outlasts the
 * patience is past its launch and waits for the GPU, perhaps for the very kernel that comes next.
 */
static void use_timer(bool concurrent)
{
    if (concurrent == is_concurrent)
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_S;
    bool is_locked = pthread_rwlock_timedwrlock(&timer_lock, &deadline) == 0;
    wg_cupti.cuptiActivityDisable(timer_kind(is_concurrent));
    wg_cupti.cuptiActivityEnable(timer_kind(concurrent));
    is_concurrent = concurrent;
    if (is_locked)
        pthread_rwlock_unlock(&timer_lock);
}

static void use_wanted_timer(void)
{
    pthread_mutex_lock(&lock);
    use_timer(wants_concurrent);
    pthread_mutex_unlock(&lock);
}

/* Unlocks first, since other threads may need the lock to get out of their launches. */
static void unlock_with_timer(bool concurrent)
{
    wants_concurrent = concurrent;
    bool changes = concurrent != is_concurrent;
    pthread_mutex_unlock(&lock);
    if (changes)
        wg_gate_alone(use_wanted_timer);
    has_unflushed = true;
}

static void flush_finished(void)
{
    wg_cupti.cuptiActivityFlushAll(0);
    wg_spool_flush();
}

void wg_timing_flush(bool is_final)
{
    has_unflushed = false;
    if (is_final) {
        pthread_mutex_lock(&flusher_lock);
        has_ended = true;
        pthread_mutex_unlock(&flusher_lock);
        wg_cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    }
    flush_finished();
}

/* Keeps the spool fresh in case the program is killed. */
static void *flush_periodically(void *unused)
{
    for (bool goes_on = true; goes_on;) {
        usleep(FLUSH_PERIOD_US);
        pthread_mutex_lock(&flusher_lock);
        goes_on = !has_ended;
        if (goes_on)
            wg_gate_if_open(flush_finished);
        pthread_mutex_unlock(&flusher_lock);
    }
    return unused;
}

bool wg_timing_start(void)
{
    CUptiResult result = wg_activity_register();
    /* Unless some other kind stays on, kernels after a counted one yield no records. */
    if (!result)
        result = wg_cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);
    if (!result)
        result = wg_cupti.cuptiActivityEnable(timer_kind(false));
    if (result)
        wg_spool_fail("CUPTI cannot time kernels: %s", wg_cupti_text(result));
    else
        wg_run_detached(flush_periodically, NULL);
    return !result;
}

/* The serial timer slows each launch call, which adds up in a long series of small kernels. The
 * concurrent timer errs only when blocks are many. */
static bool is_small_and_frequent(const struct wg_call *call)
{
    const uint32_t *grid = call->shape->record.grid;
    const struct wg_device *device = &wg_driver_device(call->binding.device)->device;
    return call->shape->launches > LONG_SERIES &&
           (uint64_t)grid[0] * grid[1] * grid[2] <= device->sm_count;
}

bool wg_timing_prepare(const struct wg_call *call)
{
    static _Thread_local char thread_identity;
    static unsigned small_streak;
    /* The legacy stream has the same small handle on every GPU. */
    uintptr_t queue = call->stream == CU_STREAM_PER_THREAD
                          ? (uintptr_t)&thread_identity
                          : (uintptr_t)call->stream + (uintptr_t)call->binding.device * 4;
    bool could_have_partner = has_streams || call->stream != CU_STREAM_LEGACY;
    bool may_wait = call->binding.code->record.traits & WG_CODE_MAY_WAIT;
    pthread_mutex_lock(&lock);
    may_overlap |= (busy_queue && busy_queue != queue) || (may_wait && could_have_partner);
    busy_queue = queue;
    small_streak = is_small_and_frequent(call) ? small_streak + 1 : 0;
    bool concurrent = may_overlap || small_streak > LONG_SERIES;
    unlock_with_timer(concurrent);
    return concurrent;
}

void wg_timing_prepare_graph(void)
{
    pthread_mutex_lock(&lock);
    may_overlap = true;
    unlock_with_timer(true);
}

void wg_timing_borrow_serial(bool borrow)
{
    pthread_mutex_lock(&lock);
    use_timer(!borrow && may_overlap);
    pthread_mutex_unlock(&lock);
}

void wg_timing_saw_new_stream(void)
{
    has_streams = true;
}

/* A program that is about to fault or to call _exit has usually just synchronised. */
void wg_timing_saw_synchronize(bool whole_context)
{
    static atomic_uint flushes;
    has_waited = true;
    if (whole_context) {
        pthread_mutex_lock(&lock);
        busy_queue = 0;
        pthread_mutex_unlock(&lock);
    }
    if (has_unflushed && flushes < FREE_FLUSHES) {
        flushes++;
        has_unflushed = false;
        wg_gate_if_open(flush_finished);
    }
}

void wg_timing_saw_blocking_copy(void)
{
    has_waited = true;
}

bool wg_timing_has_waited(void)
{
    return has_waited && atomic_exchange(&has_waited, false);
}

void wg_timing_saw_managed_memory(void)
{
    static atomic_flag is_watching = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_watching))
        return;
    CUpti_ActivityUnifiedMemoryCounterConfig faults = {
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
        .kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
        .enable = 1,
    };
    CUptiResult result = wg_cupti.cuptiActivityConfigureUnifiedMemoryCounter(&faults, 1);
    if (!result)
        result = wg_cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    if (result)
        wg_spool_note(0,
                      "The program uses managed memory, but CUPTI does not report its page faults "
                      "(%s), so measured times may include page migration.",
                      wg_cupti_text(result));
}
