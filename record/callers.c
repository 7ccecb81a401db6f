#include "record/callers.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/cubin/names.h"
#include "analyzer/cubin/paths.h"
#include "base/hash.h"
#include "base/memory.h"
#include "record/host_code.h"

#define MATCHES(text, ...) matches_any(text, (const char *const[]){__VA_ARGS__, NULL})

struct search {
    struct wg_caller caller;
    char *kernel;       /* Demangled; NULL once its wrapper has been passed. */
    bool is_in_runtime; /* No frame so far was outside the driver and the static cudart. */
};

static bool matches_any(const char *text, const char *const *patterns)
{
    while (text && *patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return text && *patterns;
}

static bool is_below_api(const char *path)
{
    return MATCHES(basename(path), "libwarpgauge-*", "libcupti.so*", "libcuda.so*");
}

static bool is_nvidias(const char *path)
{
    return MATCHES(basename(path), "libcudart[.-]*", "libcublas*", "libcudnn*", "libcufft*",
                   "libcurand[.-]*", "libcusolver*", "libcusparse*", "libcutensor*", "libcufile*",
                   "libcudss*", "libnccl*", "libnpp*", "libnvjpeg*", "libnvshmem*", "libnvinfer*",
                   "libnvomp*", "libacc[dhc]*", "libcudadevice*", "libcudafor*", "libgomp*",
                   "libomptarget*");
}

static bool is_packaged(const char *path)
{
    return MATCHES(path, "*/site-packages/*", "*/dist-packages/*", "*/lib-dynload/*") ||
           MATCHES(basename(path), "libffi*", "libc.so*", "libstdc++*");
}

static bool is_interpreter(const char *path)
{
    return MATCHES(basename(path), "python", "python[0-9]*", "libpython[0-9]*");
}

/* The last part of a name such as ns::scale<float>. */
static char *bare_name(const char *function)
{
    size_t end = strcspn(function, "<"), start = end;
    while (start > 0 && function[start - 1] != ':')
        start--;
    return wg_format("%.*s", (int)(end - start), function + start);
}

static bool is_named(const char *function, const char *name)
{
    if (!function || !name)
        return false;
    WG_AUTO_FREE char *left = bare_name(function), *right = bare_name(name);
    return strcmp(left, right) == 0;
}

static bool is_toolkits(const struct wg_host_frame *frame, const char *api)
{
    if (MATCHES(frame->function, "*__device_stub_*", "__cudaLaunch*") ||
        MATCHES(frame->file, "*.cudafe1.stub.c"))
        return true;
    if (frame->file)
        return wg_path_is_toolkit(frame->file);
    return is_named(frame->function, api) ||
           MATCHES(frame->function, "cudaLaunchKernel*", "cudaLaunchCooperativeKernel*",
                   "thrust::*", "cub::*", "cuda::*", "std::*");
}

/* False if the frame is not the user's. */
static bool take_frame(struct search *search, const struct wg_host_frame *frame)
{
    if (search->is_in_runtime && !frame->file) {
        if (MATCHES(frame->function, "libcudart_static_*", "__cudart*", "cudart::*"))
            return false;
        if (MATCHES(frame->function, "cuda[A-Z]*", "__cuda[A-Z]*")) {
            search->caller.api = frame->function;
            search->is_in_runtime = false;
            return false;
        }
    }
    search->is_in_runtime = false;
    if (is_toolkits(frame, search->caller.api))
        return false;
    /* For <<<>>>, the compiler writes a function that has the kernel's name and line. */
    bool is_wrapper = is_named(frame->function, search->kernel);
    free(search->kernel);
    search->kernel = NULL;
    if (is_wrapper)
        return false;
    search->caller.function = frame->function;
    search->caller.file = frame->file;
    search->caller.line = frame->line;
    return true;
}

static struct wg_host_code *open_once(struct wg_map **codes, const char *path, int64_t mtime_s)
{
    uint64_t key = wg_hash(WG_HASH_START + mtime_s, path, strlen(path));
    struct wg_host_code *code = wg_map_find(*codes, key);
    if (!code)
        wg_map_add(codes, key, code = wg_host_code_open(path, mtime_s));
    return code;
}

/* False if the search goes on with the next return address. */
static bool take_return(struct search *search, struct wg_map **codes,
                        const struct wg_host_records *host, const struct wg_spool_return *at)
{
    const struct wg_spool_object *object = wg_map_find(host->objects, at->object);
    const char *path = object ? wg_map_find(host->labels, object->path) : NULL;
    if (!path || is_interpreter(path))
        return true;
    if (is_below_api(path))
        return false;
    if (is_packaged(path) && !is_nvidias(path)) {
        search->is_in_runtime = false;
        return false;
    }
    const struct wg_host_frames *frames =
        wg_host_code_caller(open_once(codes, path, object->mtime_s), at->address);
    if (is_nvidias(path)) {
        const char *function = frames->items[frames->count - 1].function;
        search->caller.api = function && !strchr(function, ':') ? function : search->caller.api;
        search->is_in_runtime = false;
        return false;
    }
    search->caller.built_s = object->mtime_s;
    for (size_t i = 0; i < frames->count; i++)
        if (take_frame(search, &frames->items[i]))
            return true;
    return false;
}

struct wg_caller wg_caller_find(struct wg_map **codes, const struct wg_host_records *host,
                                uint32_t stack, const char *kernel)
{
    const struct wg_span *span = wg_map_find(host->stacks, stack);
    if (!span)
        return (struct wg_caller){0};
    const struct wg_spool_return *returns = (const void *)span->bytes;
    struct search search = {.kernel = kernel ? wg_demangle(kernel) : NULL, .is_in_runtime = true};
    for (size_t i = 0; i < WG_SPAN_COUNT(*span, *returns) && i < WG_MAX_STACK_FRAMES; i++)
        if (take_return(&search, codes, host, &returns[i]))
            break;
    free(search.kernel);
    return search.caller;
}

static void close_code(void *code)
{
    wg_host_code_close(code);
}

void wg_callers_clear(struct wg_map **codes)
{
    wg_map_clear(codes, close_code);
}
