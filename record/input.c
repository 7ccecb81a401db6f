#include "record/input.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "record/pass.h"

enum { CHUNK_BYTES = 1 << 16 };
static const off_t longest_copy_bytes = (off_t)4 << 30;

struct wg_input {
    off_t start, end; /* Of the first run's reading, in a file; else -1. */
    int copy;         /* Or /dev/null; -1 if the copy failed. */
    int relay[2];     /* To the first run. */
    int stop[2];      /* Closed to end the thread. */
    pthread_t thread;
    bool is_relaying;
};

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* False once the thread is to stop. */
static bool await(const struct wg_input *input, int descriptor, short events)
{
    struct pollfd watched[] = {{descriptor, events, 0}, {input->stop[0], POLLIN, 0}};
    return poll(watched, WG_COUNT(watched), -1) > 0 && !watched[1].revents;
}

static bool pass_on(const struct wg_input *input, const char *bytes, ssize_t size)
{
    for (ssize_t written; size > 0; bytes += written, size -= written)
        if (!await(input, input->relay[1], POLLOUT) ||
            (written = write(input->relay[1], bytes, size)) < 0)
            return false;
    return true;
}

static void *relay(void *context)
{
    struct wg_input *input = context;
    WG_AUTO_FREE char *chunk = wg_allocate(CHUNK_BYTES, 1);
    off_t total = 0;
    ssize_t size;
    while (await(input, STDIN_FILENO, POLLIN) &&
           (size = read(STDIN_FILENO, chunk, CHUNK_BYTES)) > 0) {
        total += size;
        if (input->copy >= 0 &&
            (total > longest_copy_bytes || write(input->copy, chunk, size) != size))
            close_once(&input->copy);
        if (!pass_on(input, chunk, size))
            break;
    }
    close_once(&input->relay[1]);
    return NULL;
}

static void start_relay(struct wg_input *input)
{
    if (pipe2(input->relay, O_CLOEXEC) == 0 && pipe2(input->stop, O_CLOEXEC) == 0 &&
        fcntl(input->relay[1], F_SETFL, O_NONBLOCK) == 0)
        input->is_relaying = pthread_create(&input->thread, NULL, relay, input) == 0;
    if (!input->is_relaying)
        close_once(&input->copy);
}

static void stop_relay(struct wg_input *input)
{
    close_once(&input->stop[1]);
    if (input->is_relaying)
        pthread_join(input->thread, NULL);
    input->is_relaying = false;
    close_once(&input->stop[0]);
    close_once(&input->relay[0]);
    close_once(&input->relay[1]);
}

struct wg_input *wg_input_create(void)
{
    struct wg_input *input = wg_allocate(1, sizeof *input);
    *input = (struct wg_input){-1, -1, -1, {-1, -1}, .stop = {-1, -1}};
    struct stat status;
    if (fstat(STDIN_FILENO, &status) || isatty(STDIN_FILENO)) {
        input->copy = open("/dev/null", O_RDONLY | O_CLOEXEC);
    } else if ((input->start = lseek(STDIN_FILENO, 0, SEEK_CUR)) < 0) {
        WG_AUTO_FREE char *path = wg_format("%s/warpgauge-stdin-XXXXXX", wg_temporary_folder());
        if ((input->copy = mkostemp(path, O_CLOEXEC)) >= 0)
            unlink(path);
        start_relay(input);
    }
    return input;
}

int wg_input_first(struct wg_input *input)
{
    return input->is_relaying ? input->relay[0] : STDIN_FILENO;
}

int wg_input_again(struct wg_input *input)
{
    stop_relay(input);
    if (input->start < 0)
        return input->copy >= 0 && lseek(input->copy, 0, SEEK_SET) >= 0 ? input->copy : -1;
    input->end = input->end < 0 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : input->end;
    lseek(STDIN_FILENO, input->start, SEEK_SET);
    return STDIN_FILENO;
}

void wg_input_destroy(struct wg_input *input)
{
    if (!input)
        return;
    stop_relay(input);
    if (input->end >= 0)
        lseek(STDIN_FILENO, input->end, SEEK_SET);
    close_once(&input->copy);
    free(input);
}
