#include "collector/trace/capture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "collector/guest/spool_writer.h"
#include "collector/trace/patching.h"
#include "collector/trace/regions.h"
#include "collector/trace/transfers.h"

enum { ALIGNMENT = 256, MIN_SITE_SLOTS = 1024, TALLIES = 16384, LATE_SITES = 512 };

#define CHECK(call)                                                                                \
    do {                                                                                           \
        SanitizerResult failure = (call);                                                          \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

static void *carve(uintptr_t *cursor, size_t count, size_t size)
{
    void *part = (void *)*cursor;
    *cursor += roundup(count * size, ALIGNMENT);
    return part;
}

static uint32_t sampled_warps(const struct wg_capture *capture)
{
    return capture->choice.count * capture->buffers.warps_per_block;
}

/* Returns the size. What lies before `requests` must start as zeros. */
static size_t lay_out(struct wg_capture *capture, uintptr_t start)
{
    struct wg_trace_buffers *buffers = &capture->buffers;
    uint64_t warps =
        (uint64_t)buffers->grid[0] * buffers->grid[1] * buffers->grid[2] * buffers->warps_per_block;
    uintptr_t cursor = start;
    buffers->progress = carve(&cursor, 1, sizeof *buffers->progress);
    buffers->blocks = carve(&cursor, WG_BLOCK_SLOTS, sizeof *buffers->blocks);
    buffers->sites = carve(&cursor, buffers->site_slots, sizeof *buffers->sites);
    buffers->tallies = carve(&cursor, TALLIES, sizeof *buffers->tallies);
    buffers->sampled_orders = carve(&cursor, sampled_warps(capture), sizeof(uint32_t));
    buffers->orders = carve(&cursor, MIN(warps, WG_ORDER_SLOTS), sizeof *buffers->orders);
    buffers->requests = carve(&cursor, buffers->request_capacity, sizeof *buffers->requests);
    buffers->lists = carve(&cursor, buffers->request_capacity, sizeof *buffers->lists);
    buffers->line_accesses =
        carve(&cursor, WG_LINE_SAMPLE_CAPACITY, sizeof *buffers->line_accesses);
    return cursor - start;
}

static void size_buffers(struct wg_capture *capture, const struct wg_geometry *geometry)
{
    struct wg_trace_buffers *buffers = &capture->buffers;
    wg_choose_blocks(&wg_driver_device(capture->binding.device)->device, geometry,
                     &capture->choice);
    memcpy(buffers->grid, geometry->grid, sizeof buffers->grid);
    memcpy(buffers->block, geometry->block, sizeof buffers->block);
    buffers->warps_per_block = wg_geometry_warps(geometry);
    buffers->site_slots = MIN_SITE_SLOTS;
    while (buffers->site_slots < MIN(buffers->code_bytes / WG_INSTRUCTION_BYTES, WG_MAX_SITE_SLOTS))
        buffers->site_slots *= 2;
    buffers->tally_copies = TALLIES / buffers->site_slots;
    buffers->request_capacity = 2 * LATE_SITES * WG_LATE_EXAMPLES;
    for (uint32_t i = 0; i < capture->choice.count; i++)
        buffers->request_capacity +=
            capture->choice.blocks[i].request_cap * buffers->warps_per_block;
}

/* Errs low: the level can only rise. Without counts, most warps are taken to touch a line. */
static uint32_t first_sample_level(const struct wg_capture *capture, uint64_t warps)
{
    uint64_t line_accesses =
        capture->target->expected_line_accesses ? capture->target->expected_line_accesses : warps;
    uint32_t level = 0;
    while (line_accesses >> level > 8 * WG_LINE_SAMPLE_BUDGET)
        level++;
    return level;
}

static SanitizerResult upload(const struct wg_capture *capture, CUcontext context, uint32_t level)
{
    static struct wg_block_slot slots[WG_BLOCK_SLOTS];
    const struct wg_trace_buffers *buffers = &capture->buffers;
    memset(slots, 0, sizeof slots);
    for (uint32_t i = 0; i < capture->choice.count; i++) {
        const struct wg_sampled_block *block = &capture->choice.blocks[i];
        uint32_t slot = wg_home_slot(block->block);
        while (slots[slot].block_plus_one)
            slot = (slot + 1) % WG_BLOCK_SLOTS;
        slots[slot] =
            (struct wg_block_slot){block->block + 1, i * buffers->warps_per_block,
                                   block->request_cap, block->run == 0 && block->wave == 0};
    }
    CHECK(wg_device_zero(context, capture->memory,
                         (char *)buffers->requests - (char *)capture->memory));
    CHECK(wg_device_write(context, buffers->blocks, slots, sizeof slots));
    return wg_device_write(context, &buffers->progress->sample_level, &level, sizeof level);
}

static enum wg_patch_reach reach_of(const struct wg_capture *capture)
{
    if (capture->binding.code->record.traits & WG_CODE_GENERIC)
        return WG_REACH_GLOBAL;
    return capture->target->flags & WG_TARGET_SHARED ? WG_REACH_SHARED : WG_REACH_LOCAL;
}

/* The blocks of the warp sample run too, wherever they lie. */
static void choose_window(struct wg_capture *capture, uint64_t blocks)
{
    struct wg_trace_buffers *buffers = &capture->buffers;
    buffers->window_blocks = capture->blocks_to_run ? MIN(capture->blocks_to_run, blocks) : blocks;
    buffers->window_start = (blocks - buffers->window_blocks) / 2;
    if (!capture->blocks_to_run)
        return;
    capture->blocks_to_run = buffers->window_blocks;
    for (uint32_t i = 0; i < capture->choice.count; i++)
        capture->blocks_to_run +=
            capture->choice.blocks[i].block - buffers->window_start >= buffers->window_blocks;
}

SanitizerResult wg_capture_prepare(struct wg_capture *capture, CUcontext context,
                                   const struct wg_spool_shape *shape, int32_t occurrence)
{
    const struct wg_binding *binding = &capture->binding;
    struct wg_geometry geometry = {.registers = capture->target->registers,
                                   .shared_bytes = capture->target->shared_bytes};
    memcpy(geometry.grid, shape->grid, sizeof geometry.grid);
    memcpy(geometry.block, shape->block, sizeof geometry.block);
    capture->buffers.occurrence = occurrence;
    if (binding->module->patch_state == WG_UNPATCHED) {
        binding->module->patch_state = WG_PATCHED_FOR_NOW;
        CHECK(wg_patch(binding->module, reach_of(capture)));
    }
    CHECK(wg_sanitizer.sanitizerGetFunctionPcAndSize(binding->module->handle, binding->code->name,
                                                     &capture->buffers.pc,
                                                     &capture->buffers.code_bytes));
    size_buffers(capture, &geometry);
    choose_window(capture, wg_geometry_blocks(&geometry));
    CHECK(wg_sanitizer.sanitizerAlloc(context, &capture->memory, lay_out(capture, 0)));
    lay_out(capture, (uintptr_t)capture->memory);
    uint64_t warps = capture->buffers.window_blocks * capture->buffers.warps_per_block;
    return upload(capture, context, first_sample_level(capture, warps));
}

SanitizerResult wg_captures_arm(struct wg_capture *const *captures, size_t count, CUcontext context)
{
    struct wg_callback_data data = {.count = count};
    for (size_t i = 0; i < count; i++)
        data.buffers[i] = captures[i]->buffers;
    return wg_device_write(context, wg_patching_callback_data(context), &data,
                           offsetof(struct wg_callback_data, buffers) +
                               count * sizeof *data.buffers);
}

/* Host copies of the buffers. */
struct readout {
    struct wg_progress progress;
    struct wg_site_slot slots[WG_MAX_SITE_SLOTS];
    struct wg_tally tallies[TALLIES];
    struct wg_raw_site sites[WG_MAX_SITE_SLOTS];
    uint32_t site_count;
    uint64_t longest_warp_requests;
};

static void sum_site(struct readout *readout, const struct wg_trace_buffers *buffers, uint32_t slot)
{
    struct wg_tally all = {0};
    for (uint32_t copy = 0; copy < buffers->tally_copies; copy++) {
        const struct wg_tally *part = &readout->tallies[copy * buffers->site_slots + slot];
        for (int i = 0; i < WG_SUMS; i++)
            all.sums[i] += part->sums[i];
        for (int i = 0; i < WG_PEAKS; i++)
            all.peaks[i] = MAX(all.peaks[i], part->peaks[i]);
    }
    const struct wg_site_slot *site = &readout->slots[slot];
    uint8_t space = site->key % WG_INSTRUCTION_BYTES;
    readout->sites[readout->site_count++] = (struct wg_raw_site){
        .offset = (int64_t)(site->key - space - buffers->pc),
        .requests = all.sums[WG_SUM_REQUESTS],
        .lanes = all.sums[WG_SUM_LANES],
        .sectors = all.sums[WG_SUM_SECTORS],
        .ideal_sectors = all.sums[WG_SUM_IDEAL],
        .lines = all.sums[WG_SUM_LINES],
        .lowest_address = ~all.peaks[WG_PEAK_INVERTED_ADDRESS],
        .highest_address = all.peaks[WG_PEAK_ADDRESS],
        .slot = slot,
        .space = space,
        .access = site->access,
        .width_bytes = site->width_bytes,
    };
    readout->longest_warp_requests =
        MAX(readout->longest_warp_requests, all.peaks[WG_PEAK_WARP_REQUESTS]);
}

static SanitizerResult spool_array(CUcontext context, enum wg_record_type type, void *array,
                                   size_t size)
{
    void *copy = malloc(size + 1);
    SanitizerResult result =
        copy ? wg_device_read(context, copy, array, size) : SANITIZER_ERROR_OUT_OF_MEMORY;
    if (!result)
        wg_spool_write(type, copy, size, NULL, 0);
    free(copy);
    return result;
}

/* Without a branch, which would go either way at random. */
static size_t keep_level(struct wg_line_access *line_accesses, size_t count, uint32_t level)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct wg_line_access access = line_accesses[i];
        line_accesses[kept] = access;
        kept += wg_chunk_level(access.line * WG_LINE_BYTES) >= level;
    }
    return kept;
}

