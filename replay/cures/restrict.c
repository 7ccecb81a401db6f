/* restrict: tells the compiler that the pointers alias nothing. It then loads what the kernel never
 * writes with ld.global.nc, which the assembler may move above any store, and it keeps the rest in
 * registers where it can. */
#include <string.h>

#include "replay/cures/accesses.h"
#include "replay/cures/cure.h"
#include "replay/cures/no_alias.h"

static uint64_t written_pointers(const struct wg_target *target)
{
    const struct wg_ptx_provenance *provenance = &target->flow->provenance;
    return provenance->written.pointers | (target->summary.writes_passed ? provenance->passed : 0);
}

/* Two pointers may reach the same memory as long as neither is written through. */
static struct wg_error *find_exclusive(const struct wg_target *target, uint64_t *exclusive)
{
    WG_TRY(wg_target_needs_code(target));
    const struct wg_ptx_provenance *provenance = &target->flow->provenance;
    if (target->code->bounds.required_block[0] && strncmp(target->launch.name, "_Z", 2) != 0)
        return wg_error_create("it looks like a Triton kernel, and Triton has no such qualifier");
    if (provenance->written.foreign || target->summary.writes_others)
        return wg_error_create("it stores through a pointer that is not among its arguments");
    uint64_t written = written_pointers(target);
    uint64_t used = written | provenance->read.pointers | provenance->passed;
    if (!used)
        return wg_error_create("it uses no pointer among its arguments");
    *exclusive = 0;
    for (uint32_t i = 0; i < target->pointer_count; i++) {
        uint64_t others = wg_target_overlapping(target, WG_BIT(i)) & used & ~WG_BIT(i);
        if (!(others & (written & WG_BIT(i) ? used : written)))
            *exclusive |= WG_BIT(i) & used;
    }
    return *exclusive ? NULL : wg_error_create("its arrays overlap in this launch");
}

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    WG_TRY(find_exclusive(target, &(uint64_t){0}));
    wg_recipes_extend(recipes, base, WG_TRIAL_RESTRICT);
    return NULL;
}

/* A load with a cache hint is written by hand, and no qualifier changes it. */
static const char *ordinary_load_suffix(const struct wg_ptx_statement *statement)
{
    const char *suffix = statement->text + strlen("ld");
    if (!strncmp(suffix, ".global", strlen(".global")))
        suffix += strlen(".global");
    bool is_vector = suffix[0] && suffix[1] == 'v';
    return *suffix && strrchr(suffix, '.') == suffix + (is_vector ? 3 : 0) ? suffix : NULL;
}

static bool becomes_read_only(const struct wg_ptx_statement *statement,
                              const struct wg_global_access *access, uint64_t read_only)
{
    return access && access->decoded.plain && !access->decoded.writes &&
           access->decoded.address->kind == WG_PTX_REGISTER &&
           wg_ptx_is_from_pointers(access->origin) && !(access->origin.pointers & ~read_only) &&
           ordinary_load_suffix(statement);
}

static struct wg_error *mark_read_only(struct wg_candidate *candidate, uint64_t read_only)
{
    struct wg_ptx_flow *flow;
    WG_TRY(wg_candidate_flow(candidate, &flow));
    const struct wg_ptx_code *code = flow->code;
    const struct wg_global_access **accesses = wg_global_accesses(flow, &flow->values);
    bool any = false;
    for (size_t at = 0; at < code->count; at++)
        any |= becomes_read_only(&code->statements[at], accesses[at], read_only);
    struct wg_ptx_code *out = any ? wg_candidate_rewrite(candidate) : NULL;
    for (size_t at = 0; any && at < code->count; at++) {
        struct wg_ptx_statement statement = code->statements[at];
        /* A generic address in global memory is the same number as the global one. */
        if (becomes_read_only(&statement, accesses[at], read_only))
            statement.text =
                wg_arena_format(&out->arena, "ld.global.nc%s", ordinary_load_suffix(&statement));
        wg_ptx_append(out, &statement);
    }
    return NULL;
}

static void describe(struct wg_candidate *candidate, uint64_t exclusive, uint64_t written)
{
    const struct wg_target *target = candidate->target;
    const struct wg_ptx_code *code = target->code;
    for (uint32_t i = 0; i < target->pointer_count; i++) {
        uint32_t offset = target->pointers[i].offset, p = wg_target_parameter_of(target, i);
        if (exclusive & WG_BIT(i))
            candidate->edit.pointers[candidate->edit.pointer_count++] = (struct wg_trial_pointer){
                .parameter = (uint16_t)p,
                .member = (uint16_t)(offset - code->parameters[p].offset),
                .offset = (uint16_t)offset,
                .in_struct = code->parameters[p].aggregate,
                .read_only = !(written & WG_BIT(i)),
            };
    }
}

static struct wg_error *apply(struct wg_candidate *candidate)
{
    const struct wg_target *target = candidate->target;
    uint64_t exclusive = 0;
    WG_TRY(find_exclusive(target, &exclusive));
    uint64_t written = written_pointers(target);
    describe(candidate, exclusive, written);
    WG_TRY(wg_forward_accesses(candidate, exclusive));
    WG_TRY(wg_promote_accesses(candidate, exclusive & written));
    WG_TRY(mark_read_only(candidate, exclusive & ~written));
    if (candidate->code == target->code)
        return wg_error_create("it would not change the code");
    return NULL;
}

const struct wg_rewrite wg_rewrite_restrict = {WG_TRIAL_RESTRICT, propose, apply};
