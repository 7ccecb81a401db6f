#include "replay/cures/target.h"

#include <string.h>

static uint64_t word_at(const struct wg_target_launch *launch, size_t offset)
{
    uint64_t word;
    memcpy(&word, launch->arguments + offset, sizeof word);
    return word;
}

/* An address at the very end of an allocation belongs to it, unless another starts there. */
static struct wg_address_range allocation_of(const struct wg_target_launch *launch,
                                             uint64_t address)
{
    struct wg_address_range found = {0};
    for (size_t i = 0; i < launch->allocation_count; i++) {
        struct wg_address_range range = launch->allocations[i];
        if (address >= range.begin && address < range.end)
            return range;
        if (address == range.end)
            found = range;
    }
    return found;
}

static void add_pointer(struct wg_target *target, uint32_t offset)
{
    uint64_t value = word_at(&target->launch, offset);
    struct wg_address_range allocation = allocation_of(&target->launch, value);
    if (!allocation.end && value)
        allocation.end = UINT64_MAX;
    target->pointers[target->pointer_count++] =
        (struct wg_target_pointer){offset, value, allocation, allocation, false};
}

static struct wg_error *analyse(struct wg_target *target, const struct wg_ptx_module *module,
                                const bool *is_pointer)
{
    const char *name = target->launch.name;
    const struct wg_ptx_item *item = wg_ptx_module_find(module, name, strlen(name));
    if (!item || item->kind != WG_PTX_KERNEL || !item->body)
        return wg_error_create("the module's PTX does not define the kernel");
    if (module->debug)
        return wg_error_create("the kernel is built for debugging: build it without -G");
    WG_TRY(wg_ptx_code_parse(module, item, &target->code));
    if (target->code->parameter_bytes > target->launch.argument_bytes)
        return wg_error_create("the PTX has more parameters than the launch had arguments");
    WG_TRY(wg_ptx_flow_create(target->code, is_pointer, &target->flow));
    return wg_ptx_summarize(target->code, &target->summary);
}

struct wg_target *wg_target_create(const struct wg_target_launch *launch,
                                   const struct wg_ptx_module *module, const char *why_no_module)
{
    struct wg_target *target = wg_allocate(1, sizeof *target);
    target->launch = *launch;
    size_t words = launch->argument_bytes / 8;
    WG_AUTO_FREE bool *is_pointer = wg_allocate(words + 1, sizeof *is_pointer);
    for (size_t word = 0; word < words; word++)
        is_pointer[word] = allocation_of(launch, word_at(launch, 8 * word)).end != 0;
    struct wg_error *error =
        module ? analyse(target, module, is_pointer) : wg_error_create("%s", why_no_module);
    if (error) {
        wg_target_drop_code(target, error->message);
        wg_error_destroy(error);
        for (uint32_t word = 0; word < words && target->pointer_count < WG_PTX_MAX_POINTERS; word++)
            if (is_pointer[word])
                add_pointer(target, 8 * word);
        return target;
    }
    for (uint32_t i = 0; target->flow && i < target->flow->provenance.pointer_count; i++)
        add_pointer(target, target->flow->provenance.offsets[i]);
    return target;
}

void wg_target_drop_code(struct wg_target *target, const char *reason)
{
    wg_ptx_flow_destroy(target->flow);
    wg_ptx_code_destroy(target->code);
    target->flow = NULL;
    target->code = NULL;
    free(target->why_no_code);
    target->why_no_code = reason ? wg_format("%s", reason) : NULL;
}

void wg_target_destroy(struct wg_target *target)
{
    if (target)
        wg_target_drop_code(target, NULL);
    free(target);
}

struct wg_error *wg_target_needs_code(const struct wg_target *target)
{
    return target->code ? NULL : wg_error_create("%s", target->why_no_code);
}

struct wg_error *wg_target_needs_lone_threads(const struct wg_target *target)
{
    const struct wg_ptx_summary *summary = &target->summary;
    if (target->launch.fixed_grid || (target->code && target->code->bounds.clustered))
        return wg_error_create("its blocks cooperate, in clusters or as a whole grid");
    if (target->code ? summary->uses_shared : target->launch.shared_bytes > 0)
        return wg_error_create("the threads of a block cooperate through shared memory");
    if (target->code ? summary->effects & WG_PTX_COOPERATES
                     : target->launch.machine_code_cooperates)
        return wg_error_create("its threads cooperate through barriers or warp operations");
    if (target->code && summary->reads_indices)
        return wg_error_create("a function that it calls reads the thread's indices");
    return NULL;
}

uint64_t wg_target_overlapping(const struct wg_target *target, uint64_t pointers)
{
    uint64_t found = pointers;
    for (uint64_t rest = pointers; rest; rest &= rest - 1) {
        struct wg_address_range reach = target->pointers[__builtin_ctzll(rest)].reach;
        for (uint32_t i = 0; i < target->pointer_count; i++)
            if (wg_ranges_overlap(reach, target->pointers[i].reach))
                found |= WG_BIT(i);
    }
    return found;
}

uint32_t wg_target_parameter_of(const struct wg_target *target, uint32_t pointer)
{
    const struct wg_ptx_code *code = target->code;
    uint32_t parameter = 0;
    while (parameter + 1 < code->parameter_count &&
           code->parameters[parameter + 1].offset <= target->pointers[pointer].offset)
        parameter++;
    return parameter;
}

bool wg_target_may_alias(const struct wg_target *target, struct wg_ptx_origin a,
                         struct wg_ptx_origin b)
{
    if (!wg_ptx_may_be_global(a) || !wg_ptx_may_be_global(b))
        return false;
    return a.foreign || b.foreign || (a.variable && b.variable) ||
           (wg_target_overlapping(target, a.pointers) & b.pointers);
}
