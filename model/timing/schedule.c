/* Walks the listing once, each step weighted by how often a warp runs it, and follows the
 * scoreboards. Loops are walked twice, for the first trip and for the rest, so that a load which
 * one trip starts and the next awaits is seen as such. */
#include "model/timing/schedule.h"

#include <math.h>

#include "base/memory.h"

enum {
    MOST_OPEN_LOADS = 256,
    DEEPEST_LOOP = 4,
    OPERAND_CYCLES = 12, /* For a memory instruction to read its registers. */
    CONFLICT_CYCLES = 2, /* Added to a shared load's latency by each further wavefront. */
    BRANCH_CYCLES = 6,   /* To fetch from the head of a loop again. */
    ASYNC_SCOREBOARD = WG_SCOREBOARDS,
};

struct walk {
    const struct wg_listing *listing;
    const struct wg_trace *trace;
    const struct wg_site_usage *sites;
    const struct wg_parameters *parameters;
    double *runs; /* Per step: how often a block's slowest warp runs it. */
    struct wg_schedule schedule;
    size_t synchronised_rounds;
    struct {
        double cycles_left, count;
    } scoreboards[WG_SCOREBOARDS];
    /* The round whose loads have been issued and not yet awaited. */
    struct {
        const struct wg_listing_step *step;
        double count;
    } loads[MOST_OPEN_LOADS];
    uint32_t load_count, load_scoreboards;
    double open_count, covered_cycles;
};

static void pass_time(struct walk *walk, double cycles, double count)
{
    walk->schedule.issue_cycles += cycles * count;
    if (walk->load_count)
        walk->covered_cycles += cycles * count / walk->open_count;
    for (unsigned i = 0; i < WG_SCOREBOARDS; i++)
        if (walk->scoreboards[i].cycles_left > 0)
            walk->scoreboards[i].cycles_left -=
                cycles * fmin(1, count / walk->scoreboards[i].count);
}

/* A request waits for DRAM if any of its destinations does. Those that L1 serves whole never do. */
static double request_dram_share(const struct wg_site_usage *usage)
{
    double leaving = fmax(usage->l2_share, usage->dram_share);
    return leaving > 0
               ? leaving * (1 - pow(1 - usage->dram_share / leaving, usage->warp_destinations))
               : 0;
}

static void close_round(struct walk *walk, double overlap)
{
    struct wg_round round = {.count = walk->open_count / overlap,
                             .covered_cycles = walk->covered_cycles * overlap};
    double l2_free = 1, dram_free = 1, far_free = 1, all_l2_destinations = 0, dram_destinations = 0,
           block_destinations = 0;
    for (uint32_t i = 0; i < walk->load_count; i++) {
        const struct wg_site_usage *usage = &walk->sites[walk->loads[i].step->site];
        double share = walk->loads[i].count / walk->open_count;
        double per_request = share / walk->trace->sites[walk->loads[i].step->site].requests;
        double dram_share = request_dram_share(usage);
        /* Loads that only follow another to the same line add no destination of their own. */
        double sectors = usage->flow.l2_read_sectors + usage->flow.atomic_sectors;
        double l2_destinations = fmin(share * usage->warp_destinations, per_request * sectors);
        l2_free *= 1 - share * fmax(usage->l2_share, dram_share);
        dram_free *= 1 - share * dram_share;
        far_free *= 1 - share * (1 - pow(1 - usage->far_share / 2, usage->warp_destinations));
        all_l2_destinations += l2_destinations;
        dram_destinations += fmin(share * usage->warp_destinations * usage->dram_share,
                                  per_request * usage->flow.dram_read_fetches);
        block_destinations +=
            l2_destinations * usage->block_destinations / usage->warp_destinations;
        round.l1_cycles += per_request * usage->flow.l1_cycles;
        round.l2_sectors += per_request * sectors;
    }
    round.l2_share = 1 - l2_free;
    round.dram_share = 1 - dram_free;
    round.far_share = 1 - far_free;
    round.l2_spread = log(fmax(1, all_l2_destinations));
    round.dram_spread = log(fmax(1, dram_destinations));
    round.block_spread =
        all_l2_destinations > 0 ? log(fmax(1, block_destinations / all_l2_destinations)) : 0;
    *WG_APPEND(walk->schedule.rounds, walk->schedule.round_count) = round;
    walk->load_count = walk->load_scoreboards = 0;
    walk->open_count = walk->covered_cycles = 0;
}

static void synchronise(struct walk *walk, double count)
{
    struct wg_schedule *schedule = &walk->schedule;
    double far_rounds = 0;
    for (size_t i = walk->synchronised_rounds; i < schedule->round_count; i++)
        far_rounds += schedule->rounds[i].count * schedule->rounds[i].l2_share;
    for (; walk->synchronised_rounds < schedule->round_count; walk->synchronised_rounds++)
        schedule->rounds[walk->synchronised_rounds].skew = 1 / sqrt(fmax(1, far_rounds / count));
}

static void await(struct walk *walk, const struct wg_instruction *instruction, double count)
{
    /* A wait on a rare path leaves the common path to wait for itself. */
    bool is_common = count >= 0.4 * walk->open_count;
    if (instruction->unit == WG_UNIT_ASYNC_WAIT && walk->load_count && is_common)
        close_round(walk, instruction->groups_in_flight + 1);
    else if (instruction->awaited_scoreboards & walk->load_scoreboards && is_common)
        close_round(walk, 1);
    for (unsigned i = 0; i < WG_SCOREBOARDS; i++)
        if (instruction->awaited_scoreboards >> i & 1 && walk->scoreboards[i].cycles_left > 0)
            pass_time(walk, walk->scoreboards[i].cycles_left,
                      fmin(count, walk->scoreboards[i].count));
}

