#include "replay/trials/assembler.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "isa/ptx/containers.h"

static void take_option(struct wg_assembler *assembler, const char *note, size_t size,
                        const char *name)
{
    const char *at = memmem(note, size, name, strlen(name));
    if (!at || (at > note && at[-1] != ' ' && at[-1] != 0))
        return;
    const char *value = at + strlen(name);
    int length = 0;
    while (value + length < note + size && value[length] > ' ' && length < 16)
        length++;
    if (length && assembler->option_count < WG_ASSEMBLER_OPTIONS)
        snprintf(assembler->options[assembler->option_count++], sizeof *assembler->options,
                 "%.*s=%.*s", (int)strlen(name) - 1, name, length, value);
}

struct wg_assembler wg_assembler_for(const char *path, uint32_t architecture, const char *target,
                                     const void *cubin, size_t cubin_size)
{
    static const char *const kept[] = {"-maxrregcount ", "-dlcm ", "-dscm ", "-fmad ", "-O "};
    struct wg_assembler assembler = {.path = path, .option_count = 1};
    const char *suffix = target + strspn(target, "sm_0123456789");
    snprintf(assembler.options[0], sizeof *assembler.options, "-arch=sm_%u%.1s", architecture,
             strchr("af", *suffix) ? suffix : "");
    size_t size = 0;
    const char *note = wg_cubin_section(cubin, cubin_size, ".note.nv.tkinfo", &size);
    for (size_t i = 0; note && i < WG_COUNT(kept); i++)
        take_option(&assembler, note, size, kept[i]);
    return assembler;
}

static void close_file(const int *file)
{
    if (*file >= 0)
        close(*file);
}

static struct wg_error *spawn(const struct wg_assembler *assembler, int input, int output,
                              int messages, pid_t *child)
{
    const char *arguments[WG_ASSEMBLER_OPTIONS + 6] = {assembler->path, "-w", "/proc/self/fd/0",
                                                       "-o", "/proc/self/fd/1"};
    for (size_t i = 0; i < assembler->option_count; i++)
        arguments[5 + i] = assembler->options[i];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    errno = posix_spawn(child, assembler->path, &actions, NULL, (char **)arguments, environ);
    struct wg_error *error = errno ? wg_error_from_errno("cannot start %s", assembler->path) : NULL;
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Reads until the child closes the pipe, and keeps the start. False if time ran out first. */
static bool read_messages(int messages, double seconds, char *text, size_t size)
{
    double deadline = wg_clock_s() + (seconds < 1e6 ? seconds : 1e6);
    for (size_t kept = 0;;) {
        double left = deadline - wg_clock_s();
        struct pollfd wanted = {.fd = messages, .events = POLLIN};
        int ready = left > 0 ? poll(&wanted, 1, (int)(left * 1e3) + 1) : 0;
        if (ready == 0)
            return false;
        char piece[512];
        ssize_t count = ready > 0 ? read(messages, piece, sizeof piece) : -1;
        if (count == 0 || (count < 0 && errno != EINTR))
            return true;
        for (ssize_t i = 0; i < count && kept + 1 < size; i++)
            text[kept++] = piece[i];
    }
}

static struct wg_error *await(pid_t child, int messages, double seconds)
{
    char text[400] = "";
    bool in_time = read_messages(messages, seconds, text, sizeof text);
    if (!in_time)
        kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!in_time)
        return wg_error_create("ptxas did not finish within the budget");
    if (status == 0)
        return NULL;
    *strchrnul(text, '\n') = 0;
    const char *cause = strstr(text, " : ");
    return wg_error_create("ptxas failed: %s", cause ? cause + 3 : *text ? text : "no message");
}

static struct wg_error *run_once(const struct wg_assembler *assembler, const char *ptx,
                                 double seconds, struct wg_cubin_image *cubin)
{
    WG_CLEANUP(close_file) int input = memfd_create("ptx", MFD_CLOEXEC);
    WG_CLEANUP(close_file) int output = memfd_create("cubin", MFD_CLOEXEC);
    int ends[2];
    if (input < 0 || output < 0 || write(input, ptx, strlen(ptx)) != (ssize_t)strlen(ptx) ||
        pipe2(ends, O_CLOEXEC))
        return wg_error_from_errno("cannot hand the PTX to ptxas");
    WG_CLEANUP(close_file) int messages = ends[0];
    pid_t child = 0;
    struct wg_error *error = spawn(assembler, input, output, ends[1], &child);
    close(ends[1]);
    WG_TRY(error);
    WG_TRY(await(child, messages, seconds));
    off_t size = lseek(output, 0, SEEK_END);
    if (size <= 0)
        return wg_error_create("ptxas wrote no cubin");
    void *bytes = wg_allocate((size_t)size, 1);
    if (pread(output, bytes, (size_t)size, 0) != size) {
        free(bytes);
        return wg_error_from_errno("cannot read what ptxas wrote");
    }
    *cubin = (struct wg_cubin_image){bytes, (size_t)size};
    return NULL;
}

/* Triton and NVRTC stamp PTX with the version of their own toolkit, and seldom need it. */
struct wg_error *wg_assemble(const struct wg_assembler *assembler, const char *ptx, double seconds,
                             struct wg_cubin_image *cubin)
{
    static const char phrase[] = "current version is '";
    struct wg_error *error = run_once(assembler, ptx, seconds, cubin);
    const char *own = error ? strstr(error->message, phrase) : NULL;
    const char *stamp = strstr(ptx, ".version ");
    if (!own || !stamp)
        return error;
    own += strlen(phrase);
    WG_AUTO_FREE char *restamped = wg_format("%.*s.version %.*s%s", (int)(stamp - ptx), ptx,
                                             (int)strcspn(own, "'"), own, strchrnul(stamp, '\n'));
    wg_error_destroy(error);
    return run_once(assembler, restamped, seconds, cubin);
}
