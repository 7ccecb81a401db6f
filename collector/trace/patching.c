#include "collector/trace/patching.h"

#include <pthread.h>

#include "collector/trace/transfers.h"

enum { MAX_CONTEXTS = 256 };

extern const char wg_patch_fatbin[];

static struct context {
    _Atomic(CUcontext) handle;
    _Atomic SanitizerResult load_result;
    struct wg_callback_data *_Atomic launches;
} contexts[MAX_CONTEXTS];

static const struct {
    Sanitizer_InstructionId instruction;
    const char *callback;
    enum wg_patch_reach reach;
} patches[] = {
    {SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "wg_on_global", WG_REACH_GLOBAL},
    {SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "wg_on_local", WG_REACH_LOCAL},
    {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "wg_on_async", WG_REACH_GLOBAL},
    {SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "wg_on_shared", WG_REACH_SHARED},
    {SANITIZER_INSTRUCTION_BARRIER, "wg_on_barrier", WG_REACH_SHARED},
};

static struct context *find_context(CUcontext handle)
{
    for (size_t i = 0; handle && i < MAX_CONTEXTS; i++)
        if (contexts[i].handle == handle)
            return &contexts[i];
    return NULL;
}

/* Loading the patch any later, from a launch's callbacks, can deadlock. False for the
 * patch's own module. */
static bool load_patch(CUcontext handle)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* The call is not thread-safe. */
    static _Thread_local bool is_loading;
    if (is_loading)
        return false;
    for (size_t i = 0; i < MAX_CONTEXTS && !find_context(handle); i++) {
        CUcontext vacant = NULL;
        if (atomic_compare_exchange_strong(&contexts[i].handle, &vacant, handle)) {
            is_loading = true;
            pthread_mutex_lock(&lock);
            contexts[i].load_result = wg_sanitizer.sanitizerAddPatches(wg_patch_fatbin, handle);
            pthread_mutex_unlock(&lock);
            is_loading = false;
        }
    }
    return true;
}

void wg_patching_follow_module(const Sanitizer_ResourceModuleData *module, bool is_loaded)
{
    struct wg_bytes cubin = {(const unsigned char *)module->pCubin, module->cubinSize};
    if (!is_loaded)
        wg_registry_unload(module->context, (uintptr_t)module->module);
    else if (load_patch(module->context))
        wg_registry_load(module->context, (uintptr_t)module->module, module->module, cubin);
}

void wg_patching_drop_context(CUcontext handle)
{
    struct context *context = find_context(handle);
    if (context) {
        context->launches = NULL;
        context->handle = NULL;
    }
}

struct wg_callback_data *wg_patching_callback_data(CUcontext handle)
{
    struct context *context = find_context(handle);
    return context ? context->launches : NULL;
}

static SanitizerResult prepare_context(CUcontext handle)
{
    struct context *context = find_context(handle);
    if (!context)
        return SANITIZER_ERROR_INVALID_CONTEXT;
    if (context->load_result || context->launches)
        return context->load_result;
    void *launches;
    SanitizerResult result =
        wg_sanitizer.sanitizerAlloc(handle, &launches, sizeof(struct wg_callback_data));
    if (!result)
        result = wg_device_zero(handle, launches, sizeof(struct wg_callback_data));
    if (!result)
        context->launches = launches;
    return result;
}

enum wg_patch_reach wg_lasting_reach(const struct wg_module *module)
{
    return wg_cubin_has_generic(module->cubin, false) ? WG_REACH_GLOBAL : WG_REACH_SHARED;
}

SanitizerResult wg_patch(const struct wg_module *module, enum wg_patch_reach reach)
{
    SanitizerResult result = prepare_context(module->context);
    for (size_t i = 0; i < sizeof patches / sizeof *patches && !result; i++)
        if (patches[i].reach <= reach)
            result = wg_sanitizer.sanitizerPatchInstructions(patches[i].instruction, module->handle,
                                                             patches[i].callback);
    return result ? result : wg_sanitizer.sanitizerPatchModule(module->handle);
}

void wg_unpatch(const struct wg_module *module)
{
    wg_sanitizer.sanitizerUnpatchModule(module->handle);
}

void wg_patching_set_callback_data(const Sanitizer_LaunchData *launch, bool may_be_traced)
{
    struct wg_callback_data *data = wg_patching_callback_data(launch->context);
    const struct wg_module *module = data ? wg_registry_module(launch->module) : NULL;
    enum wg_patch_state state = module ? module->patch_state : WG_UNPATCHED;
    if (state == WG_PATCHED_FOR_NOW || state == WG_PATCHED_FOR_GOOD)
        wg_sanitizer.sanitizerSetLaunchCallbackData(launch->hLaunch, launch->function,
                                                    launch->hStream, may_be_traced ? data : NULL);
}
