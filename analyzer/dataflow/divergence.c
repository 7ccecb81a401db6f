#include "analyzer/dataflow/divergence.h"

#include <sys/param.h>

#include "base/memory.h"
#include "isa/operands.h"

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
    bool is_counted = operands->effect != WG_EFFECT_LOAD && operands->effect != WG_EFFECT_CONSTANT;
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
    int bits = __builtin_popcount(operands->kept_bits);
    if (is_counted && operands->kept_bits % WG_LANES == 0 && operands->kept_bits >> 31)
        values = 1;
    values = is_counted ? fmin(values, ldexp(1, bits)) : expected_distinct(values, bits);
    return (struct spread){values - 1, is_counted};
}

static double executions_at(const struct wg_kernel *kernel, size_t *next, uint32_t offset)
{
    while (*next < kernel->count_count && kernel->counts[*next].offset < offset)
        ++*next;
    return *next < kernel->count_count && kernel->counts[*next].offset == offset
               ? (double)kernel->counts[*next].warps
               : 0;
}

/* The trace knows better than the code where a load's lanes agree. */
static bool is_broadcast(const struct wg_kernel_analysis *analysis, size_t *next, int64_t offset)
{
    const struct wg_trace *trace = analysis->trace;
    while (*next < trace->site_count && trace->sites[*next].offset < offset)
        ++*next;
    return *next < trace->site_count && trace->sites[*next].offset == offset &&
           analysis->walks[*next].form == WG_FORM_FEW;
}

/* Branches are not followed, but instructions that never ran are left out. */
void wg_find_divergent_constants(struct wg_kernel_analysis *analysis)
{
    const struct wg_kernel *kernel = analysis->kernel;
    struct spread registers[WG_REGISTERS] = {0};
    size_t next_count = 0, next_site = 0;
    for (uint32_t offset = 0; offset + WG_INSTRUCTION_BYTES <= kernel->code_bytes;
         offset += WG_INSTRUCTION_BYTES) {
        double executions = executions_at(kernel, &next_count, offset);
        if (executions == 0)
            continue;
        struct wg_operands operands = wg_operands_decode(kernel->code + offset);
        struct spread result = operands.effect == WG_EFFECT_SPECIAL
                                   ? spread_of_special(analysis->geometry, operands.special)
                                   : spread_of_result(&operands, registers);
        if (operands.effect == WG_EFFECT_COOPERATE || is_broadcast(analysis, &next_site, offset))
            result = (struct spread){0};
        double lanes = (double)kernel->counts[next_count].threads / executions;
        double addresses = fmin(registers[operands.sources[0]].values + 1, lanes);
        if (operands.effect == WG_EFFECT_CONSTANT && addresses >= FEWEST_ADDRESSES)
            *WG_APPEND(analysis->divergent_constants, analysis->divergent_constant_count) =
                (struct wg_divergent_constant){offset, executions, addresses, operands.bank == 0};
        for (unsigned i = 0; i < operands.result_count; i++)
            if (operands.guard == WG_UNGUARDED ||
                result.values > registers[operands.result + i].values)
                registers[operands.result + i] = result;
    }
}
