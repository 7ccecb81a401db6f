#include "replay/modules.h"

#include "base/map.h"

enum { MAX_KEPT_BYTES = 128 << 20 };

static struct wg_map *loaded;
static uint64_t kept_bytes;

static void unload(void *module)
{
    wg_driver.cuModuleUnload(module);
}

/* What the driver gives a module besides its code, and so what keeping it costs the program. */
static uint64_t variable_bytes(const struct wg_manifest *manifest, uint32_t module)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < manifest->region_count; i++)
        if (manifest->regions[i].kind == WG_MEMORY_VARIABLE &&
            manifest->regions[i].module == module)
            bytes += manifest->regions[i].size;
    return bytes;
}

CUresult wg_modules_load(const struct wg_manifest *manifest, CUmodule *handles)
{
    for (size_t i = 0; i < manifest->module_count; i++) {
        const struct wg_snapshot_module *module = &manifest->modules[i];
        if ((handles[i] = wg_map_find(loaded, module->key)))
            continue;
        WG_DRIVER_TRY(
            wg_driver.cuModuleLoadData(&handles[i], wg_manifest_at(manifest, module->cubin)));
        wg_map_add(&loaded, module->key, handles[i]);
        kept_bytes += module->cubin.size + variable_bytes(manifest, i);
    }
    return CUDA_SUCCESS;
}

void wg_modules_trim(void)
{
    if (kept_bytes <= MAX_KEPT_BYTES)
        return;
    wg_map_clear(&loaded, unload);
    kept_bytes = 0;
}
