#include "collector/snapshot/reach.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/growth.h"

/* Memory is searched for pointers in a window after each place that one points to. Where that finds
 * some, all of the allocation is searched; past these limits, every allocation is taken instead. */
enum { WINDOW_BYTES = 32 << 10, LARGEST_TABLE_BYTES = 16 << 20, MAX_SCANS = 2048 };

enum state { UNSEEN, UNREADABLE, TAKEN, SEARCHED };

/* Memory that is yet to be searched. */
struct wg_lead {
    uint64_t address, size;
    size_t allocation; /* Of which it is a window, or SIZE_MAX. */
};

static const char out_of_memory[] = "memory ran out";

static void add_region(struct wg_reach *reach, struct wg_reached region)
{
    if (WG_TRY_GROW(reach->regions, reach->region_count))
        reach->regions[reach->region_count++] = region;
    else
        reach->obstacle = out_of_memory;
    reach->bytes += region.region.size;
}

static void add_lead(struct wg_reach *reach, uint64_t address, uint64_t size, size_t allocation)
{
    if (size >= sizeof address && WG_TRY_GROW(reach->leads, reach->lead_count))
        reach->leads[reach->lead_count++] = (struct wg_lead){address, size, allocation};
}

static uint64_t end_of(const struct wg_reach *reach, size_t index)
{
    return reach->live[index].region.address + reach->live[index].region.size;
}

/* A pointer may be one past its array's end. SIZE_MAX if it is in no allocation. */
static size_t allocation_at(const struct wg_reach *reach, uint64_t address)
{
    size_t low = 0, high = reach->live_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reach->live[middle].region.address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address <= end_of(reach, low - 1) ? low - 1 : SIZE_MAX;
}

/* The digest's kernel runs in the program's own context, where a fault would end the program. */
static bool is_readable(uint64_t address)
{
    unsigned flags = 0;
    return !wg_driver.cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, address) &&
           flags & CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ;
}

static bool take(struct wg_reach *reach, size_t index)
{
    const struct wg_spool_region *region = &reach->live[index].region;
    if (reach->states[index] != UNSEEN)
        return false;
    bool can_take = is_readable(region->address) && is_readable(end_of(reach, index) - 1);
    reach->states[index] = can_take ? TAKEN : UNREADABLE;
    if (can_take)
        add_region(reach, (struct wg_reached){.region = *region});
    return can_take;
}

static bool are_one_array(const struct wg_reach *reach, size_t first)
{
    return first + 1 < reach->live_count && reach->live[first].region.kind == WG_MEMORY_MAPPED &&
           reach->live[first + 1].region.kind == WG_MEMORY_MAPPED &&
           end_of(reach, first) == reach->live[first + 1].region.address;
}

/* Returns whether the word is a pointer. */
static bool follow(struct wg_reach *reach, uint64_t word, bool is_argument)
{
    size_t index = allocation_at(reach, word);
    if (index == SIZE_MAX)
        return false;
    bool is_new = take(reach, index);
    for (size_t i = index; is_new && are_one_array(reach, i); i++)
        take(reach, i + 1);
    for (size_t i = index; is_new && i > 0 && are_one_array(reach, i - 1); i--)
        take(reach, i - 1);
    uint64_t aligned = roundup(word, sizeof word);
    if (reach->states[index] == TAKEN && (is_new || is_argument) && aligned < end_of(reach, index))
        add_lead(reach, aligned, MIN(WINDOW_BYTES, end_of(reach, index) - aligned), index);
    return true;
}

static bool follow_all(struct wg_reach *reach, const unsigned char *bytes, size_t size,
                       bool are_arguments)
{
    bool has_pointer = false;
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        has_pointer |= follow(reach, word, are_arguments);
    }
    return has_pointer;
}

static void add_variable(const char *name, void *context)
{
    struct wg_reach *reach = context;
    uint32_t module = reach->module_count - 1;
    CUdeviceptr address;
    size_t size;
    if (wg_driver.cuModuleGetGlobal(&address, &size, reach->modules[module]->handle, name) ||
        size == 0 || !is_readable(address))
        return;
    add_region(reach,
               (struct wg_reached){{address, size, .kind = WG_MEMORY_VARIABLE}, name, module});
    add_lead(reach, address, MIN(size, 2 * WINDOW_BYTES), SIZE_MAX);
}

static uint32_t add_module(struct wg_reach *reach, struct wg_module *module)
{
    for (uint32_t i = 0; i < reach->module_count; i++)
        if (reach->modules[i] == module)
            return i;
    if (!module || !module->cubin.data || !module->handle) {
        reach->obstacle = "its module was not seen, or was too large to keep";
    } else if (!wg_try_grow(&reach->modules, reach->module_count, sizeof(void *))) {
        reach->obstacle = out_of_memory;
    } else {
        reach->modules[reach->module_count++] = module;
        wg_cubin_each_variable(module->cubin, add_variable, reach);
    }
    return reach->module_count - 1;
}

void wg_reach_begin(struct wg_reach *reach)
{
    *reach = (struct wg_reach){0};
    reach->live = wg_allocations_list(&reach->live_count);
    reach->states = calloc(reach->live_count + 1, 1);
    if (!reach->live || !reach->states) {
        reach->obstacle = out_of_memory;
        reach->live_count = 0;
    }
}

uint32_t wg_reach_add(struct wg_reach *reach, const struct wg_node *node)
{
    const struct wg_call *call = &node->call;
    if (!call->shape) {
        follow(reach, node->transfer.source, false);
        follow(reach, node->transfer.destination, false);
        return 0;
    }
    follow_all(reach, call->arguments, call->binding.code->argument_bytes, true);
    return add_module(reach, call->binding.module);
}

/* False if there is too much to search. */
static bool search(struct wg_reach *reach, struct wg_lead lead)
{
    unsigned char *bytes =
        lead.size <= LARGEST_TABLE_BYTES && reach->scans++ < MAX_SCANS ? malloc(lead.size) : NULL;
    bool has_pointer = bytes && !wg_driver.cuMemcpyDtoH(bytes, lead.address, lead.size) &&
                       follow_all(reach, bytes, lead.size, false);
    bool has_searched = bytes != NULL;
    free(bytes);
    if (has_pointer && lead.allocation != SIZE_MAX && reach->states[lead.allocation] == TAKEN) {
        const struct wg_spool_region *table = &reach->live[lead.allocation].region;
        reach->states[lead.allocation] = SEARCHED;
        if (table->size > lead.size)
            add_lead(reach, table->address, table->size, SIZE_MAX);
    }
    return has_searched;
}

const char *wg_reach_finish(struct wg_reach *reach, bool takes_everything)
{
    for (size_t i = 0; !takes_everything && !reach->obstacle && i < reach->lead_count; i++)
        takes_everything = !search(reach, reach->leads[i]);
    for (size_t i = 0; takes_everything && i < reach->live_count; i++)
        take(reach, i);
    return reach->obstacle;
}

void wg_reach_clear(struct wg_reach *reach)
{
    free(reach->regions);
    free(reach->modules);
    free(reach->live);
    free(reach->states);
    free(reach->leads);
    *reach = (struct wg_reach){0};
}