/* A sample with holes would mislead, so one that overflowed is left out. */
static SanitizerResult spool_line_accesses(const struct wg_trace_buffers *buffers,
                                           CUcontext context, struct wg_progress *progress)
{
    size_t count = progress->line_accesses <= WG_LINE_SAMPLE_CAPACITY ? progress->line_accesses : 0;
    struct wg_line_access *line_accesses = malloc((count + 1) * sizeof *line_accesses);
    if (!line_accesses)
        return SANITIZER_ERROR_OUT_OF_MEMORY;
    SanitizerResult result = wg_device_read(context, line_accesses, buffers->line_accesses,
                                            count * sizeof *line_accesses);
    count = result ? 0 : keep_level(line_accesses, count, progress->sample_level);
    while (count > WG_LINE_SAMPLE_BUDGET)
        count = keep_level(line_accesses, count, ++progress->sample_level);
    wg_spool_write(WG_RECORD_LINE_ACCESSES, line_accesses, count * sizeof *line_accesses, NULL, 0);
    free(line_accesses);
    return result;
}

static SanitizerResult spool_samples(const struct wg_capture *capture, CUcontext context,
                                     struct readout *readout)
{
    const struct wg_trace_buffers *buffers = &capture->buffers;
    struct wg_progress *progress = &readout->progress;
    CHECK(wg_device_read(context, progress, buffers->progress, sizeof *progress));
    CHECK(wg_device_read(context, readout->slots, buffers->sites,
                         buffers->site_slots * sizeof *buffers->sites));
    CHECK(wg_device_read(context, readout->tallies, buffers->tallies, sizeof readout->tallies));
    for (uint32_t slot = 0; slot < buffers->site_slots; slot++)
        if (readout->slots[slot].key)
            sum_site(readout, buffers, slot);
    wg_spool_write(WG_RECORD_SITES, readout->sites, readout->site_count * sizeof *readout->sites,
                   NULL, 0);
    wg_spool_write(WG_RECORD_BLOCKS, capture->choice.blocks,
                   capture->choice.count * sizeof *capture->choice.blocks, NULL, 0);
    CHECK(spool_array(context, WG_RECORD_WARP_TOTALS, buffers->sampled_orders,
                      sampled_warps(capture) * sizeof *buffers->sampled_orders));
    CHECK(spool_array(context, WG_RECORD_REQUESTS, buffers->requests,
                      MIN(progress->requests, buffers->request_capacity) *
                          sizeof *buffers->requests));
    CHECK(spool_array(context, WG_RECORD_LISTS, buffers->lists,
                      MIN(progress->lists, buffers->request_capacity) * sizeof *buffers->lists));
    return spool_line_accesses(buffers, context, progress);
}

