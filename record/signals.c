#include "record/signals.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

static sigset_t held, original_mask;
static int hold_depth;

void wg_signals_hold(void)
{
    static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    if (hold_depth++ > 0)
        return;
    sigemptyset(&held);
    for (size_t i = 0; i < WG_COUNT(passed_on); i++) {
        struct sigaction action;
        if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* nohup */
            sigaddset(&held, passed_on[i]);
    }
    sigaddset(&held, WG_ORPHANED_SIGNAL);
    sigaddset(&held, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigset_t blocked = held;
    sigaddset(&blocked, SIGXFSZ); /* So that a write past the limit fails like any other. */
    pthread_sigmask(SIG_BLOCK, &blocked, &original_mask);
}

/* These stay blocked, so that none ends warpgauge between two runs. */
static const int never_fatal[] = {SIGXFSZ, SIGUSR1, SIGUSR2};

void wg_signals_release(void)
{
    if (--hold_depth > 0)
        return;
    sigset_t mask = original_mask;
    for (size_t i = 0; i < WG_COUNT(never_fatal); i++)
        sigaddset(&mask, never_fatal[i]);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void wg_signals_restore(void)
{
    sigset_t mask = original_mask;
    for (size_t i = 0; i < WG_COUNT(never_fatal); i++)
        sigdelset(&mask, never_fatal[i]);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

static struct wg_signal describe(int number, const siginfo_t *info)
{
    if (number <= 0)
        return (struct wg_signal){0};
    return (struct wg_signal){
        .number = number,
        .asks_to_stop = number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2,
        .is_for_program =
            number != SIGCHLD && number != WG_ORPHANED_SIGNAL && info->si_code != SI_KERNEL,
    };
}

struct wg_signal wg_signals_await(long timeout_ns)
{
    siginfo_t info;
    return describe(sigtimedwait(&held, &info, &(struct timespec){0, timeout_ns}), &info);
}

int wg_signals_pending(void)
{
    int stop = 0;
    for (struct wg_signal came; (came = wg_signals_await(0)).number;)
        stop = came.asks_to_stop ? came.number : stop;
    return stop;
}

int wg_shell_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? WG_SIGNAL_STATUS + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

int wg_run_guarded(int (*work)(void *context), void *context)
{
    wg_signals_hold();
    pid_t worker = fork();
    if (worker <= 0) {
        if (worker == 0)
            prctl(PR_SET_PDEATHSIG, WG_ORPHANED_SIGNAL);
        wg_signals_release();
        return work(context);
    }
    int status = 0;
    while (waitpid(worker, &status, WNOHANG) == 0) {
        siginfo_t info;
        struct wg_signal came = describe(sigwaitinfo(&held, &info), &info);
        if (came.is_for_program)
            kill(worker, came.number);
    }
    return wg_shell_status(status);
}
