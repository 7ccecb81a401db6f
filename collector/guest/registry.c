#include "collector/guest/registry.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/mix.h"
#include "collector/guest/handles.h"
#include "collector/guest/spool_writer.h"

enum { MAX_SHAPES = 50000, MAX_CUBIN_BYTES = 128 << 20, MAX_KEPT_BYTES = 1 << 30 };
enum { RECENT_KERNELS = 16 };
enum { MAX_LINGERING = 1024, MAX_LINGERING_BYTES = 64 << 20 };

/* Never held across a driver call: the driver calls back with its own locks held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_module *modules, *unloaded; /* Latest first. */
static struct wg_module *released;           /* The latest of the unloaded whose cubin is freed. */
static struct wg_map *codes, *codes_by_name, *shapes, *bindings;
static size_t shape_count, kept_bytes;
static _Thread_local struct wg_module *just_loaded;
static atomic_uint unloadings; /* After one, a handle may mean another kernel. */

void wg_registry_load(CUcontext context, uint64_t id, CUmodule handle, struct wg_bytes cubin)
{
    struct wg_module *module = calloc(1, sizeof *module);
    if (!module)
        return;
    module->context = context;
    module->id = id;
    module->handle = handle;
    pthread_mutex_lock(&lock);
    bool fits = cubin.size <= MAX_CUBIN_BYTES && kept_bytes + cubin.size <= MAX_KEPT_BYTES;
    unsigned char *copy = fits && cubin.data ? malloc(cubin.size) : NULL;
    if (copy)
        module->cubin = (struct wg_bytes){memcpy(copy, cubin.data, cubin.size), cubin.size};
    kept_bytes += module->cubin.size;
    module->next = modules;
    modules = just_loaded = module;
    pthread_mutex_unlock(&lock);
}

/* CUPTI may report a graph's kernels after their module is gone, so its cubin lingers. */
static void release_old_cubins(void)
{
    size_t count = 0, bytes = 0;
    for (struct wg_module *module = unloaded; module != released; module = module->next) {
        bytes += module->cubin.size;
        if (++count <= MAX_LINGERING && bytes <= MAX_LINGERING_BYTES)
            continue;
        for (struct wg_module *old = module; old != released; old = old->next) {
            free((void *)old->cubin.data);
            old->cubin = (struct wg_bytes){0};
        }
        released = module;
        break;
    }
}

static void unload(CUcontext context, const uint64_t *id)
{
    pthread_mutex_lock(&lock);
    for (struct wg_module **link = &modules, *module; (module = *link);) {
        if (module->context != context || (id && module->id != *id)) {
            link = &module->next;
            continue;
        }
        *link = module->next;
        kept_bytes -= module->cubin.size;
        module->next = unloaded;
        unloaded = module;
    }
    release_old_cubins();
    wg_map_clear(&bindings, free);
    unloadings++;
    pthread_mutex_unlock(&lock);
}

void wg_registry_unload(CUcontext context, uint64_t id)
{
    unload(context, &id);
}

void wg_registry_drop_context(CUcontext context)
{
    unload(context, NULL);
}

static struct wg_module *module_with(CUmodule handle)
{
    struct wg_module *module = modules;
    while (module && module->handle != handle)
        module = module->next;
    return module;
}

void wg_registry_name_loaded(CUmodule handle)
{
    pthread_mutex_lock(&lock);
    if (just_loaded && !just_loaded->handle && !module_with(handle))
        just_loaded->handle = handle;
    just_loaded = NULL;
    pthread_mutex_unlock(&lock);
}

struct wg_module *wg_registry_module(CUmodule handle)
{
    pthread_mutex_lock(&lock);
    struct wg_module *module = module_with(handle);
    pthread_mutex_unlock(&lock);
    return module;
}

static struct wg_module *module_defining(const char *name, CUcontext context, CUmodule handle)
{
    struct wg_module *module = handle ? module_with(handle) : NULL;
    if (module && wg_cubin_code(module->cubin, name).data)
        return module;
    for (module = modules; module; module = module->next) {
        bool could_be = !handle || (!module->handle && module->context == context);
        if (could_be && wg_cubin_code(module->cubin, name).data) {
            module->handle = handle ? handle : module->handle;
            return module;
        }
    }
    return NULL;
}

static uint32_t traits_of(struct wg_bytes text, const struct wg_module *module,
                          uint32_t architecture)
{
    uint32_t traits = wg_code_traits(text, architecture);
    if (module && traits & WG_CODE_CALLS &&
        wg_cubin_code(module->cubin, "__cudaCDP2LaunchDeviceV2").data)
        traits |= WG_CODE_MAY_LAUNCH;
    if (module && traits & WG_CODE_CALLS && wg_cubin_has_generic(module->cubin, true))
        traits |= WG_CODE_GENERIC;
    return traits;
}

