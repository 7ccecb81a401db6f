#include "analyzer/dataflow/divergence.h"

#include <sys/param.h>

#include "base/memory.h"
#include "isa/operands.h"
#include "isa/sass.h"

/* Fewer addresses than this are as likely a guess gone wrong, and cost little. */
static const double FEWEST_ADDRESSES = 3;

/* How a register's value differs between the lanes of a warp. */
struct spread {
    double values;   /* Distinct ones, less one: 0 if all lanes agree. */
    bool is_counted; /* They follow on from each other, as thread indices do. */
};

static struct spread spread_of_special(const struct wg_geometry *geometry, unsigned special)
{
    if (special == WG_SPECIAL_LANE)
        return (struct spread){WG_LANES - 1, true};
    unsigned axis = special - WG_SPECIAL_THREAD_X;
    if (axis >= WG_DIMENSIONS)
        return (struct spread){0};
    double lanes = WG_LANES;
    for (unsigned below = 0; below < axis; below++)
        lanes /= geometry->block[below];
    return (struct spread){ceil(fmin(lanes, geometry->block[axis])) - 1, true};
}

/* Of so many draws from 2^bits values. */
static double expected_distinct(double draws, int bits)
{
    double values = ldexp(1, bits);
    return values * (1 - pow(1 - 1 / values, draws));
}

static struct spread spread_of_result(const struct wg_operands *operands,
                                      const struct spread *registers)
{
    double values = 1;
    bool is_counted = operands->effect != WG_EFFECT_LOAD &&
                      operands->effect != WG_EFFECT_CONSTANT && !operands->scrambles;
    for (int i = 0; i < WG_SOURCES; i++) {
        struct spread source = registers[operands->sources[i]];
        values = fmin(values * (source.values + 1), WG_LANES);
        is_counted &= source.is_counted || source.values == 0;
    }
    /* A quotient of thread indices changes more slowly than they do; by how much is not known. */
    if (is_counted && operands->divides)
        values = 1;
    if (is_counted)
        values = ceil(ldexp(values, -(int)operands->shift_down));
    int bits = __builtin_popcount(operands->kept_bits >> operands->shift_down % 32);
    if (is_counted && operands->kept_bits % WG_LANES == 0 && operands->kept_bits >> 31)
        values = 1;
    values = is_counted ? fmin(values, ldexp(1, bits)) : expected_distinct(values, bits);
    return (struct spread){values - 1, is_counted};
}

/* What is known of one instruction. */
struct step {
    double lanes;      /* 0 if it never ran. */
    double values;     /* The most distinct ones of its first source. */
    bool is_broadcast; /* The trace knows better than the code where a load's lanes agree. */
    bool has_looped;
};

struct flow {
    struct spread registers[WG_REGISTERS];
    struct spread local_arrays; /* The widest that has been stored in one. */
};

static struct step *steps_create(const struct wg_kernel_analysis *analysis, size_t length)
{
    const struct wg_kernel *kernel = analysis->kernel;
    struct step *steps = wg_allocate(length, sizeof *steps);
    for (const struct wg_count *count = kernel->counts;
         count < kernel->counts + kernel->count_count; count++)
        if (count->offset / WG_INSTRUCTION_BYTES < length && count->warps > 0)
            steps[count->offset / WG_INSTRUCTION_BYTES].lanes =
                fmax(1, (double)count->threads / (double)count->warps);
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        uint64_t index = (uint64_t)analysis->trace->sites[site].offset / WG_INSTRUCTION_BYTES;
        if (index < length && analysis->walks[site].form == WG_FORM_FEW)
            steps[index].is_broadcast = true;
    }
    return steps;
}

static struct spread wider(struct spread one, struct spread other)
{
    return other.values > one.values ? other : one;
}

/* Each lane has local memory of its own, so one address there gives many values. A place at a
 * fixed distance from the stack pointer may be a spilled counter, though. */
static void follow(const struct wg_geometry *geometry, const unsigned char *code, bool is_local,
                   struct step *step, struct flow *flow)
{
    enum { STACK_POINTER = 1 };
    struct wg_operands operands = wg_operands_decode(code);
    struct spread result = operands.effect == WG_EFFECT_SPECIAL
                               ? spread_of_special(geometry, operands.special)
                               : spread_of_result(&operands, flow->registers);
    if (is_local && operands.effect == WG_EFFECT_STORE)
        flow->local_arrays = wider(flow->local_arrays, flow->registers[operands.sources[1]]);
    else if (is_local && operands.sources[0] != STACK_POINTER)
        result = wider(result, flow->local_arrays);
    if (operands.effect == WG_EFFECT_COOPERATE || step->is_broadcast)
        result = (struct spread){0};
    if (operands.effect == WG_EFFECT_CONSTANT || operands.matches)
        step->values = fmax(step->values, flow->registers[operands.sources[0]].values + 1);
    for (struct spread *own = flow->registers + operands.result;
         own < flow->registers + operands.result + operands.result_count; own++)
        *own = operands.guard == WG_UNGUARDED ? result : wider(*own, result);
}

/* It goes round each loop twice and follows no other branch, but leaves out what never ran. */
struct wg_divergence *wg_divergences_find(const struct wg_kernel_analysis *analysis, size_t *count)
{
    enum { MOST_VISITS = 8 };
    const struct wg_kernel *kernel = analysis->kernel;
    size_t length = kernel->code_bytes / WG_INSTRUCTION_BYTES;
    WG_AUTO_FREE struct step *steps = steps_create(analysis, length);
    struct flow flow = {0};
    for (size_t i = 0, visits = 0; i < length; i++, visits++) {
        if (steps[i].lanes == 0)
            continue;
        const unsigned char *code = kernel->code + i * WG_INSTRUCTION_BYTES;
        struct wg_instruction instruction = wg_instruction_decode(code, kernel->architecture);
        follow(analysis->geometry, code,
               instruction.access_bytes && instruction.space == WG_SPACE_LOCAL, &steps[i], &flow);
        if (instruction.jump < 0 && (uint64_t)-instruction.jump <= i && !steps[i].has_looped &&
            visits < MOST_VISITS * length) {
            steps[i].has_looped = true;
            i += instruction.jump;
        }
    }
    struct wg_divergence *divergences = NULL;
    *count = 0;
    for (size_t i = 0; i < length; i++) {
        double passes = fmin(steps[i].values, steps[i].lanes);
        if (passes >= FEWEST_ADDRESSES)
            *WG_APPEND(divergences, *count) =
                (struct wg_divergence){i * WG_INSTRUCTION_BYTES, passes};
    }
    return divergences;
}
