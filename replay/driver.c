#include "replay/driver.h"

#include <dlfcn.h>
#include <stddef.h>

#include "collector/guest/cubin_scan.h"

struct wg_cuda wg_cuda;

/* The name is quoted after expansion, since cuda.h maps names to their versions. */
#define QUOTE(name) #name
#define ENTRY(name) {QUOTE(name), (void **)&wg_cuda.name},

struct wg_error *wg_cuda_load(void)
{
    static const struct {
        const char *name;
        void **function;
    } entries[] = {WG_CUDA_FUNCTIONS(ENTRY)};
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return wg_error_create("cannot load the CUDA driver: %s", dlerror());
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        *entries[i].function = dlsym(library, entries[i].name);
        if (!*entries[i].function)
            return wg_error_create("the CUDA driver is too old: it lacks %s", entries[i].name);
    }
    wg_cuda.cuFuncGetParamInfo = dlsym(library, "cuFuncGetParamInfo");
    return NULL;
}

bool wg_cuda_parameter(struct wg_cuda_kernel kernel, size_t index, size_t *offset, size_t *size)
{
    if (wg_cuda.cuFuncGetParamInfo)
        return wg_cuda.cuFuncGetParamInfo(kernel.function, index, offset, size) == CUDA_SUCCESS;
    return wg_cubin_parameter((struct wg_bytes){kernel.cubin, kernel.cubin_bytes}, kernel.name,
                              index, offset, size);
}

struct wg_error *wg_cuda_error(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return NULL;
    const char *text = NULL;
    wg_cuda.cuGetErrorString(result, &text);
    return wg_error_create("%s: %s", call, text ? text : "unknown error");
}
