#include "collector/trace/regions.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "collector/guest/spool_writer.h"

enum { FEW = 256, MAX_SPOOLED = 4096, MAX_LIVE = 1 << 20 };

struct allocation {
    struct wg_spool_region region;
    int device;
};

struct selection {
    const struct wg_module *module;
    const struct wg_raw_site *sites;
    size_t site_count, spooled;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static uint64_t live_count, next_ordinal;

/* Overlapping ranges compare equal. */
static int compare_ranges(const void *left, const void *right)
{
    const struct wg_spool_region *a = left, *b = right;
    return a->address + a->size <= b->address ? -1 : b->address + b->size <= a->address;
}

static void remove_overlapping(const struct wg_spool_region *range)
{
    for (struct allocation **found; (found = tfind(range, &tree, compare_ranges));) {
        struct allocation *allocation = *found;
        tdelete(allocation, &tree, compare_ranges);
        free(allocation);
        live_count--;
    }
}

void wg_regions_add(uint64_t address, uint64_t size, int device)
{
    struct allocation *allocation = size > 0 ? malloc(sizeof *allocation) : NULL;
    if (!allocation)
        return;
    pthread_mutex_lock(&lock);
    *allocation = (struct allocation){{address, size, next_ordinal++}, device};
    remove_overlapping(&allocation->region);
    if (live_count < MAX_LIVE && tsearch(allocation, &tree, compare_ranges))
        live_count++;
    else
        free(allocation);
    pthread_mutex_unlock(&lock);
}

void wg_regions_remove(uint64_t address)
{
    pthread_mutex_lock(&lock);
    remove_overlapping(&(struct wg_spool_region){address, 1, 0});
    pthread_mutex_unlock(&lock);
}

static int find_device(uint64_t address, int fallback)
{
    pthread_mutex_lock(&lock);
    struct allocation **found =
        tfind(&(struct wg_spool_region){address, 1, 0}, &tree, compare_ranges);
    int device = found ? (*found)->device : fallback;
    pthread_mutex_unlock(&lock);
    return device;
}

int wg_regions_device_at(uint64_t address)
{
    return find_device(address, WG_HOST);
}

bool wg_regions_is_on_host(uint64_t address)
{
    return find_device(address, 0) == WG_HOST;
}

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

static void spool_allocation(const void *node, VISIT visit, void *context)
{
    struct selection *selection = context;
    const struct wg_spool_region *region = *(const struct wg_spool_region *const *)node;
    if ((visit == postorder || visit == leaf) &&
        (live_count <= FEW || is_near_sites(selection, region)) &&
        selection->spooled++ < MAX_SPOOLED)
        wg_spool_write(WG_RECORD_REGION, region, sizeof *region, NULL, 0);
}

static void spool_variable(const char *name, void *context)
{
    struct selection *selection = context;
    CUdeviceptr address;
    size_t size;
    if (wg_driver.cuModuleGetGlobal(&address, &size, selection->module->handle, name))
        return;
    struct wg_spool_region region = {address, size, 0};
    if (is_near_sites(selection, &region) && selection->spooled++ < MAX_SPOOLED)
        wg_spool_write(WG_RECORD_REGION, &region, sizeof region, name, strlen(name));
}

void wg_regions_spool(const struct wg_module *module, const struct wg_raw_site *sites,
                      size_t site_count)
{
    struct selection selection = {module, sites, site_count, 0};
    wg_cubin_each_variable(module->cubin, spool_variable, &selection);
    pthread_mutex_lock(&lock);
    twalk_r(tree, spool_allocation, &selection);
    pthread_mutex_unlock(&lock);
}
