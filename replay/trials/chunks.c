#include "replay/trials/chunks.h"

#include <string.h>

enum { POISON = 0xa5 };

void wg_memory_add(struct wg_memory *memory, struct wg_address_range range, CUdeviceptr saved)
{
    if (range.begin < range.end)
        *WG_APPEND(memory->regions, memory->region_count) =
            (struct wg_saved_range){range, saved, WG_FILLING_SAVED};
}

static void split_at(struct wg_memory *memory, uint64_t address)
{
    for (size_t i = 0, count = memory->region_count; i < count; i++) {
        struct wg_saved_range upper = memory->regions[i];
        if (address <= upper.range.begin || address >= upper.range.end)
            continue;
        upper.saved += address - upper.range.begin;
        upper.range.begin = memory->regions[i].range.end = address;
        *WG_APPEND(memory->regions, memory->region_count) = upper;
    }
}

void wg_memory_fill(struct wg_memory *memory, struct wg_address_range range,
                    enum wg_filling filling)
{
    split_at(memory, range.begin);
    split_at(memory, range.end);
    for (size_t i = 0; i < memory->region_count; i++)
        if (wg_ranges_overlap(memory->regions[i].range, range))
            memory->regions[i].filling = filling;
}

static void forget_chunks(struct wg_memory *memory)
{
    free(memory->chunks);
    free(memory->region_of);
    free(memory->before);
    free(memory->now);
    memory->chunks = NULL;
    memory->region_of = NULL;
    memory->before = memory->now = NULL;
    memory->count = 0;
}

static void cut_chunks(struct wg_memory *memory)
{
    forget_chunks(memory);
    for (size_t i = 0, indexed = 0; i < memory->region_count; i++) {
        const struct wg_saved_range *region = &memory->regions[i];
        for (uint64_t at = region->range.begin, end; at < region->range.end; at = end) {
            end = (at / WG_CHUNK_BYTES_MAX + 1) * WG_CHUNK_BYTES_MAX;
            end = end < region->range.end ? end : region->range.end;
            bool saved = region->filling == WG_FILLING_SAVED;
            *WG_APPEND(memory->region_of, indexed) = (uint32_t)i;
            *WG_APPEND(memory->chunks, memory->count) = (struct wg_chunk){
                .address = at,
                .source = saved ? region->saved + (at - region->range.begin) : 0,
                .bytes = (uint32_t)(end - at),
                .fill = region->filling == WG_FILLING_POISON ? POISON : 0,
            };
        }
    }
    memory->before = wg_allocate(memory->count + 1, sizeof *memory->before);
    memory->now = wg_allocate(memory->count + 1, sizeof *memory->now);
}

struct wg_error *wg_chunk_list_set(struct wg_chunk_list *list, const struct wg_chunk *chunks,
                                   size_t count)
{
    list->count = 0;
    WG_TRY(wg_buffer_reserve(&list->table, count * sizeof *chunks));
    if (count)
        WG_CUDA_TRY(cuMemcpyHtoD, list->table.address, chunks, count * sizeof *chunks);
    list->count = count;
    return NULL;
}

struct wg_error *wg_memory_settle(struct wg_memory *memory)
{
    cut_chunks(memory);
    WG_TRY(wg_chunk_list_set(&memory->all, memory->chunks, memory->count));
    WG_TRY(wg_buffer_reserve(&memory->scratch.table, memory->all.table.bytes));
    WG_TRY(wg_buffer_reserve(&memory->results, memory->count * sizeof *memory->now));
    for (size_t i = 0; i < memory->count; i++)
        memory->now[i] = !memory->chunks[i].source; /* So that just those count as changed. */
    WG_TRY(wg_memory_reset(memory));
    WG_TRY(wg_memory_hash(memory));
    memcpy(memory->before, memory->now, memory->count * sizeof *memory->now);
    return NULL;
}

struct wg_error *wg_memory_hash(struct wg_memory *memory)
{
    if (!memory->count)
        return NULL;
    WG_TRY(wg_bench_launch(memory->bench, WG_HELPER_HASH, memory->count,
                           (void *[]){&memory->all.table.address, &memory->results.address}));
    return WG_CUDA_CALL(cuMemcpyDtoH, memory->now, memory->results.address,
                        memory->count * sizeof *memory->now);
}

struct wg_error *wg_memory_restore(struct wg_memory *memory, const struct wg_chunk_list *list)
{
    return wg_bench_launch(memory->bench, WG_HELPER_RESTORE, list->count,
                           (void *[]){(void *)&list->table.address});
}

struct wg_error *wg_memory_reset(struct wg_memory *memory)
{
    WG_AUTO_FREE struct wg_chunk *changed = NULL;
    size_t count = 0;
    for (size_t i = 0; i < memory->count; i++) {
        if (memory->now[i] != memory->before[i])
            *WG_APPEND(changed, count) = memory->chunks[i];
        memory->now[i] = memory->before[i];
    }
    WG_TRY(wg_chunk_list_set(&memory->scratch, changed, count));
    return wg_memory_restore(memory, &memory->scratch);
}

struct wg_error *wg_memory_recover(struct wg_memory *memory)
{
    WG_TRY(wg_memory_hash(memory));
    return wg_memory_reset(memory);
}

struct wg_error *wg_memory_compare(struct wg_memory *memory, const struct wg_chunk_list *list,
                                   struct wg_difference *differences)
{
    if (!list->count)
        return NULL;
    WG_TRY(wg_buffer_reserve(&memory->results, list->count * sizeof *differences));
    WG_TRY(wg_bench_launch(memory->bench, WG_HELPER_COMPARE, list->count,
                           (void *[]){(void *)&list->table.address, &memory->results.address}));
    return WG_CUDA_CALL(cuMemcpyDtoH, differences, memory->results.address,
                        list->count * sizeof *differences);
}

void wg_memory_empty(struct wg_memory *memory)
{
    forget_chunks(memory);
    free(memory->regions);
    memory->regions = NULL;
    memory->region_count = 0;
}

void wg_memory_clear(struct wg_memory *memory)
{
    wg_memory_empty(memory);
    wg_buffer_release(memory->bench, &memory->all.table);
    wg_buffer_release(memory->bench, &memory->scratch.table);
    wg_buffer_release(memory->bench, &memory->results);
}
