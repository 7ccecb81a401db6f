#include "model/simulation/operation.h"

#include <math.h>

#include "base/memory.h"

/* A request waits for DRAM if any of its destinations does. Those that L1 serves whole never do. */
static double request_dram_share(const struct wg_site_usage *usage)
{
    double leaving = fmax(usage->l2_share, usage->dram_share);
    return leaving > 0 ? leaving * (1 - pow(1 - usage->dram_share / leaving, usage->destinations))
                       : 0;
}

/* The largest of n exponential delays is about the harmonic number of n. */
static double slowest_of(double count)
{
    return count > 1 ? log(count) + 0.577 * (1 - 1 / count) : 0;
}

static struct wg_memory_use use_of_site(const struct wg_listing_step *step,
                                        const struct wg_site *site,
                                        const struct wg_site_usage *usage)
{
    enum { SCATTERED_DESTINATIONS = 4, MASK_FLITS = 2 };
    /* Only its home partition may serve an atomic or a volatile load. */
    bool goes_home = site->access == WG_ACCESS_ATOMIC || step->instruction.is_volatile;
    const struct wg_flow *flow = &usage->flow;
    double active = fmin(1, site->requests / step->count);
    double dram_share = request_dram_share(usage), l2_share = fmax(usage->l2_share, dram_share);
    double waits = fmax(1, l2_share * site->requests);
    double lines = (flow->l2_read_lines + flow->atomic_lines) / waits;
    bool returns = site->access != WG_ACCESS_ATOMIC || step->instruction.returns_old_value;
    double l2_destinations =
        usage->follows_others ? usage->destinations : fmin(usage->destinations, lines);
    return (struct wg_memory_use){
        .passes = fmax(flow->l1_cycles, site->requests) / step->count,
        .l2_share = returns ? active * l2_share : 0,
        .dram_share = returns ? active * dram_share : 0,
        .far_share = 1 - pow(1 - (goes_home ? 1 : usage->far_share) / 2, usage->destinations),
        .read_sectors = (flow->l2_read_sectors + flow->atomic_sectors) / waits,
        .read_lines = flow->l2_read_lines / waits,
        .written_flits = (flow->l2_write_sectors + flow->local_write_sectors +
                          flow->atomic_sectors + MASK_FLITS * flow->l2_write_partial_lines) /
                         step->count,
        .slowest = slowest_of(l2_destinations * usage->dram_share / fmax(dram_share, 1e-9)),
        .neighbours = fmax(1, fmin(round(usage->destination_warps), WG_LANES)),
        .follows_itself = usage->follows_itself,
        .follows_others = usage->follows_others,
        .is_scattered = usage->destinations > SCATTERED_DESTINATIONS,
    };
}

/* A wide one holds the warp until both partitions of L2 have answered. */
static void make_fence(bool is_wide, struct wg_operation *operation)
{
    enum { BLOCK_PASSES = 4, DEVICE_PASSES = 16 };
    operation->memory = (struct wg_memory_use){.passes = is_wide ? DEVICE_PASSES : BLOCK_PASSES,
                                               .l2_share = is_wide,
                                               .neighbours = 1,
                                               .is_fence = true};
    if (is_wide)
        operation->result_scoreboard = WG_BLOCKING;
}

/* An operand that an earlier instruction has kept needs no read, unless another warp came between.
 */
static void count_reads(const struct wg_instruction *instruction,
                        int kept[WG_OPERAND_SLOTS][WG_REGISTER_BANKS],
                        struct wg_operation *operation)
{
    const struct wg_register_read *reads = instruction->reads;
    for (unsigned slot = 0; slot < WG_OPERAND_SLOTS; slot++) {
        bool is_repeated = false;
        for (unsigned other = 0; other < slot; other++)
            is_repeated |= reads[other].words && reads[other].first == reads[slot].first;
        for (int word = reads[slot].first; word < reads[slot].first + reads[slot].words; word++) {
            int bank = word % WG_REGISTER_BANKS;
            operation->reads[0][bank] += !is_repeated;
            operation->reads[1][bank] += !is_repeated && kept[slot][bank] != word;
            kept[slot][bank] = reads[slot].is_kept ? word : -1;
        }
    }
}

