#include "collector/guest/aside.h"

#include <pthread.h>
#include <signal.h>

_Thread_local bool wg_is_in_collector;

struct errand {
    CUcontext context;
    void (*work)(void *argument);
    void *argument;
};

static bool start(pthread_t *thread, void *(*work)(void *argument), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(thread, NULL, work, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

static void *run_errand(void *argument)
{
    const struct errand *errand = argument;
    wg_is_in_collector = true;
    wg_driver.cuCtxSetCurrent(errand->context);
    errand->work(errand->argument);
    wg_driver.cuCtxSetCurrent(NULL);
    return NULL;
}

bool wg_run_aside(CUcontext context, void (*work)(void *argument), void *argument)
{
    pthread_t thread;
    struct errand errand = {context, work, argument};
    if (!start(&thread, run_errand, &errand))
        return false;
    int cancelling;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    pthread_join(thread, NULL);
    pthread_setcancelstate(cancelling, NULL);
    return true;
}

bool wg_run_detached(void *(*work)(void *argument), void *argument)
{
    pthread_t thread;
    return start(&thread, work, argument) && pthread_detach(thread) == 0;
}
