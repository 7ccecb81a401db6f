#include "tests/collector/fake/patch.h"

enum {
    WARP_BYTES = WG_LANES * FAKE_STRIDE_BYTES,
    WARP_LINES = WARP_BYTES / WG_LINE_BYTES,
    SITES = 2
};

static void add_site(const struct fake_launch *launch, const struct wg_trace_buffers *buffers,
                     uint64_t blocks_run, size_t offset, bool is_store)
{
    uint64_t warps = (uint64_t)launch->blocks * buffers->warps_per_block;
    uint64_t requests = blocks_run * buffers->warps_per_block * launch->rounds *
                        (fake_has_trouble("tracing-retries") ? 100 : 1);
    buffers->sites[is_store] = (struct wg_site_slot){buffers->pc + offset + WG_SPACE_GLOBAL,
                                                     {0},
                                                     is_store ? WG_ACCESS_STORE : WG_ACCESS_LOAD,
                                                     4};
    buffers->tallies[is_store] = (struct wg_tally){
        {requests, WG_LANES * requests, WG_LANES * requests, 4 * requests, WARP_LINES * requests},
        {SITES * launch->rounds, launch->data + warps * WARP_BYTES - FAKE_STRIDE_BYTES,
         ~launch->data}};
}

static void add_line_accesses(const struct wg_trace_buffers *buffers, uint64_t block, uint32_t warp,
                              const struct wg_raw_request *request)
{
    struct wg_progress *progress = buffers->progress;
    for (uint32_t line = 0; line < WARP_LINES; line++) {
        uint64_t address = request->base + (uint64_t)line * WG_LINE_BYTES;
        if (wg_chunk_level(address) >= progress->sample_level &&
            progress->line_accesses++ < WG_LINE_SAMPLE_CAPACITY)
            buffers->line_accesses[progress->line_accesses - 1] = (struct wg_line_access){
                address / WG_LINE_BYTES, block,
                request->order,          0x01010101,
                request->slot,           warp * WG_LANES + line * WG_LANES / WARP_LINES};
    }
}

/* Returns whether it runs. */
static bool run_block(const struct fake_launch *launch, const struct wg_trace_buffers *buffers,
                      uint64_t block)
{
    uint32_t slot = wg_home_slot(block);
    while (buffers->blocks[slot].block_plus_one &&
           buffers->blocks[slot].block_plus_one != block + 1)
        slot = (slot + 1) % WG_BLOCK_SLOTS;
    const struct wg_block_slot *sampled = &buffers->blocks[slot];
    if (block - buffers->window_start >= buffers->window_blocks && !sampled->block_plus_one)
        return false;
    for (uint32_t warp = 0; warp < buffers->warps_per_block; warp++) {
        uint64_t base = launch->data + (block * buffers->warps_per_block + warp) * WARP_BYTES;
        for (uint32_t order = 0; order < SITES * launch->rounds; order++) {
            struct wg_raw_request request = {
                base,          FAKE_STRIDE_BYTES,         WG_AFFINE, UINT32_MAX, order,
                order % SITES, sampled->first_warp + warp};
            add_line_accesses(buffers, block, warp, &request);
            if (sampled->block_plus_one)
                buffers->sampled_orders[request.warp]++;
            if (order < sampled->request_cap)
                buffers->requests[buffers->progress->requests++] = request;
        }
    }
    return true;
}

void fake_run_patch(const struct fake_launch *launch, const struct wg_trace_buffers *buffers)
{
    uint64_t blocks_run = 0;
    for (uint64_t block = 0; block < launch->blocks; block++)
        blocks_run += run_block(launch, buffers, block);
    for (size_t offset = 0; offset < launch->function->code.size; offset += WG_INSTRUCTION_BYTES) {
        unsigned opcode = fake_opcode(launch->function, offset);
        if (opcode == FAKE_LOAD || opcode == FAKE_STORE)
            add_site(launch, buffers, blocks_run, offset, opcode == FAKE_STORE);
    }
}
