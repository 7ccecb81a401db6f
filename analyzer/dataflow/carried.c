/* One pass over the loop's body gives each register's value in terms of those at its head. A
 * register that comes to depend on itself is a counter, a total or the state of a recurrence. */
#include "analyzer/dataflow/carried.h"

#include "base/memory.h"
#include "isa/operands.h"
#include "isa/sass.h"

enum { WORDS = WG_REGISTERS / 64, LONGEST_LOOP = 8192, MOST_OPEN_BRANCHES = 64 };

struct registers {
    uint64_t words[WORDS];
};

/* In terms of the registers at the head of the loop. */
struct value {
    struct registers kept;   /* It may still be that register, untouched. */
    struct registers summed; /* They entered it only through sums, maxima and moves. */
    struct registers mixed;  /* They entered it in any other way. */
    bool is_loaded;          /* Something that the loop loads entered it. */
};

struct state {
    struct value values[WG_REGISTERS];
};

struct pass {
    struct state now;
    bool is_reachable;
    /* After a guarded write, instructions with the same guard see the new value alone. */
    struct state guarded;
    uint8_t guards[WG_REGISTERS];
    struct registers consumed; /* Something other than a sum depends on them. */
    struct branch {
        int64_t target;
        struct state *state;
    } branches[MOST_OPEN_BRANCHES];
    size_t branch_count;
};

static bool has(const struct registers *set, unsigned index)
{
    return set->words[index / 64] >> index % 64 & 1;
}

static void unite(struct registers *into, const struct registers *from)
{
    for (int i = 0; i < WORDS; i++)
        into->words[i] |= from->words[i];
}

static void join(struct value *into, const struct value *from)
{
    unite(&into->kept, &from->kept);
    unite(&into->summed, &from->summed);
    unite(&into->mixed, &from->mixed);
    into->is_loaded |= from->is_loaded;
}

static void execute(struct pass *pass, struct wg_operands operands, bool keeps_total)
{
    struct value result = {.is_loaded = operands.effect == WG_EFFECT_LOAD ||
                                        operands.effect == WG_EFFECT_ATOMIC};
    for (int i = 0; i < WG_SOURCES; i++) {
        unsigned index = operands.sources[i];
        bool sees_guarded = operands.guard != WG_UNGUARDED && pass->guards[index] == operands.guard;
        const struct value *source = &(sees_guarded ? &pass->guarded : &pass->now)->values[index];
        struct registers *into = operands.accumulated >> i & 1 ? &result.summed : &result.mixed;
        unite(into, &source->kept);
        unite(into, &source->summed);
        unite(&result.mixed, &source->mixed);
        result.is_loaded |= source->is_loaded;
    }
    if (!keeps_total)
        unite(&pass->consumed, &result.mixed);
    for (unsigned index = operands.result; index < operands.result + operands.result_count;
         index++) {
        pass->guards[index] = operands.guard;
        pass->guarded.values[index] = result;
        if (operands.guard == WG_UNGUARDED)
            pass->now.values[index] = result;
        else
            join(&pass->now.values[index], &result);
    }
}

static void arrive(struct pass *pass, int64_t offset)
{
    for (size_t i = pass->branch_count; i-- > 0;) {
        struct branch *branch = &pass->branches[i];
        if (branch->target != offset)
            continue;
        if (!pass->is_reachable)
            pass->now = *branch->state;
        for (int index = 0; index < WG_REGISTERS; index++) {
            join(&pass->now.values[index], &branch->state->values[index]);
            pass->guards[index] = WG_UNGUARDED;
        }
        pass->is_reachable = true;
        free(branch->state);
        *branch = pass->branches[--pass->branch_count];
    }
}

/* False if the body has something that cannot be followed, or that ties threads together. */
static bool run_body(struct pass *pass, const struct wg_kernel *kernel, struct wg_loop loop,
                     const bool *keeps_total)
{
    for (int64_t offset = loop.begin; offset < loop.end; offset += WG_INSTRUCTION_BYTES) {
        arrive(pass, offset);
        struct wg_operands operands = wg_operands_decode(kernel->code + offset);
        struct wg_instruction instruction =
            wg_instruction_decode(kernel->code + offset, kernel->architecture);
        if (operands.effect == WG_EFFECT_UNKNOWN || operands.effect == WG_EFFECT_COOPERATE ||
            pass->branch_count == MOST_OPEN_BRANCHES)
            return false;
        execute(pass, operands, *keeps_total++);
        int64_t target = offset + (instruction.jump + 1) * WG_INSTRUCTION_BYTES;
        if (instruction.unit == WG_UNIT_BRANCH && target > offset && target < loop.end) {
            pass->branches[pass->branch_count++] =
                (struct branch){target, wg_duplicate(&pass->now, 1, sizeof pass->now)};
            pass->is_reachable &= instruction.is_conditional;
        }
    }
    return true;
}

/* Makes each value say what enters it over any number of steps. */
static void close_over_steps(struct state *state)
{
    for (unsigned via = 0; via < WG_REGISTERS; via++) {
        const struct value earlier = state->values[via];
        for (struct value *value = state->values; value < state->values + WG_REGISTERS; value++) {
            bool is_mixed = has(&value->mixed, via);
            if (!is_mixed && !has(&value->summed, via))
                continue;
            unite(is_mixed ? &value->mixed : &value->summed, &earlier.summed);
            unite(&value->mixed, &earlier.mixed);
            value->is_loaded |= earlier.is_loaded;
        }
    }
}

static enum wg_dependence judge(struct pass *pass)
{
    enum wg_dependence dependence = WG_STEPS_INDEPENDENT;
    close_over_steps(&pass->now);
    for (unsigned index = 0; index < WG_ZERO_REGISTER; index++) {
        const struct value *value = &pass->now.values[index];
        bool is_total = has(&value->summed, index) && value->is_loaded;
        if (has(&value->mixed, index) || (is_total && has(&pass->consumed, index)))
            return WG_STEPS_RECUR;
        dependence = is_total ? WG_STEPS_REDUCE : dependence;
    }
    return dependence;
}

enum wg_dependence wg_carried_dependence(const struct wg_kernel *kernel, struct wg_loop loop,
                                         const bool *keeps_total)
{
    if (loop.end - loop.begin > (int64_t)LONGEST_LOOP * WG_INSTRUCTION_BYTES)
        return WG_STEPS_UNCHECKED;
    WG_AUTO_FREE struct pass *pass = wg_allocate(1, sizeof *pass);
    pass->is_reachable = true;
    for (unsigned index = 0; index < WG_REGISTERS; index++) {
        pass->now.values[index].kept.words[index / 64] = (uint64_t)(index != WG_ZERO_REGISTER)
                                                         << index % 64;
        pass->guards[index] = WG_UNGUARDED;
    }
    bool is_followed = run_body(pass, kernel, loop, keeps_total);
    for (size_t i = 0; i < pass->branch_count; i++)
        free(pass->branches[i].state);
    return is_followed ? judge(pass) : WG_STEPS_UNCHECKED;
}
