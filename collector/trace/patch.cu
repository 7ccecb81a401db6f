/* The code that the Sanitizer API calls before each memory instruction of a traced kernel.
 *
 * A patch has 24 registers, and what does not fit goes through local memory at every access. So
 * whatever a special register can tell is read again where it is needed, and not kept. */
#include <sanitizer_patching.h>

#include "collector/trace/buffers.h"

#define DEVICE static __device__ __forceinline__
#define PATCH extern "C" __device__ __noinline__ SanitizerPatchResult
#define NONE UINT32_MAX

/* Volatile, or the compiler would read each once and spill it. */
#define SPECIAL(name)                                                                              \
    ({                                                                                             \
        uint32_t value;                                                                            \
        asm volatile("mov.u32 %0, %%" name ";" : "=r"(value));                                     \
        value;                                                                                     \
    })

/* One warp's execution of one instruction, as each of its lanes sees it. */
struct request {
    uint64_t address;
    uint32_t mask, width_bytes, slot, order;
};

/* An atomic on a generic address has code for shared and local memory too. */
template <typename T> DEVICE T *global(T *pointer)
{
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

DEVICE void add_to(unsigned long long *total, uint64_t value)
{
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(total), "l"(value));
}

DEVICE void raise_to(unsigned long long *peak, uint64_t value)
{
    asm volatile("red.global.max.u64 [%0], %1;" ::"l"(peak), "l"(value));
}

DEVICE uint32_t lane_id()
{
    return SPECIAL("laneid");
}

DEVICE uint32_t leader(const request &r)
{
    return __ffs(r.mask) - 1;
}

DEVICE uint32_t lanes_below(const request &r)
{
    return r.mask & SPECIAL("lanemask_lt");
}

DEVICE uint32_t thread_id()
{
    return SPECIAL("tid.x") +
           SPECIAL("ntid.x") * (SPECIAL("tid.y") + SPECIAL("ntid.y") * SPECIAL("tid.z"));
}

DEVICE uint64_t block_id()
{
    uint32_t row = SPECIAL("ctaid.y") + SPECIAL("nctaid.y") * SPECIAL("ctaid.z");
    return SPECIAL("ctaid.x") + (uint64_t)SPECIAL("nctaid.x") * row;
}

/* Nodes of one shape are numbered as they turn up. */
DEVICE bool is_wanted_node(const wg_trace_buffers *buffers, uint64_t pc)
{
    unsigned long long grid;
    asm("mov.u64 %0, %%gridid;" : "=l"(grid));
#pragma unroll 1
    for (int i = 0; i <= buffers->occurrence; i++) {
        unsigned long long *slot = &global(buffers->progress)->grids_plus_one[i];
        unsigned long long seen = __ldcg(slot);
        if (seen == 0 && pc - buffers->pc >= buffers->code_bytes)
            return false;
        if (seen == 0)
            seen = atomicCAS(slot, 0, grid + 1);
        if (seen == 0 || seen == grid + 1)
            return i == buffers->occurrence;
    }
    return false;
}

DEVICE bool has_shape_of(const wg_trace_buffers *buffers)
{
    return buffers->grid[0] == SPECIAL("nctaid.x") && buffers->grid[1] == SPECIAL("nctaid.y") &&
           buffers->grid[2] == SPECIAL("nctaid.z") && buffers->block[0] == SPECIAL("ntid.x") &&
           buffers->block[1] == SPECIAL("ntid.y") && buffers->block[2] == SPECIAL("ntid.z");
}

DEVICE const wg_trace_buffers *find_buffers(const wg_callback_data *launches, uint64_t pc)
{
#pragma unroll 1
    for (uint32_t i = 0; i < (uint32_t)launches->count; i++) {
        const wg_trace_buffers *buffers = &launches->buffers[i];
        if (has_shape_of(buffers) &&
            (buffers->occurrence == WG_DIRECT_LAUNCH || is_wanted_node(buffers, pc)))
            return buffers;
    }
    return NULL;
}

DEVICE uint32_t find_site(const wg_trace_buffers *buffers, uint64_t pc, wg_space space,
                          wg_access access, uint32_t width_bytes)
{
    unsigned long long key = pc | space;
    uint32_t last = buffers->site_slots - 1, slot = (uint32_t)pc / WG_INSTRUCTION_BYTES;
#pragma unroll 1
    for (uint32_t tried = 0; tried <= last; tried++, slot++) {
        wg_site_slot *site = global(buffers->sites) + (slot & last);
        unsigned long long seen = site->key;
        if (seen == 0 && (seen = atomicCAS(&site->key, 0, key)) == 0) {
            site->access = access;
            site->width_bytes = width_bytes;
        }
        if (seen == 0 || seen == key)
            return slot & last;
    }
    global(buffers->progress)->sites_overflowed = 1;
    return NONE;
}

