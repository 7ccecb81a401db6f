#include "collector/snapshot/snapshot.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "collector/guest/aside.h"
#include "collector/guest/spool_writer.h"
#include "collector/snapshot/arena.h"
#include "collector/snapshot/manifest_writer.h"
#include "collector/snapshot/request.h"
#include "collector/snapshot/room.h"
#include "collector/snapshot/store.h"

/* Besides the arena, the replay needs a copy to run on. Trials also keep the right result, and
 * arrays in their new layout. */
enum { COPIES_FOR_TRACING = 2, COPIES_FOR_TRIALS = 4, REGION_ALIGNMENT = 256 };
enum { LEAST_ARENA_BYTES = 256 << 20, ROOM_PER_ARENA = 16 };
enum { MAX_CONTEXTS = 64, PATIENCE_S = 3600 };

static struct context {
    _Atomic(CUcontext) handle;
    struct wg_digester digester;
} contexts[MAX_CONTEXTS];

static struct context *context_of(CUcontext handle)
{
    struct context *vacant = NULL;
    for (struct context *context = contexts; context < contexts + MAX_CONTEXTS; context++) {
        if (context->handle == handle)
            return context;
        vacant = vacant || context->handle ? vacant : context;
    }
    if (vacant) {
        vacant->digester = (struct wg_digester){0};
        vacant->handle = handle;
    }
    return vacant;
}

void wg_snapshots_drop_context(CUcontext handle)
{
    for (struct context *context = contexts; context < contexts + MAX_CONTEXTS; context++)
        if (context->handle == handle)
            context->handle = NULL;
}

static const char *digest(struct wg_snapshot *snapshot)
{
    struct context *context = context_of(snapshot->context);
    if (context && !wg_digester_run(&context->digester, snapshot->digests, snapshot->chunk_count))
        return NULL;
    return "too little GPU memory was free to take a snapshot";
}

static bool lay_out(struct wg_snapshot *snapshot, uint64_t *arena_bytes)
{
    const struct wg_reach *reach = &snapshot->reach;
    for (size_t i = 0; i < reach->region_count; i++)
        snapshot->chunk_count += wg_chunks_in(reach->regions[i].region.size);
    snapshot->digests = calloc(snapshot->chunk_count + 1, sizeof *snapshot->digests);
    snapshot->chunks = calloc(snapshot->chunk_count + 1, sizeof *snapshot->chunks);
    if (!snapshot->digests || !snapshot->chunks)
        return false;
    struct wg_digest *end = snapshot->digests;
    for (size_t i = 0; i < reach->region_count; i++)
        end =
            wg_digests_cover(end, reach->regions[i].region.address, reach->regions[i].region.size);
    for (size_t i = 0; i < snapshot->chunk_count; i++) {
        snapshot->chunks[i].offset = *arena_bytes;
        *arena_bytes += roundup(snapshot->digests[i].size, REGION_ALIGNMENT);
    }
    return true;
}

