/* The code that the Sanitizer API calls before each memory instruction of a traced kernel. */
#include <sanitizer_patching.h>

#include "collector/trace/buffers.h"

#define DEVICE static __device__ __forceinline__
#define PATCH extern "C" __device__ __noinline__ SanitizerPatchResult
#define NONE UINT32_MAX

/* One warp's execution of one instruction, as each of its lanes sees it. */
struct request {
    uint64_t address, block;
    uint32_t mask, lane, leader, thread, width_bytes, slot, order;
};

DEVICE uint32_t lane_id()
{
    uint32_t lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

DEVICE uint32_t lanes_below(const request &r)
{
    return r.mask & ((1U << r.lane) - 1);
}

/* Nodes of one shape are numbered as they turn up. */
DEVICE bool is_wanted_node(const wg_trace_buffers *buffers, uint64_t pc)
{
    unsigned long long grid;
    asm("mov.u64 %0, %%gridid;" : "=l"(grid));
    bool is_own_code = pc - buffers->pc < buffers->code_bytes;
    for (int i = 0; i <= buffers->occurrence; i++) {
        unsigned long long *slot = &buffers->progress->grids_plus_one[i], seen = __ldcg(slot);
        if (seen == 0 && !is_own_code)
            return false;
        if (seen == 0)
            seen = atomicCAS(slot, 0, grid + 1);
        if (seen == 0 || seen == grid + 1)
            return i == buffers->occurrence;
    }
    return false;
}

DEVICE const wg_trace_buffers *find_buffers(const wg_callback_data *launches, uint64_t pc)
{
    for (uint32_t i = 0; i < (uint32_t)launches->count; i++) {
        const wg_trace_buffers *buffers = &launches->buffers[i];
        bool same_shape = (buffers->grid[0] == gridDim.x) & (buffers->grid[1] == gridDim.y) &
                          (buffers->grid[2] == gridDim.z) & (buffers->block[0] == blockDim.x) &
                          (buffers->block[1] == blockDim.y) & (buffers->block[2] == blockDim.z);
        if (same_shape && (buffers->occurrence == WG_DIRECT_LAUNCH || is_wanted_node(buffers, pc)))
            return buffers;
    }
    return NULL;
}

DEVICE uint32_t find_site(const wg_trace_buffers *buffers, uint64_t pc, wg_space space,
                          wg_access access, uint32_t width_bytes)
{
    unsigned long long key = pc | space;
    uint32_t last = buffers->site_slots - 1, slot = (uint32_t)pc / WG_INSTRUCTION_BYTES;
    for (uint32_t tried = 0; tried <= last; tried++, slot++) {
        wg_site_slot *site = &buffers->sites[slot & last];
        unsigned long long seen = site->key;
        if (seen == 0 && (seen = atomicCAS(&site->key, 0, key)) == 0) {
            site->access = access;
            site->width_bytes = width_bytes;
        }
        if (seen == 0 || seen == key)
            return slot & last;
    }
    buffers->progress->sites_overflowed = 1;
    return NONE;
}

DEVICE const wg_block_slot *find_sampled(const wg_trace_buffers *buffers, uint64_t block)
{
    for (uint32_t slot = wg_home_slot(block);; slot = (slot + 1) % WG_BLOCK_SLOTS) {
        uint64_t seen = buffers->blocks[slot].block_plus_one;
        if (seen == 0 || seen == block + 1)
            return seen ? &buffers->blocks[slot] : NULL;
    }
}

/* A warp takes over the counter of one that started so much earlier that it has ended. */
DEVICE uint32_t next_order(const wg_trace_buffers *buffers, const request &r,
                           const wg_block_slot *sampled)
{
    if (sampled)
        return atomicAdd(&buffers->sampled_orders[sampled->first_warp + r.thread / WG_LANES], 1);
    uint64_t warp = r.block * buffers->warps_per_block + r.thread / WG_LANES;
    unsigned long long *counter = &buffers->orders[warp % WG_ORDER_SLOTS];
    if (warp >= WG_ORDER_SLOTS)
        atomicMax(counter, warp / WG_ORDER_SLOTS << 32);
    return atomicAdd(counter, 1);
}

/* The lanes that are the first to touch their address, sector and line. */
struct firsts {
    uint32_t addresses, sectors, lines;
    bool is_rising;
};

DEVICE uint32_t first_of_each(const request &r, uint64_t value)
{
    return __ballot_sync(r.mask, !(__match_any_sync(r.mask, value) & lanes_below(r)));
}

/* Matching is slow. When addresses rise with the lane, a look at the neighbour is enough. */
DEVICE firsts find_firsts(const request &r)
{
    uint32_t below = lanes_below(r);
    uint64_t before = __shfl_sync(r.mask, r.address, below ? 31 - __clz(below) : r.lane);
    if (__any_sync(r.mask, before > r.address))
        return {first_of_each(r, r.address), first_of_each(r, r.address / WG_SECTOR_BYTES),
                first_of_each(r, r.address / WG_LINE_BYTES), false};
    uint64_t change = below ? before ^ r.address : UINT64_MAX;
    return {__ballot_sync(r.mask, change > 0), __ballot_sync(r.mask, change >= WG_SECTOR_BYTES),
            __ballot_sync(r.mask, change >= WG_LINE_BYTES), true};
}

/* Each lane takes one of the totals, so a full warp needs two instructions for all. */
DEVICE void tally(const wg_trace_buffers *buffers, const request &r, const firsts &first,
                  bool is_global)
{
    uint32_t sm;
    asm("mov.u32 %0, %%smid;" : "=r"(sm));
    wg_tally *own =
        &buffers->tallies[(sm & (buffers->tally_copies - 1)) * buffers->site_slots + r.slot];
    uint32_t lanes = __popc(r.mask), rank = __popc(lanes_below(r));
    uint32_t ideal =
        (__popc(first.addresses) * r.width_bytes + WG_SECTOR_BYTES - 1) / WG_SECTOR_BYTES;
    uint64_t packed = 1 | lanes << 8 | __popc(first.sectors) << 16 | ideal << 24 |
                      (uint64_t)__popc(first.lines) << 32;
    for (uint32_t sum = rank; sum < (is_global ? WG_SUMS : WG_SUM_SECTORS); sum += lanes)
        atomicAdd(&own->sums[sum], packed >> 8 * sum & 0xff);
    uint64_t low = __shfl_sync(r.mask, r.address, r.leader);
    uint64_t high = __shfl_sync(r.mask, r.address, 31 - __clz(r.mask));
    for (uint32_t peak = rank; peak < WG_PEAKS; peak += lanes)
        atomicMax(&own->peaks[peak], peak == WG_PEAK_WARP_REQUESTS ? r.order + 1
                                     : peak == WG_PEAK_ADDRESS     ? high
                                                                   : ~low);
    if (!first.is_rising && r.address > __ldcg(&own->peaks[WG_PEAK_ADDRESS]))
        atomicMax(&own->peaks[WG_PEAK_ADDRESS], r.address);
    if (!first.is_rising && ~r.address > __ldcg(&own->peaks[WG_PEAK_INVERTED_ADDRESS]))
        atomicMax(&own->peaks[WG_PEAK_INVERTED_ADDRESS], ~r.address);
}

DEVICE void sample_request(const wg_trace_buffers *buffers, const request &r,
                           const wg_block_slot *sampled)
{
    uint32_t index = NONE, *late = &buffers->sites[r.slot].late_examples[sampled->is_always_kept];
    if (r.lane == r.leader &&
        (r.order < sampled->request_cap ||
         (__ldcg(late) < WG_LATE_EXAMPLES && atomicAdd(late, 1) < WG_LATE_EXAMPLES)))
        index = atomicAdd(&buffers->progress->requests, 1);
    if (__shfl_sync(r.mask, index, r.leader) >= buffers->request_capacity)
        return;
    uint64_t first = __shfl_sync(r.mask, r.address, r.leader);
    uint32_t second = r.mask >> r.leader & 2 ? r.leader + 1 : r.leader;
    uint64_t stride = __shfl_sync(r.mask, r.address, second) - first;
    uint32_t list = WG_AFFINE;
    if (__any_sync(r.mask, r.address != first + (r.lane - r.leader) * stride)) {
        if (r.lane == r.leader)
            list = atomicAdd(&buffers->progress->lists, 1);
        buffers->lists[__shfl_sync(r.mask, list, r.leader)].lane[r.lane] = r.address - first;
        stride = 0;
    }
    uint16_t warp = sampled->first_warp + r.thread / WG_LANES;
    if (r.lane == r.leader)
        buffers->requests[index] = {first - r.leader * stride,
                                    (int64_t)stride,
                                    list,
                                    r.mask,
                                    r.order,
                                    (uint16_t)r.slot,
                                    warp};
}

/* The level rises each time that the budget has been filled at it. */
DEVICE void keep_line_access(const wg_trace_buffers *buffers, const request &r, uint32_t words)
{
    wg_progress *progress = buffers->progress;
    uint32_t level = __ldcg(&progress->sample_level);
    if (wg_chunk_level(r.address) < level)
        return;
    if (atomicAdd(&progress->accesses_at_level[level], 1) == WG_LINE_SAMPLE_BUDGET)
        atomicMax(&progress->sample_level, level + 1);
    uint32_t index = atomicAdd(&progress->line_accesses, 1);
    if (index < WG_LINE_SAMPLE_CAPACITY)
        buffers->line_accesses[index] = {
            r.address / WG_LINE_BYTES, r.block,           r.order, words,
            (uint16_t)r.slot,          (uint16_t)r.thread};
}

DEVICE void sample_lines(const wg_trace_buffers *buffers, const request &r, const firsts &first)
{
    /* A stale level is a lower one, so this test may come from the cache. */
    uint32_t chosen =
        __ballot_sync(r.mask, wg_chunk_level(r.address) >= buffers->progress->sample_level);
    if (!(chosen >> r.lane & 1))
        return;
    uint32_t own = ((1U << (r.width_bytes + 3) / 4) - 1) << r.address % WG_LINE_BYTES / 4;
    uint32_t group = __match_any_sync(chosen, r.address / WG_LINE_BYTES), words = 0;
    for (uint32_t left = chosen; left; left &= left - 1) {
        uint32_t other = __shfl_sync(chosen, own, __ffs(left) - 1);
        words |= group & left & -left ? other : 0;
    }
    if (first.lines >> r.lane & 1)
        keep_line_access(buffers, r, words);
}

/* False for a block that is not to run. */
DEVICE bool record(const wg_trace_buffers *buffers, request &r, uint64_t pc, wg_space space,
                   wg_access access)
{
    r.thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    r.block = blockIdx.x + (uint64_t)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    const wg_block_slot *sampled = find_sampled(buffers, r.block);
    bool is_in_window = r.block - buffers->window_start < buffers->window_blocks;
    if (!is_in_window && !sampled)
        return false;
    if (r.lane == r.leader) {
        r.order = next_order(buffers, r, sampled);
        r.slot = find_site(buffers, pc, space, access, r.width_bytes);
    }
    __syncwarp(r.mask);
    firsts first = find_firsts(r);
    r.slot = __shfl_sync(r.mask, r.slot, r.leader);
    r.order = __shfl_sync(r.mask, r.order, r.leader);
    if (r.slot == NONE)
        return true;
    tally(buffers, r, first, space == WG_SPACE_GLOBAL);
    if (sampled)
        sample_request(buffers, r, sampled);
    if (space == WG_SPACE_GLOBAL && is_in_window)
        sample_lines(buffers, r, first);
    return true;
}

DEVICE SanitizerPatchResult observe(void *data, uint64_t pc, uint64_t address, uint32_t width_bytes,
                                    wg_space space, wg_access access)
{
    if (!data)
        return SANITIZER_PATCH_SUCCESS;
    uint32_t active = __activemask();
    /* A cp.async that only fills with zeros has no source. */
    uint32_t mask =
        access == WG_ACCESS_ASYNC ? __ballot_sync(active, address && width_bytes) : active;
    request r = {address, 0, mask, lane_id(), (uint32_t)__ffs(mask) - 1, 0, width_bytes, 0, 0};
    bool goes_on = true;
    if (mask >> r.lane & 1) {
        const wg_trace_buffers *buffers = find_buffers((const wg_callback_data *)data, pc);
        if (__all_sync(mask, buffers != NULL))
            goes_on = record(buffers, r, pc, space, access);
    }
    /* An error ends the warp. */
    return __all_sync(active, goes_on) ? SANITIZER_PATCH_SUCCESS : SANITIZER_PATCH_ERROR;
}

DEVICE SanitizerPatchResult observe_memory(void *data, uint64_t pc, void *address, uint32_t size,
                                           uint32_t flags, wg_space space)
{
    bool reads = flags & SANITIZER_MEMORY_DEVICE_FLAG_READ;
    bool writes = flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE;
    if (flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH)
        return SANITIZER_PATCH_SUCCESS;
    wg_access access = reads == writes ? WG_ACCESS_ATOMIC
                       : reads         ? WG_ACCESS_LOAD
                                       : WG_ACCESS_STORE;
    return observe(data, pc, (uint64_t)address, size, space, access);
}

PATCH wg_on_global(void *data, uint64_t pc, void *at, uint32_t size, uint32_t flags, const void *)
{
    return observe_memory(data, pc, at, size, flags, WG_SPACE_GLOBAL);
}

PATCH wg_on_shared(void *data, uint64_t pc, void *at, uint32_t size, uint32_t flags, const void *)
{
    return observe_memory(data, pc, at, size, flags, WG_SPACE_SHARED);
}

PATCH wg_on_local(void *data, uint64_t pc, void *at, uint32_t size, uint32_t flags, const void *)
{
    return observe_memory(data, pc, at, size, flags, WG_SPACE_LOCAL);
}

PATCH wg_on_async(void *data, uint64_t pc, void *source, uint32_t, uint32_t size)
{
    return observe(data, pc, (uint64_t)source, size, WG_SPACE_GLOBAL, WG_ACCESS_ASYNC);
}

PATCH wg_on_barrier(void *data, uint64_t pc, uint32_t, uint32_t, uint32_t)
{
    return observe(data, pc, 0, 0, WG_SPACE_NONE, WG_ACCESS_BARRIER);
}