static struct wg_code *intern_code(const char *name, const struct wg_spool_device *device,
                                   struct wg_module *module)
{
    struct wg_bytes text = module ? wg_cubin_code(module->cubin, name) : (struct wg_bytes){0};
    uint64_t name_key = wg_hash(device->key, name, strlen(name));
    uint64_t key = wg_hash(name_key, text.data, text.size);
    struct wg_code *code = wg_map_find(codes, key);
    if (!code) {
        code = calloc(1, sizeof *code + strlen(name) + 1);
        if (!code || !wg_map_add(&codes, key, code)) {
            free(code);
            return NULL;
        }
        code->name = memcpy(code + 1, name, strlen(name));
        code->size_bytes = text.size;
        code->record = (struct wg_spool_code){
            key, device->key, .traits = traits_of(text, module, device->device.architecture)};
    }
    code->module = module;
    struct wg_code **latest = wg_map_find(codes_by_name, name_key);
    if (!latest && (latest = malloc(sizeof(void *))) &&
        !wg_map_add(&codes_by_name, name_key, latest)) {
        free(latest);
        latest = NULL;
    }
    if (latest)
        *latest = code;
    return code;
}

struct wg_code *wg_registry_code(uint64_t key)
{
    pthread_mutex_lock(&lock);
    struct wg_code *code = wg_map_find(codes, key);
    pthread_mutex_unlock(&lock);
    return code;
}

static struct wg_module *module_lately_defining(const char *name)
{
    struct wg_module *found = module_defining(name, NULL, NULL);
    for (struct wg_module *module = unloaded; !found && module != released; module = module->next)
        found = wg_cubin_code(module->cubin, name).data ? module : NULL;
    return found;
}

struct wg_code *wg_registry_find_code(const char *name, const struct wg_spool_device *device)
{
    pthread_mutex_lock(&lock);
    struct wg_code **latest = wg_map_find(codes_by_name, wg_hash(device->key, name, strlen(name)));
    struct wg_code *code =
        latest ? *latest : intern_code(name, device, module_lately_defining(name));
    pthread_mutex_unlock(&lock);
    return code;
}

/* What the driver says about a kernel. */
struct description {
    const char *name;
    CUfunction function;
    CUmodule module;
    int local_bytes;
    uint32_t argument_count, argument_bytes, layout[WG_MAX_ARGUMENTS][2];
};

static bool add_argument(struct description *kernel, size_t offset, size_t size)
{
    if (kernel->argument_count == WG_MAX_ARGUMENTS || offset + size > WG_MAX_ARGUMENT_BYTES)
        return false;
    kernel->layout[kernel->argument_count][0] = offset;
    kernel->layout[kernel->argument_count++][1] = size;
    kernel->argument_bytes = offset + size;
    return true;
}

static void ask_for_layout(struct description *kernel)
{
    size_t offset, size;
    while (!wg_driver.cuFuncGetParamInfo(kernel->function, kernel->argument_count, &offset, &size))
        if (!add_argument(kernel, offset, size))
            break;
}

static void read_layout(struct description *kernel, struct wg_bytes cubin)
{
    size_t offset, size;
    while (wg_cubin_parameter(cubin, kernel->name, kernel->argument_count, &offset, &size))
        if (!add_argument(kernel, offset, size))
            break;
}

static bool describe(void *handle, struct description *kernel)
{
    kernel->function = handle;
    if (wg_driver.cuFuncGetModule(&kernel->module, handle) &&
        (wg_driver.cuKernelGetFunction(&kernel->function, handle) ||
         wg_driver.cuFuncGetModule(&kernel->module, kernel->function)))
        return false;
    wg_driver.cuFuncGetAttribute(&kernel->local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                                 kernel->function);
    if (wg_driver.cuFuncGetParamInfo)
        ask_for_layout(kernel);
    wg_handles_link(kernel->function, handle);
    kernel->name = wg_handles_name(kernel->function);
    return kernel->name != NULL;
}

static void adopt_description(struct wg_code *code, const struct description *kernel)
{
    size_t size = kernel->argument_count * sizeof *kernel->layout;
    code->record.local_bytes = kernel->local_bytes;
    if (code->layout || size == 0 || !(code->layout = malloc(size)))
        return;
    memcpy(code->layout, kernel->layout, size);
    code->argument_count = kernel->argument_count;
    code->argument_bytes = kernel->argument_bytes;
}