static void occupy(struct walk *walk, unsigned scoreboard, double cycles, double count)
{
    if (scoreboard < WG_SCOREBOARDS && cycles > walk->scoreboards[scoreboard].cycles_left) {
        walk->scoreboards[scoreboard].cycles_left = cycles;
        walk->scoreboards[scoreboard].count = count;
    }
}

static void open_load(struct walk *walk, const struct wg_listing_step *step, unsigned scoreboard,
                      double count)
{
    /* Where its predicate was false in every lane, there was no request. */
    count *= walk->trace->sites[step->site].requests / step->count;
    if (count <= 0)
        return;
    if (walk->load_count == MOST_OPEN_LOADS)
        close_round(walk, 1);
    walk->loads[walk->load_count].step = step;
    walk->loads[walk->load_count++].count = count;
    walk->load_scoreboards |= 1U << scoreboard;
    walk->open_count = fmax(walk->open_count, count);
    if (walk->sites[step->site].l2_share * count > 0.25 * walk->open_count)
        walk->covered_cycles = 0;
}

static double result_cycles(const struct walk *walk, const struct wg_listing_step *step)
{
    const struct wg_parameters *parameters = walk->parameters;
    switch (step->instruction.unit) {
    case WG_UNIT_SHARED:
    case WG_UNIT_MEMORY:
        return parameters->shared_latency +
               CONFLICT_CYCLES * fmax(0, step->wavefronts / step->count - 1);
    case WG_UNIT_CONSTANT:
        return parameters->shared_latency;
    default:
        return parameters->special_latency;
    }
}

static void walk_step(struct walk *walk, const struct wg_listing_step *step, double count)
{
    const struct wg_instruction *instruction = &step->instruction;
    await(walk, instruction, count);
    bool has_site = step->site != WG_NO_SITE;
    if (has_site && walk->trace->sites[step->site].access == WG_ACCESS_ASYNC)
        open_load(walk, step, ASYNC_SCOREBOARD, count);
    else if (has_site && instruction->result_scoreboard < WG_SCOREBOARDS)
        open_load(walk, step, instruction->result_scoreboard, count);
    else
        occupy(walk, instruction->result_scoreboard, result_cycles(walk, step), count);
    occupy(walk, instruction->operand_scoreboard, OPERAND_CYCLES, count);
    if (instruction->unit == WG_UNIT_BARRIER) {
        walk->schedule.barriers += count;
        synchronise(walk, count);
    } else if (instruction->unit == WG_UNIT_FENCE) {
        *WG_APPEND(walk->schedule.rounds, walk->schedule.round_count) =
            (struct wg_round){.count = count, .l2_share = 1};
    }
    pass_time(walk, fmax(1, instruction->stall_cycles), count);
}

/* What is in flight at the edge of a loop is awaited as often as that edge is crossed. */
static void carry_over(struct walk *walk, const struct wg_listing_step *head, double factor)
{
    walk->open_count = 0;
    for (uint32_t i = 0; i < walk->load_count; i++) {
        walk->loads[i].count *= walk->loads[i].step >= head ? factor : 1;
        walk->open_count = fmax(walk->open_count, walk->loads[i].count);
    }
    for (unsigned i = 0; i < WG_SCOREBOARDS; i++)
        walk->scoreboards[i].count *= factor;
}

static void walk_range(struct walk *walk, size_t begin, size_t end, double share, unsigned depth)
{
    double previous_runs = 1;
    for (size_t i = begin; i < end; i++) {
        const struct wg_listing_step *step = &walk->listing->steps[i];
        double runs = walk->runs[i];
        if (runs <= 0)
            continue;
        bool starts_loop = step->loop_end && step->loop_end <= end && (depth == 0 || i > begin);
        if (starts_loop && depth < DEEPEST_LOOP && runs > 1.2 * previous_runs) {
            double first = previous_runs / runs;
            walk_range(walk, i, step->loop_end, share * first, depth + 1);
            carry_over(walk, step, (1 - first) / first);
            pass_time(walk, BRANCH_CYCLES, share * runs * (1 - first));
            walk_range(walk, i, step->loop_end, share * (1 - first), depth + 1);
            carry_over(walk, step, first / (1 - first));
            i = step->loop_end - 1;
        } else {
            walk_step(walk, step, share * runs);
            previous_runs = runs;
        }
    }
}

/* A site tells how unevenly a block's warps run it, and so do the steps that run just as often. */
static double *critical_runs(const struct walk *walk, double warps)
{
    const struct wg_listing *listing = walk->listing;
    double *runs = wg_allocate(listing->count, sizeof *runs);
    for (size_t begin = 0, end = 0; begin < listing->count; begin = end) {
        double count = listing->steps[begin].count, factor = 1;
        for (; end < listing->count && listing->steps[end].count == count; end++) {
            uint32_t site = listing->steps[end].site;
            if (site != WG_NO_SITE && walk->trace->sites[site].requests > 0.9 * count)
                factor = fmax(factor, walk->sites[site].critical_factor);
        }
        for (size_t i = begin; i < end; i++)
            runs[i] = count / warps * factor;
    }
    return runs;
}

struct wg_schedule wg_schedule_create(const struct wg_listing *listing,
                                      const struct wg_trace *trace,
                                      const struct wg_site_usage *sites,
                                      const struct wg_parameters *parameters, double warps)
{
    struct walk walk = {
        .listing = listing, .trace = trace, .sites = sites, .parameters = parameters};
    walk.runs = critical_runs(&walk, warps);
    walk_range(&walk, 0, listing->count, 1, 0);
    if (walk.load_count)
        close_round(&walk, 1);
    synchronise(&walk, 1);
    free(walk.runs);
    return walk.schedule;
}
