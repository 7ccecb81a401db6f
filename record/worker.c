#include "record/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "collector/spool/config.h"
#include "record/environment.h"
#include "record/progress.h"

enum { PREPARING_S = 120, SPOOLING_S = 10 };
static const double poll_s = 0.1;

/* Linux maps libraries below the room that it leaves for the stack. This much puts them well below
 * where the profiled program has its own, and its GPU memory. */
static const rlim_t vast_stack_bytes = (rlim_t)8 << 40;

static void execute(char *const *argv, char *const *environment, int channel, pid_t parent)
{
    struct rlimit stack;
    sigset_t only_file_size;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0); /* Ctrl-C is for the program and for warpgauge. */
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = MIN(vast_stack_bytes, stack.rlim_max);
    setrlimit(RLIMIT_STACK, &stack);
    sigemptyset(&only_file_size);
    sigaddset(&only_file_size, SIGXFSZ);
    sigprocmask(SIG_SETMASK, &only_file_size, NULL);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC); /* For a kernel's printf. */
    if (getppid() == parent && dup2(channel, STDIN_FILENO) >= 0 &&
        dup2(nowhere, STDOUT_FILENO) >= 0 && dup2(nowhere, STDERR_FILENO) >= 0)
        execve(argv[0], argv, environment);
    _exit(EXIT_FAILURE);
}

static char **environment_of(const struct wg_crew *crew, char *spool, char *visible)
{
    /* A core file of the GPU would hold the user's data. One stream needs one connection, and a
     * context with fewer starts sooner. */
    return wg_environment_with(
        (char *[]){spool, "CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH",
                   "CUDA_ENABLE_COREDUMP_ON_EXCEPTION", "CUDA_DEVICE_WAITS_ON_EXCEPTION",
                   "CUDA_MODULE_LOADING", "CUDA_DEVICE_MAX_CONNECTIONS=1",
                   crew->gpu.has_visible_devices ? visible : "CUDA_VISIBLE_DEVICES", NULL});
}

void wg_crew_start(struct wg_crew *crew, enum wg_replay_role role)
{
    int ends[2];
    if (crew->workers[role].pid || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return;
    WG_AUTO_FREE char *spool = wg_format(WG_SPOOL_VARIABLE "=%s", crew->setup->spool_folder);
    WG_AUTO_FREE char *visible = wg_format("CUDA_VISIBLE_DEVICES=%s", crew->gpu.visible_devices);
    WG_AUTO_FREE char **environment = environment_of(crew, spool, visible);
    char *argv[] = {(char *)crew->setup->program, (char *)wg_replay_role_name(role), NULL};
    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        execute(argv, environment, ends[1], parent);
    close(ends[1]);
    if (pid > 0)
        crew->workers[role] = (struct wg_worker){.pid = pid, .channel = ends[0]};
    else
        close(ends[0]);
}

/* One that somebody else has reaped is not signalled: its number may be another's by now. */
static void kill_worker(struct wg_worker *worker)
{
    siginfo_t state;
    if (worker->pid && waitid(P_PID, worker->pid, &state, WEXITED | WNOHANG | WNOWAIT) == 0)
        kill(worker->pid, SIGKILL);
}

static void end_worker(struct wg_worker *worker)
{
    if (!worker->pid)
        return;
    kill_worker(worker);
    TEMP_FAILURE_RETRY(waitpid(worker->pid, NULL, 0));
    close(worker->channel);
    *worker = (struct wg_worker){0};
}

void wg_crew_send(struct wg_crew *crew, enum wg_replay_role role, struct wg_job *job,
                  struct wg_attached files)
{
    struct wg_worker *worker = &crew->workers[role];
    memcpy(job->uuid, crew->gpu.uuid, sizeof job->uuid);
    if (!worker->pid || !wg_channel_send(worker->channel, job, sizeof *job, files)) {
        end_worker(worker);
        wg_crew_start(crew, role);
        if (worker->pid)
            wg_channel_send(worker->channel, job, sizeof *job, files);
    }
    worker->has_worked = worker->pid != 0;
    worker->deadline_s = wg_clock_s() + PREPARING_S;
}

static struct wg_job_report lose(struct wg_worker *worker, enum wg_replay_outcome outcome,
                                 const char *reason)
{
    struct wg_job_report end = {WG_JOB_ENDED, .outcome = outcome, .is_last = true};
    snprintf(end.reason, sizeof end.reason, "%s", reason);
    end_worker(worker);
    return end;
}

static struct wg_job_report await(struct wg_crew *crew, struct wg_worker *worker,
                                  const char *activity)
{
    for (struct wg_job_report report;;) {
        if (crew->setup->is_cancelled)
            return lose(worker, WG_REPLAY_HOPELESS, "warpgauge was interrupted");
        if (crew->setup->shows_progress)
            wg_progress_show(activity);
        if (!wg_channel_receive(worker->pid ? worker->channel : -1, &report, sizeof report, NULL,
                                poll_s)) {
            if (!worker->pid || errno != ETIMEDOUT)
                return lose(worker, WG_REPLAY_BROKEN, "the replay process died");
            if (wg_clock_s() > worker->deadline_s)
                return lose(worker, WG_REPLAY_HUNG,
                            "its replay did not end; it may wait for something outside itself");
            continue;
        }
        worker->is_spooling = report.event == WG_JOB_ENDED && report.is_spooling;
        bool is_timed = report.event == WG_JOB_RUNS || report.event == WG_JOB_TRIAL_BEGAN;
        worker->deadline_s = wg_clock_s() + (is_timed ? report.patience_s : PREPARING_S);
        if (report.event != WG_JOB_RUNS && report.event != WG_JOB_PREPARES &&
            report.event != WG_JOB_SPOOLED)
            return report;
    }
}

struct wg_job_report wg_crew_await(struct wg_crew *crew, enum wg_replay_role role,
                                   const char *activity)
{
    struct wg_job_report report = await(crew, &crew->workers[role], activity);
    report.reason[sizeof report.reason - 1] = '\0';
    report.trial.reason[sizeof report.trial.reason - 1] = '\0';
    if (report.is_last)
        end_worker(&crew->workers[role]);
    return report;
}

static void drop_arena(struct wg_crew *crew)
{
    if (crew->arena_bytes)
        close(crew->arena);
    crew->arena_bytes = 0;
}

void wg_crew_trim(struct wg_crew *crew)
{
    WG_AUTO_FREE struct wg_job *job = wg_allocate(1, sizeof *job);
    memcpy(job->uuid, crew->gpu.uuid, sizeof job->uuid);
    drop_arena(crew);
    for (int role = 0; role < WG_ROLES; role++)
        if (crew->workers[role].has_worked)
            wg_channel_send(crew->workers[role].channel, job, sizeof *job, WG_NOTHING_ATTACHED);
}

static void await_spooling(struct wg_worker *worker)
{
    struct wg_job_report report;
    if (worker->is_spooling)
        wg_channel_receive(worker->channel, &report, sizeof report, NULL, SPOOLING_S);
    worker->is_spooling = false;
}

bool wg_crew_dismiss(struct wg_crew *crew, bool waits)
{
    bool has_run = crew->arena_bytes > 0;
    drop_arena(crew);
    for (int role = 0; role < WG_ROLES; role++) {
        has_run |= crew->workers[role].pid != 0;
        await_spooling(&crew->workers[role]);
        kill_worker(&crew->workers[role]);
    }
    for (int role = 0; waits && role < WG_ROLES; role++)
        end_worker(&crew->workers[role]);
    return has_run;
}