static bool bind_anew(CUcontext context, void *handle, uint64_t key, struct wg_binding *binding)
{
    struct description kernel = {0};
    int device = wg_driver_current_device();
    if (device < 0 || !describe(handle, &kernel))
        return false;
    pthread_mutex_lock(&lock);
    struct wg_module *module = module_defining(kernel.name, context, kernel.module);
    if (module && !wg_driver.cuFuncGetParamInfo)
        read_layout(&kernel, module->cubin);
    struct wg_code *code = intern_code(kernel.name, wg_driver_device(device), module);
    *binding = (struct wg_binding){code, module, kernel.function,
                                   kernel.function == handle ? NULL : handle, device};
    struct wg_binding *kept = NULL;
    if (code) {
        adopt_description(code, &kernel);
        kept = wg_map_find(bindings, key) ? NULL : malloc(sizeof *kept);
    }
    if (kept && !wg_map_add(&bindings, key, memcpy(kept, binding, sizeof *kept)))
        free(kept);
    pthread_mutex_unlock(&lock);
    return code != NULL;
}

/* Every launch comes here, so a thread's recent answers are kept without a lock. */
bool wg_registry_bind(CUcontext context, void *handle, struct wg_binding *binding)
{
    static _Thread_local struct recent {
        CUcontext context;
        void *handle;
        unsigned unloadings;
        struct wg_binding binding;
    } recents[RECENT_KERNELS];
    struct recent *recent = &recents[(wg_mix32((uintptr_t)handle) >> 16) % RECENT_KERNELS];
    unsigned now = unloadings;
    if (handle && recent->handle == handle && recent->context == context &&
        recent->unloadings == now) {
        *binding = recent->binding;
        return true;
    }
    const void *const pair[] = {context, handle};
    uint64_t key = wg_hash(WG_HASH_START, pair, sizeof pair);
    pthread_mutex_lock(&lock);
    const struct wg_binding *known = wg_map_find(bindings, key);
    if (known)
        *binding = *known;
    pthread_mutex_unlock(&lock);
    if (!known && !(handle && bind_anew(context, handle, key, binding)))
        return false;
    *recent = (struct recent){context, handle, now, *binding};
    return true;
}

struct wg_shape *wg_registry_shape(struct wg_code *code, const uint32_t grid[3],
                                   const uint32_t block[3], uint32_t dynamic_shared_bytes)
{
    struct wg_shape *latest = code->latest_shape;
    if (latest && latest->dynamic_shared_bytes == dynamic_shared_bytes &&
        memcmp(latest->record.grid, grid, sizeof latest->record.grid) == 0 &&
        memcmp(latest->record.block, block, sizeof latest->record.block) == 0)
        return latest;
    struct wg_spool_shape record = {.code = code->record.key};
    memcpy(record.grid, grid, sizeof record.grid);
    memcpy(record.block, block, sizeof record.block);
    record.key = wg_hash(wg_hash(WG_HASH_START, &record, sizeof record), &dynamic_shared_bytes,
                         sizeof dynamic_shared_bytes);
    pthread_mutex_lock(&lock);
    struct wg_shape *shape = wg_map_find(shapes, record.key);
    if (!shape && shape_count < MAX_SHAPES && (shape = calloc(1, sizeof *shape))) {
        shape->record = record;
        shape->code = code;
        shape->dynamic_shared_bytes = dynamic_shared_bytes;
        shape_count++;
        if (!wg_map_add(&shapes, record.key, shape)) {
            free(shape);
            shape = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
    code->latest_shape = shape;
    return shape;
}

static uint64_t cubin_key(struct wg_module *module)
{
    if (!module->cubin_key && module->cubin.data)
        module->cubin_key = wg_hash(WG_HASH_START, module->cubin.data, module->cubin.size);
    return module->cubin_key;
}

uint64_t wg_registry_cubin_key(struct wg_module *module)
{
    pthread_mutex_lock(&lock);
    uint64_t key = cubin_key(module);
    pthread_mutex_unlock(&lock);
    return key;
}

static void spool_code(struct wg_code *code, const struct wg_spool_device *device)
{
    struct wg_module *module = code->module;
    if (module && !module->is_spooled && module->cubin.data) {
        uint64_t key = cubin_key(module);
        wg_spool_write(WG_RECORD_CUBIN, &key, sizeof key, module->cubin.data, module->cubin.size);
        module->is_spooled = true;
    }
    code->record.cubin = module ? module->cubin_key : 0;
    wg_spool_write(WG_RECORD_DEVICE, device, sizeof *device, NULL, 0);
    wg_spool_write(WG_RECORD_CODE, &code->record, sizeof code->record, code->name,
                   strlen(code->name));
    code->is_spooled = true;
}

void wg_registry_spool(struct wg_shape *shape, const struct wg_spool_device *device,
                       const char *range)
{
    pthread_mutex_lock(&lock);
    if (!shape->code->is_spooled)
        spool_code(shape->code, device);
    if (!shape->is_spooled)
        wg_spool_write(WG_RECORD_SHAPE, &shape->record, sizeof shape->record, range, strlen(range));
    shape->is_spooled = true;
    pthread_mutex_unlock(&lock);
}
