#include "collector/guest/spool_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rank.h"

enum { BUFFER_BYTES = 1 << 16, NAME_BYTES = 64, TEXT_BYTES = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_open;
static char folder[WG_PATH_BYTES], path[WG_PATH_BYTES + NAME_BYTES];
static unsigned char small_buffer[BUFFER_BYTES], *buffer = small_buffer;
static size_t buffered, buffer_bytes = BUFFER_BYTES;
static uint64_t room_bytes; /* Writing past RLIMIT_FSIZE would kill the program. */

const struct wg_collector_config *wg_config_load(void)
{
    const char *named = getenv(WG_SPOOL_VARIABLE);
    if (!named || strlen(named) >= sizeof folder)
        return NULL;
    snprintf(folder, sizeof folder, "%s", named);
    snprintf(path, sizeof path, "%s/" WG_CONFIG_FILE, folder);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct stat status;
    const struct wg_collector_config *config = MAP_FAILED;
    if (fstat(file, &status) == 0 && (size_t)status.st_size >= sizeof *config)
        config = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (config == MAP_FAILED || config->version != WG_SPOOL_VERSION)
        return NULL;
    size_t size = sizeof *config + config->target_count * sizeof(struct wg_planned_launch);
    return (size_t)status.st_size == size ? config : NULL;
}

static void mark_size_limit(void)
{
    const uint16_t yes = 1;
    struct stat status;
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    if (fstat(file, &status) == 0 && (size_t)status.st_size >= sizeof(struct wg_spool_header))
        (void)!pwrite(file, &yes, sizeof yes, offsetof(struct wg_spool_header, met_size_limit));
    close(file);
}

/* The file is opened anew each time: programs close descriptors that they do not know. */
static void append(const unsigned char *bytes, size_t size)
{
    if (is_open && size > room_bytes)
        mark_size_limit();
    int file = is_open && size <= room_bytes ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    while (file >= 0 && size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            break;
        bytes += written;
        size -= written;
        room_bytes -= written;
    }
    if (file >= 0)
        close(file);
    if (size > 0)
        is_open = false;
}

static void drain(void)
{
    if (buffered > 0)
        append(buffer, buffered);
    buffered = 0;
}

static void put(const void *bytes, size_t size)
{
    if (buffered + size > buffer_bytes)
        drain();
    if (size > buffer_bytes) {
        append(bytes, size);
    } else if (size > 0) {
        memcpy(buffer + buffered, bytes, size);
        buffered += size;
    }
}

static void close_in_child(void)
{
    is_open = false;
}

const char *wg_spool_folder(void)
{
    return folder;
}

bool wg_spool_begin(const char *prefix, bool had_cupti)
{
    snprintf(path, sizeof path, "%s/%s%010d-XXXXXX", folder, prefix, getpid());
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return false;
    close(file);
    struct rlimit limit;
    room_bytes = getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
    pthread_atfork(NULL, NULL, close_in_child);
    is_open = true;
    struct wg_spool_header header = {WG_SPOOL_MAGIC, WG_SPOOL_VERSION, getpid(), wg_job_rank(),
                                     .had_cupti = had_cupti};
    append((const unsigned char *)&header, sizeof header);
    return is_open;
}

bool wg_spool_is_open(void)
{
    return is_open;
}

void wg_spool_write(enum wg_record_type type, const void *head, size_t head_size, const void *tail,
                    size_t tail_size)
{
    static const char padding[WG_SPOOL_ALIGNMENT];
    if (!is_open)
        return;
    struct wg_spool_frame frame = {type, head_size + tail_size};
    pthread_mutex_lock(&lock);
    put(&frame, sizeof frame);
    put(head, head_size);
    put(tail, tail_size);
    put(padding, -frame.size % WG_SPOOL_ALIGNMENT);
    pthread_mutex_unlock(&lock);
}

void wg_spool_flush(void)
{
    if (!is_open)
        return;
    pthread_mutex_lock(&lock);
    drain();
    pthread_mutex_unlock(&lock);
}

void wg_spool_set_buffer(unsigned char *bytes, size_t size)
{
    pthread_mutex_lock(&lock);
    drain();
    buffer = bytes;
    buffer_bytes = size;
    pthread_mutex_unlock(&lock);
}

static void write_text(enum wg_record_type type, const void *head, size_t head_size,
                       const char *format, va_list arguments)
{
    char text[TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    wg_spool_write(type, head, head_size, text, strlen(text));
    wg_spool_flush();
}

void wg_spool_note(uint64_t shape, const char *format, ...)
{
    struct wg_spool_note note = {shape};
    va_list arguments;
    va_start(arguments, format);
    write_text(WG_RECORD_NOTE, &note, sizeof note, format, arguments);
    va_end(arguments);
}

void wg_spool_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_text(WG_RECORD_FAILURE, NULL, 0, format, arguments);
    va_end(arguments);
    is_open = false;
}

void wg_spool_end(void)
{
    wg_spool_write(WG_RECORD_END, NULL, 0, NULL, 0);
    wg_spool_flush();
}

bool wg_spool_mark(const char *prefix, uint32_t number)
{
    char name[sizeof path];
    snprintf(name, sizeof name, "%s/%s%u", folder, prefix, number);
    int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0)
        close(file);
    return file >= 0;
}
