#include "collector/guest/handles.h"

#include <cupti.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"

struct origin {
    char *name;
    CUlibrary library;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_map *origins; /* By handle. */

bool wg_handles_need_watching(void)
{
    return !wg_driver.cuFuncGetName || !wg_driver.cuKernelGetLibrary;
}

static struct origin find(const void *handle)
{
    pthread_mutex_lock(&lock);
    const struct origin *known = wg_map_find(origins, (uintptr_t)handle);
    struct origin origin = known ? *known : (struct origin){0};
    pthread_mutex_unlock(&lock);
    return origin;
}

/* A handle gets another name only after its kernel was unloaded, so nobody holds the old one. */
void wg_handles_note(const void *handle, const char *name, CUlibrary library)
{
    pthread_mutex_lock(&lock);
    struct origin *origin = wg_map_find(origins, (uintptr_t)handle);
    if (!origin && (origin = calloc(1, sizeof *origin)) &&
        !wg_map_add(&origins, (uintptr_t)handle, origin)) {
        free(origin);
        origin = NULL;
    }
    if (origin && !(name && origin->name && strcmp(origin->name, name) == 0)) {
        free(origin->name);
        origin->name = name ? strdup(name) : NULL;
    }
    if (origin)
        origin->library = library;
    pthread_mutex_unlock(&lock);
}

void wg_handles_link(CUfunction function, CUkernel kernel)
{
    struct origin origin = wg_handles_need_watching() ? find(kernel) : (struct origin){0};
    if (origin.name && function != (void *)kernel)
        wg_handles_note(function, origin.name, origin.library);
}

void wg_handles_saw_lookup(uint32_t id, const void *parameters)
{
    if (id == CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction) {
        const cuModuleGetFunction_params *call = parameters;
        wg_handles_note(*call->hfunc, call->name, NULL);
    } else if (id == CUPTI_DRIVER_TRACE_CBID_cuLibraryGetKernel) {
        const cuLibraryGetKernel_params *call = parameters;
        wg_handles_note(*call->pKernel, call->name, call->library);
    } else {
        const cuKernelGetFunction_params *call = parameters;
        wg_handles_link(*call->pFunc, call->kernel);
    }
}

const char *wg_handles_name(CUfunction function)
{
    const char *name;
    if (!wg_driver.cuFuncGetName)
        return find(function).name;
    return wg_driver.cuFuncGetName(&name, function) ? NULL : name;
}

CUlibrary wg_handles_library(CUkernel kernel)
{
    CUlibrary library;
    if (!wg_driver.cuKernelGetLibrary)
        return find(kernel).library;
    return wg_driver.cuKernelGetLibrary(&library, kernel) ? NULL : library;
}