/* The block's slot, or NONE unless it is sampled. */
DEVICE uint32_t find_sampled(const wg_trace_buffers *buffers, uint64_t block)
{
    for (uint32_t slot = wg_home_slot(block);; slot = (slot + 1) % WG_BLOCK_SLOTS) {
        uint64_t seen = global(buffers->blocks)[slot].block_plus_one;
        if (seen == 0 || seen == block + 1)
            return seen ? slot : NONE;
    }
}

DEVICE uint32_t sampled_warp(const wg_trace_buffers *buffers, uint32_t sampled)
{
    return global(buffers->blocks)[sampled].first_warp + thread_id() / WG_LANES;
}

/* A warp takes over the counter of one that started so much earlier that it has ended. */
DEVICE uint32_t next_order(const wg_trace_buffers *buffers, uint32_t sampled)
{
    if (sampled != NONE)
        return atomicAdd(global(buffers->sampled_orders) + sampled_warp(buffers, sampled), 1);
    uint64_t warp = block_id() * buffers->warps_per_block + thread_id() / WG_LANES;
    unsigned long long *counter = global(buffers->orders) + warp % WG_ORDER_SLOTS;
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
    uint64_t before = __shfl_sync(r.mask, r.address, below ? 31 - __clz(below) : lane_id());
    if (__any_sync(r.mask, before > r.address))
        return {first_of_each(r, r.address), first_of_each(r, r.address / WG_SECTOR_BYTES),
                first_of_each(r, r.address / WG_LINE_BYTES), false};
    uint64_t change = below ? before ^ r.address : UINT64_MAX;
    return {__ballot_sync(r.mask, change > 0), __ballot_sync(r.mask, change >= WG_SECTOR_BYTES),
            __ballot_sync(r.mask, change >= WG_LINE_BYTES), true};
}

/* Each lane takes one of the totals, so a full warp needs two instructions for all. */
DEVICE void tally(const wg_trace_buffers *buffers, const request &r, bool is_global)
{
    firsts first = find_firsts(r);
    uint32_t ideal =
        (__popc(first.addresses) * r.width_bytes + WG_SECTOR_BYTES - 1) / WG_SECTOR_BYTES;
    static_assert(WG_SUM_REQUESTS == 0 && WG_SUM_LINES == 4, "the others are a byte each");
    uint32_t packed =
        __popc(r.mask) | __popc(first.sectors) << 8 | ideal << 16 | __popc(first.lines) << 24;
    uint32_t copy = SPECIAL("smid") & (buffers->tally_copies - 1);
    wg_tally *own = global(buffers->tallies) + (copy * buffers->site_slots + r.slot);
#pragma unroll 1
    for (uint32_t sum = __popc(lanes_below(r)); sum < (is_global ? WG_SUMS : WG_SUM_SECTORS);
         sum += __popc(r.mask))
        add_to(&own->sums[sum], sum ? packed >> 8 * (sum - 1) & 0xff : 1);
    if (!first.is_rising && r.address > __ldcg(&own->peaks[WG_PEAK_ADDRESS]))
        raise_to(&own->peaks[WG_PEAK_ADDRESS], r.address);
    if (!first.is_rising && ~r.address > __ldcg(&own->peaks[WG_PEAK_INVERTED_ADDRESS]))
        raise_to(&own->peaks[WG_PEAK_INVERTED_ADDRESS], ~r.address);
    /* The first lane has the lowest address and the last the highest, if they rise. */
    bool is_first = !lanes_below(r), is_last = !(r.mask & SPECIAL("lanemask_gt"));
    if (is_first | is_last)
        raise_to(&own->peaks[is_first ? WG_PEAK_INVERTED_ADDRESS : WG_PEAK_ADDRESS],
                 is_first ? ~r.address : r.address);
    if (is_first & is_last)
        raise_to(&own->peaks[WG_PEAK_ADDRESS], r.address);
    if (is_first)
        raise_to(&own->peaks[WG_PEAK_WARP_REQUESTS], r.order + 1);
}

DEVICE uint32_t reserve_request(const wg_trace_buffers *buffers, const request &r, uint32_t sampled)
{
    const wg_block_slot *block = global(buffers->blocks) + sampled;
    uint32_t *late = &global(buffers->sites)[r.slot].late_examples[block->is_always_kept];
    if (r.order < block->request_cap ||
        (__ldcg(late) < WG_LATE_EXAMPLES && atomicAdd(late, 1) < WG_LATE_EXAMPLES))
        return atomicAdd(&global(buffers->progress)->requests, 1);
    return NONE;
}

