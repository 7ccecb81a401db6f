/* libsanitizer-public. Troubles: "full-gpu", "batched-copies" and "tracing-retries". */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector/trace/api.h"
#include "tests/collector/fake/patch.h"

static Sanitizer_CallbackFunc callback;
static bool reports_launches, has_callback_data;
static const struct wg_callback_data *callback_data;

static void on_call(struct fake_call *call, bool is_leaving)
{
    Sanitizer_CallbackData data = {.callbackSite =
                                       is_leaving ? SANITIZER_API_EXIT : SANITIZER_API_ENTER,
                                   .functionParams = call->parameters,
                                   .functionReturnValue = &call->result,
                                   .context = call->context};
    callback(NULL, SANITIZER_CB_DOMAIN_DRIVER_API, call->id, &data);
}

/* As release 13.4 does, with a struct of three pointers. Nothing after it can be read. */
static void end_batched_copy(void)
{
    enum { BATCH_ITEM_END = 3 };
    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, page, PROT_READ);
    callback(NULL, SANITIZER_CB_DOMAIN_MEMCPY, BATCH_ITEM_END, pages + page - 3 * sizeof(void *));
}

static void on_module(CUmodule module)
{
    if (fake_has_trouble("batched-copies"))
        end_batched_copy();
    Sanitizer_ResourceModuleData data = {.context = module->context,
                                         .module = module,
                                         .cubinSize = module->cubin.size,
                                         .pCubin = (const char *)module->cubin.data};
    callback(NULL, SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_LOADED, &data);
}

static void on_launch(const struct fake_launch *launch)
{
    CUmodule module = launch->function->module;
    Sanitizer_LaunchData data = {
        .context = module->context, .module = module, .function = launch->function};
    has_callback_data = false;
    if (reports_launches)
        callback(NULL, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN, &data);
    if (!module->is_patched)
        return;
    if (!has_callback_data)
        abort(); /* A real patch would follow a garbage pointer. */
    for (uint64_t i = 0; callback_data && i < callback_data->count; i++)
        fake_run_patch(launch, &callback_data->buffers[i]);
}

/* As the real one does, it reports success even when another tool came first. */
SanitizerResult sanitizerSubscribe(Sanitizer_SubscriberHandle *handle,
                                   Sanitizer_CallbackFunc function, void *user)
{
    static const struct fake_tool tool = {on_call, on_module, on_launch};
    callback = function;
    fake_subscribe(&tool);
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerEnableCallback(uint32_t enable, Sanitizer_SubscriberHandle handle,
                                        Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id)
{
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerEnableDomain(uint32_t enable, Sanitizer_SubscriberHandle handle,
                                      Sanitizer_CallbackDomain domain)
{
    if (domain == SANITIZER_CB_DOMAIN_LAUNCH)
        reports_launches = enable;
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerGetResultString(SanitizerResult result, const char **text)
{
    *text = "a fake error";
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerAddPatches(const void *image, CUcontext context)
{
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerPatchInstructions(const Sanitizer_InstructionId instruction,
                                           CUmodule module, const char *name)
{
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerPatchModule(CUmodule module)
{
    module->is_patched = true;
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerUnpatchModule(CUmodule module)
{
    module->is_patched = false;
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerSetLaunchCallbackData(Sanitizer_LaunchHandle launch, CUfunction kernel,
                                               Sanitizer_StreamHandle stream, const void *data)
{
    has_callback_data = true;
    callback_data = data;
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerGetFunctionPcAndSize(CUmodule module, const char *name, uint64_t *pc,
                                              uint64_t *size)
{
    *pc = 1 << 20;
    *size = wg_cubin_code(module->cubin, name).size;
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerAlloc(CUcontext context, void **memory, size_t size)
{
    *memory = fake_has_trouble("full-gpu") && size > 1 << 20 ? NULL : malloc(size);
    return *memory ? SANITIZER_SUCCESS : SANITIZER_ERROR_OUT_OF_MEMORY;
}

SanitizerResult sanitizerFree(CUcontext context, void *memory)
{
    free(memory);
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerGetStreamHandle(CUcontext context, CUstream stream,
                                         Sanitizer_StreamHandle *handle)
{
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerStreamSynchronize(Sanitizer_StreamHandle stream)
{
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerMemset(void *memory, int value, size_t size, Sanitizer_StreamHandle stream)
{
    memset(memory, value, size);
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerMemcpyDeviceToHost(void *to, void *from, size_t size,
                                            Sanitizer_StreamHandle stream)
{
    memcpy(to, from, size);
    return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerMemcpyHostToDeviceAsync(void *to, void *from, size_t size,
                                                 Sanitizer_StreamHandle stream)
{
    memcpy(to, from, size);
    return SANITIZER_SUCCESS;
}
