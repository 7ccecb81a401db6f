#include "collector/trace/regions.h"

#include <stdlib.h>
#include <string.h>

#include "collector/guest/allocations.h"
#include "collector/guest/spool_writer.h"

struct selection {
    const struct wg_module *module;
    const struct wg_raw_site *sites;
    size_t site_count, spooled;
};

static bool is_near_sites(const struct selection *selection, const struct wg_spool_region *region)
{
    for (size_t i = 0; i < selection->site_count; i++) {
        const struct wg_raw_site *site = &selection->sites[i];
        if (site->space == WG_SPACE_GLOBAL && site->highest_address >= region->address &&
            site->lowest_address < region->address + region->size)
            return true;
    }
    return false;
}

static void spool_variable(const char *name, void *context)
{
    struct selection *selection = context;
    CUdeviceptr address;
    size_t size;
    if (wg_driver.cuModuleGetGlobal(&address, &size, selection->module->handle, name))
        return;
    struct wg_spool_region region = {address, size, .kind = WG_MEMORY_VARIABLE};
    if (is_near_sites(selection, &region) && selection->spooled++ < WG_MAX_REGIONS)
        wg_spool_write(WG_RECORD_REGION, &region, sizeof region, name, strlen(name));
}

void wg_regions_spool(const struct wg_module *module, const struct wg_raw_site *sites,
                      size_t site_count)
{
    struct selection selection = {module, sites, site_count, 0};
    wg_cubin_each_variable(module->cubin, spool_variable, &selection);
    size_t count;
    struct wg_allocation *allocations = wg_allocations_list(&count);
    for (size_t i = 0; i < count; i++) {
        const struct wg_spool_region *region = &allocations[i].region;
        if ((count <= WG_FEW_REGIONS || is_near_sites(&selection, region)) &&
            selection.spooled++ < WG_MAX_REGIONS)
            wg_spool_write(WG_RECORD_REGION, region, sizeof *region, NULL, 0);
    }
    free(allocations);
}
