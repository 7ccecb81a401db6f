#include "collector/snapshot/manifest.h"

#include <sys/mman.h>
#include <sys/stat.h>

static bool is_inside(const struct wg_manifest *manifest, struct wg_manifest_part part)
{
    return part.offset % WG_SPOOL_ALIGNMENT == 0 && part.offset < manifest->size &&
           part.size < manifest->size - part.offset &&
           manifest->bytes[part.offset + part.size] == 0;
}

static bool are_steps_sound(const struct wg_manifest *manifest)
{
    for (size_t i = 0; i < manifest->step_count; i++) {
        const struct wg_snapshot_step *step = &manifest->steps[i];
        if (step->shape.key &&
            (step->module >= manifest->module_count || !is_inside(manifest, step->name) ||
             !is_inside(manifest, step->arguments) || step->arguments.size > WG_MAX_ARGUMENT_BYTES))
            return false;
    }
    return manifest->step_count > 0;
}

static bool are_modules_sound(const struct wg_manifest *manifest)
{
    for (size_t i = 0; i < manifest->module_count; i++)
        if (!is_inside(manifest, manifest->modules[i].cubin) ||
            !is_inside(manifest, manifest->modules[i].image))
            return false;
    return true;
}

static bool are_regions_sound(const struct wg_manifest *manifest)
{
    uint64_t chunks = 0;
    for (size_t i = 0; i < manifest->region_count; i++) {
        const struct wg_snapshot_region *region = &manifest->regions[i];
        if (region->first_chunk != chunks || !is_inside(manifest, region->name) ||
            (region->kind == WG_MEMORY_VARIABLE && region->module >= manifest->module_count))
            return false;
        chunks += wg_chunks_in(region->size);
    }
    return chunks == manifest->chunk_count;
}

static bool find_tables(struct wg_manifest *manifest)
{
    const struct wg_snapshot_head *head = manifest->head = (const void *)manifest->bytes;
    if (!is_inside(manifest, head->steps) || !is_inside(manifest, head->modules) ||
        !is_inside(manifest, head->regions) || !is_inside(manifest, head->chunks))
        return false;
    manifest->steps = (void *)(manifest->bytes + head->steps.offset);
    manifest->modules = wg_manifest_at(manifest, head->modules);
    manifest->regions = wg_manifest_at(manifest, head->regions);
    manifest->chunks = wg_manifest_at(manifest, head->chunks);
    manifest->step_count = head->steps.size / sizeof *manifest->steps;
    manifest->module_count = head->modules.size / sizeof *manifest->modules;
    manifest->region_count = head->regions.size / sizeof *manifest->regions;
    manifest->chunk_count = head->chunks.size / sizeof *manifest->chunks;
    return true;
}

bool wg_manifest_open(int file, struct wg_manifest *manifest)
{
    *manifest = (struct wg_manifest){0};
    struct stat status;
    if (fstat(file, &status) || (size_t)status.st_size < sizeof *manifest->head)
        return false;
    void *bytes = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED)
        return false;
    manifest->bytes = bytes;
    manifest->size = status.st_size;
    if (find_tables(manifest) && are_steps_sound(manifest) && are_modules_sound(manifest) &&
        are_regions_sound(manifest))
        return true;
    wg_manifest_close(manifest);
    return false;
}

void wg_manifest_close(struct wg_manifest *manifest)
{
    if (manifest->bytes)
        munmap(manifest->bytes, manifest->size);
    *manifest = (struct wg_manifest){0};
}