/* A new one is made generously, as outgrowing it costs a wait. */
static CUresult find_arena(struct wg_snapshot *snapshot, uint64_t size, struct wg_arena *arena)
{
    uint64_t kept_bytes;
    int kept = wg_broker_borrow_arena(snapshot->device, &kept_bytes);
    if (kept >= 0 && kept_bytes >= size) {
        snapshot->arena_file = kept;
        return wg_arena_import(arena, snapshot->device, kept, kept_bytes);
    }
    snapshot->outgrown_file = kept;
    snapshot->outgrown_bytes = kept_bytes;
    uint64_t generous = MIN(2 * size + LEAST_ARENA_BYTES, snapshot->room * size / ROOM_PER_ARENA);
    WG_DRIVER_TRY(wg_arena_create(arena, snapshot->device, MAX(size, generous)));
    snapshot->arena_file = wg_arena_export(arena);
    return snapshot->arena_file < 0 ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

static CUresult copy_regions(const struct wg_snapshot *snapshot, CUdeviceptr arena)
{
    const struct wg_snapshot_chunk *chunk = snapshot->chunks;
    for (size_t i = 0; i < snapshot->reach.region_count; i++) {
        const struct wg_spool_region *region = &snapshot->reach.regions[i].region;
        WG_DRIVER_TRY(
            wg_driver.cuMemcpyAsync(arena + chunk->offset, region->address, region->size, NULL));
        chunk += wg_chunks_in(region->size);
    }
    return CUDA_SUCCESS;
}

static void close_file(int *file)
{
    if (*file >= 0)
        close(*file);
    *file = -1;
}

static void fill_arena(struct wg_snapshot *snapshot, uint64_t size)
{
    struct wg_arena arena = {0};
    bool is_copied = !find_arena(snapshot, size, &arena) && !copy_regions(snapshot, arena.address);
    if (!wg_driver.cuCtxSynchronize() && is_copied)
        snapshot->arena_bytes = arena.size;
    else
        close_file(&snapshot->arena_file);
    wg_arena_destroy(&arena);
}

static bool reaches_managed_memory(const struct wg_reach *reach)
{
    for (size_t i = 0; i < reach->region_count; i++)
        if (reach->regions[i].region.kind == WG_MEMORY_MANAGED)
            return true;
    return false;
}

static const char *take(struct wg_snapshot *snapshot)
{
    wg_reach_begin(&snapshot->reach);
    for (size_t i = 0; i < snapshot->step_count; i++)
        snapshot->steps[i].module = wg_reach_add(&snapshot->reach, snapshot->nodes[i]);
    const char *obstacle = wg_reach_finish(&snapshot->reach, snapshot->takes_everything);
    uint64_t size = 0;
    if (obstacle || !lay_out(snapshot, &size))
        return obstacle ? obstacle : "memory ran out";
    uint64_t needed = snapshot->is_for_trials ? COPIES_FOR_TRIALS : COPIES_FOR_TRACING;
    snapshot->room = wg_room_for_copies(size);
    if (snapshot->room < needed && wg_room_reclaim())
        snapshot->room = wg_room_for_copies(size);
    if (snapshot->room >= needed)
        fill_arena(snapshot, size);
    if (!snapshot->arena_bytes && reaches_managed_memory(&snapshot->reach))
        return "it uses managed memory, and the GPU had no room for a copy of that";
    obstacle = digest(snapshot);
    for (size_t i = 0; i < snapshot->chunk_count; i++)
        snapshot->chunks[i].before = snapshot->digests[i].value;
    if (obstacle || snapshot->arena_bytes)
        return obstacle;
    return wg_store_add(snapshot->device, snapshot->digests, snapshot->chunks,
                        snapshot->chunk_count, snapshot->allowance_s);
}

static const char *seal(struct wg_snapshot *snapshot)
{
    const char *obstacle = digest(snapshot);
    for (size_t i = 0; i < snapshot->chunk_count; i++)
        snapshot->chunks[i].after = snapshot->digests[i].value;
    return obstacle;
}

/* The replay has emptied L2, where the launch would have left its memory for the next. */
static void warm_again(struct wg_snapshot *snapshot)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < snapshot->chunk_count; i++)
        bytes += snapshot->digests[i].size;
    if (bytes <= wg_driver_device(snapshot->device)->device.l2_bytes)
        digest(snapshot);
}

static const char *submit(struct wg_snapshot *snapshot)
{
    struct wg_attached files = {wg_manifest_write(snapshot), snapshot->arena_file};
    int channel = files.manifest >= 0
                      ? wg_broker_ask(wg_spool_folder(), WG_BROKER_REPLAY, snapshot->device, files)
                      : -1;
    if (files.manifest >= 0)
        close(files.manifest);
    bool is_answered =
        wg_channel_receive(channel, &snapshot->reply, sizeof snapshot->reply, NULL, PATIENCE_S);
    if (channel >= 0)
        close(channel);
    warm_again(snapshot);
    return is_answered ? NULL : "its snapshot could not be handed to the replay";
}

static const char *unload_digester(struct wg_snapshot *snapshot)
{
    struct context *context = context_of(snapshot->context);
    if (context)
        wg_digester_unload(&context->digester);
    return NULL;
}

struct errand {
    const char *(*work)(struct wg_snapshot *snapshot);
    struct wg_snapshot *snapshot;
    const char *obstacle;
};

static void run_errand(void *argument)
{
    struct errand *errand = argument;
    errand->obstacle = errand->work(errand->snapshot);
}

static const char *run_aside(const char *(*work)(struct wg_snapshot *),
                             struct wg_snapshot *snapshot)
{
    struct errand errand = {work, snapshot, "no thread could be started for its snapshot"};
    wg_run_aside(snapshot->context, run_errand, &errand);
    return errand.obstacle;
}

const char *wg_snapshot_take(struct wg_snapshot *snapshot)
{
    snapshot->arena_file = snapshot->outgrown_file = -1;
    return run_aside(take, snapshot);
}

const char *wg_snapshot_seal(struct wg_snapshot *snapshot)
{
    return run_aside(seal, snapshot);
}

const char *wg_snapshot_submit(struct wg_snapshot *snapshot)
{
    return run_aside(submit, snapshot);
}

void wg_snapshot_clear(struct wg_snapshot *snapshot, bool is_gpu_idle)
{
    bool is_kept = snapshot->arena_bytes && wg_room_is_ample(snapshot->room);
    if (is_kept)
        wg_broker_keep_arena(snapshot->device, snapshot->arena_file, snapshot->arena_bytes);
    close_file(&snapshot->arena_file);
    close_file(&snapshot->outgrown_file);
    wg_await_wiping(snapshot->outgrown_bytes + (is_kept ? 0 : snapshot->arena_bytes));
    /* On a GPU that is nearly full, even the digest's code is given back. */
    if (is_gpu_idle && snapshot->room == 0)
        run_aside(unload_digester, snapshot);
    wg_reach_clear(&snapshot->reach);
    free(snapshot->digests);
    free(snapshot->chunks);
}
