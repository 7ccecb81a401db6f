#include "record/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "record/environment.h"
#include "record/signals.h"

enum { GRACE_S = 3, POLL_NS = 10000000, CANNOT_EXECUTE = 127 };

static pid_t parent_of(const char *process)
{
    WG_AUTO_FREE char *path = wg_format("/proc/%s/stat", process);
    char line[512] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    const char *name_end = strrchr(line, ')');
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static void signal_children(int number)
{
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(entry->d_name) == getpid())
            kill(pid, number);
    }
    if (processes)
        closedir(processes);
}

/* Orphans become this process's children, so ending children until none is left ends them all. */
static void end_descendants(pid_t program, int *program_status)
{
    double start_s = wg_clock_s();
    for (bool has_reaped = true; wg_clock_s() < start_s + 3 * GRACE_S;) {
        bool is_late = wg_clock_s() > start_s + GRACE_S;
        if (has_reaped || is_late)
            signal_children(is_late ? SIGKILL : SIGTERM);
        int status;
        pid_t pid;
        for (has_reaped = false; (pid = waitpid(-1, &status, WNOHANG)) > 0; has_reaped = true)
            *program_status = pid == program ? status : *program_status;
        if (pid < 0)
            return;
        nanosleep(&(struct timespec){0, POLL_NS}, NULL);
    }
}

static void execute(const struct wg_child *child, char *const *environment, int error_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (child->input != STDIN_FILENO)
        dup2(child->input, STDIN_FILENO);
    int nowhere = child->discards_output ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
    if (nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    wg_signals_restore();
    if (!child->folder || chdir(child->folder) == 0)
        execvpe(child->argv[0], child->argv, environment);
    int cause = errno;
    _exit(write(error_pipe, &cause, sizeof cause) < 0 ? EXIT_FAILURE : CANNOT_EXECUTE);
}

static struct wg_error *spawn(const struct wg_child *child, pid_t *pid)
{
    WG_AUTO_FREE char **environment = wg_environment_with(child->variables);
    const char *program = child->argv[0];
    int ends[2], cause = 0;
    if (pipe2(ends, O_CLOEXEC))
        return wg_error_from_errno("cannot run %s", program);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    *pid = fork();
    if (*pid == 0)
        execute(child, environment, ends[1]);
    cause = *pid < 0 ? errno : 0;
    close(ends[1]);
    if (*pid > 0 && read(ends[0], &cause, sizeof cause) > 0)
        waitpid(*pid, NULL, 0);
    close(ends[0]);
    if (cause == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0)
        return wg_error_create("cannot run %s: it is not on the PATH; write ./%s", program,
                               program);
    return cause ? wg_error_create("cannot run %s: %s", program, strerror(cause)) : NULL;
}

/* Returns whether the program is still running. */
static bool supervise(const struct wg_child *child, pid_t pid, int *status,
                      struct wg_outcome *outcome)
{
    double start_s = wg_clock_s();
    while (waitpid(pid, status, WNOHANG) == 0) {
        struct wg_signal came = wg_signals_await(POLL_NS);
        if (came.asks_to_stop)
            outcome->interruption = came.number;
        if (came.number == WG_ORPHANED_SIGNAL)
            return true;
        if (came.is_for_program)
            kill(pid, came.number);
        if (child->timeout_s > 0 && wg_clock_s() - start_s > child->timeout_s)
            outcome->ending = WG_ENDED_TIMEOUT;
        else if (child->is_done && child->is_done(child->context))
            outcome->ending = WG_ENDED_DONE;
        if (outcome->ending != WG_ENDED_ITSELF)
            return true;
    }
    return false;
}

struct wg_error *wg_child_run(const struct wg_child *child, struct wg_outcome *outcome)
{
    *outcome = (struct wg_outcome){0};
    double start_s = wg_clock_s();
    pid_t pid = 0;
    WG_TRY(spawn(child, &pid));
    int status = SIGKILL;
    bool is_running = supervise(child, pid, &status, outcome);
    int late_signal = wg_signals_pending();
    outcome->interruption = outcome->interruption ? outcome->interruption : late_signal;
    if (is_running || outcome->interruption || WIFSIGNALED(status))
        end_descendants(pid, &status);
    outcome->status = outcome->ending == WG_ENDED_DONE ? 0 : wg_shell_status(status);
    outcome->signal =
        outcome->ending != WG_ENDED_DONE && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome->wall_s = wg_clock_s() - start_s;
    return NULL;
}