static struct wg_operation operation_of(const struct wg_listing_step *step,
                                        const struct wg_trace *trace,
                                        const struct wg_site_usage *sites)
{
    static const uint8_t pipes[WG_UNIT_COUNT] = {
        [WG_UNIT_FP32] = WG_PIPE_FP32,       [WG_UNIT_MULTIPLY] = WG_PIPE_MULTIPLY,
        [WG_UNIT_INTEGER] = WG_PIPE_INTEGER, [WG_UNIT_FP64] = WG_PIPE_FP64,
        [WG_UNIT_SPECIAL] = WG_PIPE_SPECIAL, [WG_UNIT_SHARED] = WG_PIPE_MEMORY,
        [WG_UNIT_MEMORY] = WG_PIPE_MEMORY,   [WG_UNIT_FENCE] = WG_PIPE_MEMORY,
        [WG_UNIT_UNIFORM] = WG_PIPE_UNIFORM,
    };
    const struct wg_instruction *instruction = &step->instruction;
    bool has_site = step->site != WG_NO_SITE;
    bool is_wide = instruction->unit == WG_UNIT_MULTIPLY && instruction->is_double_pass;
    struct wg_operation operation = {
        .pipe = has_site                   ? WG_PIPE_MEMORY
                : step->address_passes > 0 ? WG_PIPE_ADDRESS
                                           : pipes[instruction->unit],
        .unit = instruction->unit,
        .issue_cycles = instruction->is_double_pass ? 2 : instruction->loaded_words,
        .is_wide = is_wide,
        .stall_cycles =
            fmax(instruction->stall_cycles, 1 + instruction->yields) + (is_wide ? 2 : 0),
        .awaited_scoreboards = instruction->awaited_scoreboards,
        .result_scoreboard =
            instruction->is_indirect ? WG_BLOCKING : instruction->result_scoreboard,
        .operand_scoreboard = instruction->operand_scoreboard,
        .groups_in_flight = instruction->groups_in_flight,
        .yields = instruction->yields,
        .reconverges = instruction->reconverges,
        .is_async = has_site && trace->sites[step->site].access == WG_ACCESS_ASYNC,
        .memory.neighbours = 1,
        .memory.is_shared = true,
        .address_passes = step->address_passes,
    };
    if (instruction->unit == WG_UNIT_FENCE)
        make_fence(instruction->fences_device, &operation);
    if (has_site)
        operation.memory = use_of_site(step, &trace->sites[step->site], &sites[step->site]);
    operation.memory.passes += step->wavefronts / step->count;
    return operation;
}

/* The copies are independent, so each hides a cycle of the stall, and only the first one waits. */
static void add_copies(struct wg_operation operation, uint32_t copies,
                       struct wg_operation **operations, size_t *count)
{
    for (uint32_t i = 0; i < copies; i++) {
        struct wg_operation *copy = WG_APPEND(*operations, *count);
        *copy = operation;
        copy->is_copy = i > 0;
        copy->awaited_scoreboards = i ? 0 : operation.awaited_scoreboards;
        copy->stall_cycles = i + 1 < copies ? 1 : fmax(1, operation.stall_cycles - (double)i);
        copy->precedes_gap &= i + 1 == copies;
    }
}

static unsigned counted_scoreboards(const struct wg_listing *listing)
{
    unsigned mask = 0;
    for (size_t i = 0; i < listing->count; i++)
        if (listing->steps[i].instruction.unit == WG_UNIT_ASYNC_WAIT)
            mask |= 1U << listing->steps[i].instruction.counted_scoreboard;
    return mask & ((1U << WG_SCOREBOARDS) - 1);
}

struct wg_operation *wg_operations_create(const struct wg_listing *listing,
                                          const struct wg_trace *trace,
                                          const struct wg_site_usage *sites, uint32_t copies,
                                          size_t *count)
{
    struct wg_operation *operations = NULL;
    *count = 0;
    int kept[WG_OPERAND_SLOTS][WG_REGISTER_BANKS] = {{-1, -1}, {-1, -1}, {-1, -1}};
    unsigned counted = counted_scoreboards(listing), inherited = 0;
    bool falls_through = true;
    for (size_t i = 0; i < listing->count; i++) {
        const struct wg_listing_step *step = &listing->steps[i];
        /* Where a cure has taken an instruction out, the next one waits in its place. */
        if (!(step->count > 0)) {
            inherited |= falls_through ? step->instruction.awaited_scoreboards : 0;
            continue;
        }
        enum wg_unit unit = step->instruction.unit;
        struct wg_operation operation = operation_of(step, trace, sites);
        operation.awaited_scoreboards |= inherited;
        inherited = 0;
        count_reads(&step->instruction, kept, &operation);
        operation.step = i;
        operation.is_counted = counted >> operation.result_scoreboard & 1;
        operation.precedes_gap =
            step->instruction.jump > 0 && i + 1 < listing->count && step[1].count == 0;
        bool is_control = unit == WG_UNIT_BARRIER || unit == WG_UNIT_BRANCH ||
                          unit == WG_UNIT_EXIT || unit == WG_UNIT_CALL;
        falls_through = !is_control || unit == WG_UNIT_BARRIER;
        add_copies(operation, is_control ? 1 : copies, &operations, count);
    }
    return operations;
}