DEVICE void sample_request(const wg_trace_buffers *buffers, const request &r, uint32_t sampled)
{
    uint32_t index = lanes_below(r) ? NONE : reserve_request(buffers, r, sampled);
    index = __shfl_sync(r.mask, index, leader(r));
    if (index >= buffers->request_capacity)
        return;
    if (!lanes_below(r)) {
        wg_raw_request *kept = global(buffers->requests) + index;
        kept->mask = r.mask;
        kept->order = r.order;
        kept->slot = r.slot;
        kept->warp = sampled_warp(buffers, sampled);
    }
    uint64_t offset = r.address - __shfl_sync(r.mask, r.address, leader(r));
    uint64_t stride = __shfl_sync(r.mask, offset, leader(r) + (r.mask >> leader(r) >> 1 & 1));
    uint32_t list = WG_AFFINE;
    if (__any_sync(r.mask, offset != (lane_id() - leader(r)) * stride)) {
        if (!lanes_below(r))
            list = atomicAdd(&global(buffers->progress)->lists, 1);
        global(buffers->lists)[__shfl_sync(r.mask, list, leader(r))].lane[lane_id()] = offset;
        stride = 0;
    }
    if (!lanes_below(r)) {
        wg_raw_request *kept = global(buffers->requests) + index;
        kept->base = r.address - leader(r) * stride;
        kept->stride = (int64_t)stride;
        kept->list = list;
    }
}

/* The level rises each time that the budget has been filled at it. */
DEVICE void keep_line_access(const wg_trace_buffers *buffers, const request &r, uint32_t words)
{
    wg_progress *progress = global(buffers->progress);
    uint32_t level = __ldcg(&progress->sample_level);
    if (wg_chunk_level(r.address) < level)
        return;
    if (atomicAdd(&progress->accesses_at_level[level], 1) == WG_LINE_SAMPLE_BUDGET)
        atomicMax(&progress->sample_level, level + 1);
    uint32_t index = atomicAdd(&progress->line_accesses, 1);
    if (index < WG_LINE_SAMPLE_CAPACITY)
        global(buffers->line_accesses)[index] = {
            r.address / WG_LINE_BYTES, block_id(),           r.order, words,
            (uint16_t)r.slot,          (uint16_t)thread_id()};
}

DEVICE void sample_lines(const wg_trace_buffers *buffers, const request &r)
{
    /* A stale level is a lower one, so this test may come from the cache. */
    bool is_chosen = wg_chunk_level(r.address) >= global(buffers->progress)->sample_level;
    uint32_t chosen = __ballot_sync(r.mask, is_chosen);
    if (!is_chosen)
        return;
    uint32_t own = ((1U << (r.width_bytes + 3) / 4) - 1) << r.address % WG_LINE_BYTES / 4;
    uint32_t group = __match_any_sync(chosen, r.address / WG_LINE_BYTES), words = 0;
#pragma unroll 1
    for (uint32_t left = chosen; left; left &= left - 1) {
        uint32_t other = __shfl_sync(chosen, own, __ffs(left) - 1);
        words |= group & left & -left ? other : 0;
    }
    if (!(group & SPECIAL("lanemask_lt")))
        keep_line_access(buffers, r, words);
}

DEVICE bool is_in_window(const wg_trace_buffers *buffers)
{
    return block_id() - buffers->window_start < buffers->window_blocks;
}

/* False for a block that is not to run. */
DEVICE bool record(const wg_trace_buffers *buffers, request &r, uint64_t pc, wg_space space,
                   wg_access access)
{
    uint32_t sampled = find_sampled(buffers, block_id());
    if (sampled == NONE && !is_in_window(buffers))
        return false;
    if (!lanes_below(r)) {
        r.slot = find_site(buffers, pc, space, access, r.width_bytes);
        r.order = next_order(buffers, sampled);
    }
    __syncwarp(r.mask);
    r.slot = __shfl_sync(r.mask, r.slot, leader(r));
    r.order = __shfl_sync(r.mask, r.order, leader(r));
    if (r.slot == NONE)
        return true;
    tally(buffers, r, space == WG_SPACE_GLOBAL);
    if (sampled != NONE)
        sample_request(buffers, r, sampled);
    if (space == WG_SPACE_GLOBAL && (sampled == NONE || is_in_window(buffers)))
        sample_lines(buffers, r);
    return true;
}

DEVICE SanitizerPatchResult observe(void *data, uint64_t pc, uint64_t address, uint32_t width_bytes,
                                    wg_space space, wg_access access)
{
    if (!data)
        return SANITIZER_PATCH_SUCCESS;
    uint32_t active = __activemask();
    /* A cp.async that only fills with zeros has no source. */
    bool takes_part = access != WG_ACCESS_ASYNC || (address && width_bytes);
    uint32_t mask = access == WG_ACCESS_ASYNC ? __ballot_sync(active, takes_part) : active;
    request r = {address, mask, width_bytes, 0, 0};
    bool goes_on = true;
    if (takes_part) {
        const wg_trace_buffers *buffers = find_buffers(global((const wg_callback_data *)data), pc);
        if (__all_sync(mask, buffers != NULL))
            goes_on = record(global(buffers), r, pc, space, access);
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
