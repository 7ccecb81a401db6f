#include "collector/snapshot/manifest_writer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "collector/snapshot/images.h"
#include "collector/snapshot/room.h"
#include "collector/snapshot/store.h"

struct writer {
    int file;
    uint64_t size;
    bool has_failed;
};

/* The gaps of a file read as zeros, which gives each part its NUL. */
static struct wg_manifest_part put(struct writer *writer, const void *bytes, size_t size)
{
    struct wg_manifest_part part = {writer->size, size};
    writer->size += roundup(size + 1, WG_SPOOL_ALIGNMENT);
    writer->has_failed = writer->has_failed || (size > 0 && !bytes) ||
                         !wg_file_may_reach(writer->size) ||
                         !wg_file_write_at(writer->file, bytes, size, part.offset);
    return part;
}

static struct wg_manifest_part put_text(struct writer *writer, const char *text)
{
    return put(writer, text, text ? strlen(text) : 0);
}

static void describe_launch(struct writer *writer, const struct wg_call *call,
                            struct wg_snapshot_step *step)
{
    const struct wg_code *code = call->binding.code;
    int carveout = -1, shared_bytes = 0;
    wg_driver.cuFuncGetAttribute(&shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                 call->binding.function);
    wg_driver.cuFuncGetAttribute(&carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                 call->binding.function);
    step->shape = call->shape->record;
    step->name = put_text(writer, code->name);
    step->arguments = put(writer, call->arguments, code->argument_bytes);
    step->traits = code->record.traits;
    memcpy(step->cluster, call->cluster, sizeof step->cluster);
    step->dynamic_shared_bytes = call->dynamic_shared_bytes;
    step->has_shared_memory = shared_bytes > 0 || call->dynamic_shared_bytes > 0;
    step->is_cooperative = call->is_cooperative;
    step->carveout_percent = carveout;
}

static struct wg_manifest_part put_steps(struct writer *writer, const struct wg_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->step_count; i++) {
        const struct wg_node *node = snapshot->nodes[i];
        if (node->call.shape)
            describe_launch(writer, &node->call, &snapshot->steps[i]);
        else
            snapshot->steps[i].transfer = node->transfer;
    }
    return put(writer, snapshot->steps, snapshot->step_count * sizeof *snapshot->steps);
}

static struct wg_bytes image_of(const struct wg_snapshot *snapshot, uint32_t module)
{
    for (size_t i = 0; snapshot->is_for_trials && i < snapshot->step_count; i++)
        if (snapshot->steps[i].is_wanted && snapshot->steps[i].module == module)
            return wg_images_find(&snapshot->nodes[i]->call.binding);
    return (struct wg_bytes){0};
}

static struct wg_manifest_part put_modules(struct writer *writer,
                                           const struct wg_snapshot *snapshot)
{
    const struct wg_reach *reach = &snapshot->reach;
    struct wg_snapshot_module *modules = calloc(reach->module_count + 1, sizeof *modules);
    for (size_t i = 0; modules && i < reach->module_count; i++) {
        const struct wg_module *module = reach->modules[i];
        struct wg_bytes image = image_of(snapshot, i);
        modules[i].key =
            wg_digest_word((uintptr_t)module ^ wg_registry_cubin_key(reach->modules[i]), getpid());
        modules[i].cubin = put(writer, module->cubin.data, module->cubin.size);
        modules[i].image = put(writer, image.data, image.size);
    }
    struct wg_manifest_part part = put(writer, modules, reach->module_count * sizeof *modules);
    free(modules);
    return part;
}

static struct wg_manifest_part put_regions(struct writer *writer, const struct wg_reach *reach)
{
    struct wg_snapshot_region *regions = calloc(reach->region_count + 1, sizeof *regions);
    uint64_t chunks = 0;
    for (size_t i = 0; regions && i < reach->region_count; i++) {
        const struct wg_reached *reached = &reach->regions[i];
        regions[i] = (struct wg_snapshot_region){
            reached->region.address, reached->region.size, chunks,
            reached->region.kind,    reached->module,      put_text(writer, reached->name)};
        chunks += wg_chunks_in(reached->region.size);
    }
    struct wg_manifest_part part = put(writer, regions, reach->region_count * sizeof *regions);
    free(regions);
    return part;
}

static uint64_t limit_of(CUlimit limit)
{
    size_t bytes = 0;
    wg_driver.cuCtxGetLimit(&bytes, limit);
    return bytes;
}

int wg_manifest_write(const struct wg_snapshot *snapshot)
{
    enum { COPIES_FOR_BOTH = 3 };
    struct wg_snapshot_head head = {.arena_bytes = snapshot->arena_bytes,
                                    .stack_bytes = limit_of(CU_LIMIT_STACK_SIZE),
                                    .heap_bytes = limit_of(CU_LIMIT_MALLOC_HEAP_SIZE),
                                    .has_room_for_both = snapshot->room >= COPIES_FOR_BOTH,
                                    .may_keep_memory =
                                        wg_room_is_ample(snapshot->room) && snapshot->arena_bytes};
    struct writer writer = {memfd_create("warpgauge-manifest", MFD_CLOEXEC), sizeof head, false};
    if (writer.file < 0)
        return -1;
    head.steps = put_steps(&writer, snapshot);
    head.modules = put_modules(&writer, snapshot);
    head.regions = put_regions(&writer, &snapshot->reach);
    head.chunks = put(&writer, snapshot->chunks, snapshot->chunk_count * sizeof *snapshot->chunks);
    if (!writer.has_failed && ftruncate(writer.file, (off_t)writer.size) == 0 &&
        wg_file_write_at(writer.file, &head, sizeof head, 0))
        return writer.file;
    close(writer.file);
    return -1;
}
