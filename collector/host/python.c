#include "collector/host/python.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/host/labels.h"
#include "collector/host/overhead.h"

#define BEFORE_PATH "  File \""
#define AFTER_PATH "\", line "

static struct {
    int (*is_initialized)(void);
    void *(*this_thread)(void);
    void (*dump_traceback)(int file, void *thread);
} python;

static struct wg_ration ration = {.initial_s = 0.25, .share = 0.02};

void wg_python_start(void)
{
    python.is_initialized = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    python.this_thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    if (python.is_initialized && python.this_thread)
        python.dump_traceback = dlsym(RTLD_DEFAULT, "_Py_DumpTraceback");
    dlerror(); /* The program is not to find this failure. */
}

static bool is_users(const char *path)
{
    static const char *const others[] = {"/site-packages/", "/dist-packages/", "/lib/python3.",
                                         "/lib64/python3.", "/torchinductor_"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strstr(path, others[i]))
            return false;
    return *path != '<';
}

/* Frames come from the innermost, as lines like:  File "a.py", line 7 in step */
static void read_traceback(char *text, struct wg_spool_site *site)
{
    for (char *line; (line = strsep(&text, "\n")) && text;) {
        char *end = strstr(line, AFTER_PATH);
        if (strncmp(line, BEFORE_PATH, strlen(BEFORE_PATH)) != 0 || !end)
            continue;
        *end = '\0';
        if (is_users(line + strlen(BEFORE_PATH))) {
            site->script = wg_label(line + strlen(BEFORE_PATH));
            site->script_line = strtoul(end + strlen(AFTER_PATH), NULL, 10);
            return;
        }
    }
}

/* A full pipe loses the outer frames, and blocks nobody. */
static void dump(void *thread, struct wg_spool_site *site)
{
    static char text[1 << 15];
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
        return;
    python.dump_traceback(ends[1], thread);
    ssize_t size = read(ends[0], text, sizeof text - 1);
    close(ends[0]);
    close(ends[1]);
    text[size > 0 ? size : 0] = '\0';
    read_traceback(text, site);
}

/* As Python ends, its main thread frees the frames of all others, even while they are in CUDA. */
static bool is_main_thread(void)
{
    static _Thread_local int verdict;
    if (verdict == 0)
        verdict = gettid() == getpid() ? 1 : -1;
    return verdict > 0;
}

void wg_python_locate(struct wg_spool_site *site)
{
    if (!python.dump_traceback || !is_main_thread() || !python.is_initialized())
        return;
    void *thread = python.this_thread();
    uint64_t start_ns;
    if (thread && wg_overhead_begin(&ration, &start_ns)) {
        dump(thread, site);
        wg_overhead_end(&ration, start_ns);
    }
}