static void spool_caveat(const char *text)
{
    wg_spool_write(WG_RECORD_CAVEAT, NULL, 0, text, strlen(text));
}

static void spool_caveats(const struct wg_capture *capture)
{
    const struct wg_spool_code *code = &capture->binding.code->record;
    if (capture->binding.module->patch_state == WG_PATCHED_FOR_GOOD &&
        wg_lasting_reach(capture->binding.module) == WG_REACH_GLOBAL &&
        !(code->traits & WG_CODE_GENERIC) && (capture->target->shared_bytes || code->local_bytes))
        spool_caveat(
            "Its shared and local accesses were not traced: its module is part of a graph, "
            "and has kernels with generic addresses.");
}

bool wg_capture_was_reached(const struct wg_capture *capture, CUcontext context)
{
    const struct wg_trace_buffers *buffers = &capture->buffers;
    unsigned long long grid_plus_one = 0;
    if (buffers->occurrence == WG_DIRECT_LAUNCH)
        return true;
    wg_device_read(context, &grid_plus_one, &buffers->progress->grids_plus_one[buffers->occurrence],
                   sizeof grid_plus_one);
    return grid_plus_one != 0;
}

SanitizerResult wg_capture_spool(struct wg_capture *capture, CUcontext context)
{
    struct readout *readout = calloc(1, sizeof *readout);
    SanitizerResult result =
        readout ? spool_samples(capture, context, readout) : SANITIZER_ERROR_OUT_OF_MEMORY;
    if (!result) {
        wg_regions_spool(capture->binding.module, readout->sites, readout->site_count);
        wg_history_spool(&capture->history);
        spool_caveats(capture);
        struct wg_spool_trace trace = {
            .blocks_run = capture->blocks_to_run,
            .id = capture->target->class_id,
            .warps_per_block = capture->buffers.warps_per_block,
            .sample_level = readout->progress.sample_level,
            .longest_warp_requests = readout->longest_warp_requests,
            .request_cap = capture->choice.request_cap,
            .sites_overflowed = readout->progress.sites_overflowed,
        };
        wg_spool_write(WG_RECORD_TRACE, &trace, sizeof trace, NULL, 0);
    }
    free(readout);
    return result;
}

void wg_capture_destroy(struct wg_capture *capture, CUcontext context)
{
    struct wg_module *module = capture->binding.module;
    if (module->patch_state == WG_PATCHED_FOR_NOW) {
        wg_unpatch(module);
        module->patch_state = WG_UNPATCHED;
    }
    if (capture->memory)
        wg_sanitizer.sanitizerFree(context, capture->memory);
    free(capture);
}
