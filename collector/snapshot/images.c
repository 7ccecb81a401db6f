#include "collector/snapshot/images.h"

#include <cupti.h>
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "collector/guest/handles.h"

enum { WRAPPER_MAGIC = 0x466243b1, MAX_IMAGE_BYTES = 256 << 20, MAX_COPIED_BYTES = 128 << 20 };
static const uint32_t fatbin_magic = 0xba55ed50;

struct wrapper {
    uint32_t magic, version;
    const unsigned char *fatbin;
};

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t body_bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_map *images; /* By the handle of a module or library, a wg_bytes. */
static size_t copied_bytes;
static _Thread_local struct wg_bytes linked; /* PTX that went into the cubin to be loaded next. */

static struct wg_bytes measure(const unsigned char *image)
{
    struct wrapper wrapper;
    struct fatbin_header header;
    if (!image || strncmp((const char *)image, ELFMAG, SELFMAG) == 0 ||
        strnlen((const char *)image, sizeof header.magic) < sizeof header.magic)
        return (struct wg_bytes){0};
    memcpy(&header.magic, image, sizeof header.magic);
    if (header.magic == WRAPPER_MAGIC)
        return measure(((struct wrapper *)memcpy(&wrapper, image, sizeof wrapper))->fatbin);
    if (header.magic != fatbin_magic)
        return (struct wg_bytes){image, strlen((const char *)image)};
    memcpy(&header, image, sizeof header);
    return (struct wg_bytes){image, header.header_bytes + header.body_bytes};
}

/* What lies in the program's own files stays there for as long as its kernels can be launched. */
static struct wg_bytes keep(struct wg_bytes image)
{
    Dl_info file;
    if (image.size == 0 || image.size > MAX_IMAGE_BYTES)
        return (struct wg_bytes){0};
    if (dladdr(image.data, &file))
        return image;
    pthread_mutex_lock(&lock);
    void *copy = copied_bytes + image.size <= MAX_COPIED_BYTES ? malloc(image.size) : NULL;
    copied_bytes += copy ? image.size : 0;
    pthread_mutex_unlock(&lock);
    return copy ? (struct wg_bytes){memcpy(copy, image.data, image.size), image.size}
                : (struct wg_bytes){0};
}

static struct wg_bytes find(const void *handle)
{
    pthread_mutex_lock(&lock);
    const struct wg_bytes *known = wg_map_find(images, (uintptr_t)handle);
    struct wg_bytes image = known ? *known : (struct wg_bytes){0};
    pthread_mutex_unlock(&lock);
    return image;
}

/* The driver reuses handles, so even an empty image is noted. */
static void note(const void *handle, struct wg_bytes image)
{
    pthread_mutex_lock(&lock);
    struct wg_bytes *entry = wg_map_find(images, (uintptr_t)handle);
    if (!entry && (entry = malloc(sizeof *entry)) &&
        !wg_map_add(&images, (uintptr_t)handle, entry)) {
        free(entry);
        entry = NULL;
    }
    if (entry)
        *entry = image;
    pthread_mutex_unlock(&lock);
}

/* The calls that load from memory all start with the place for the handle, and the image. */
void wg_images_saw_load(uint32_t id, const void *parameters)
{
    const cuModuleLoadData_params *load = parameters;
    const cuLinkAddData_v2_params *link = parameters;
    if (id == CUPTI_DRIVER_TRACE_CBID_cuLinkAddData_v2) {
        if (link->type == CU_JIT_INPUT_PTX && !linked.data)
            linked = keep((struct wg_bytes){link->data, strnlen(link->data, link->size)});
    } else if (id == CUPTI_DRIVER_TRACE_CBID_cuLibraryGetModule) {
        note(*load->module, find(((const cuLibraryGetModule_params *)parameters)->library));
    } else if (id == CUPTI_DRIVER_TRACE_CBID_cuModuleLoad) {
        note(*load->module, (struct wg_bytes){0});
    } else {
        struct wg_bytes image = keep(measure(load->image));
        note(*load->module, image.data ? image : linked);
        linked = (struct wg_bytes){0};
    }
}

struct wg_bytes wg_images_find(const struct wg_binding *binding)
{
    CUlibrary library = binding->kernel ? wg_handles_library(binding->kernel) : NULL;
    if (library)
        return find(library);
    return find(binding->module->handle);
}
