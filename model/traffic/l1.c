/* One SM's L1: lines of four sectors, filled sector by sector, written through. The blocks of a run
 * take turns as they would on the SM, each warp making one round of requests per turn. */
#include <math.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/mix.h"
#include "model/traffic/block_reuse.h"
#include "model/traffic/l1_sharing.h"
#include "model/traffic/local_memory.h"
#include "model/traffic/recency.h"
#include "model/traffic/store_queue.h"

enum {
    /* The replay stops at whichever comes first. */
    MOST_REQUESTS = 12 << 10,
    MOST_LINE_USES = 96 << 10,
    MOST_TURN_REQUESTS = 64,
    CATCHING_UP_ROUNDS = 32,
};

static const double LEFTOVER_WEIGHT = 1e-12; /* Counts only for a site that is seen nowhere else. */

struct line {
    uint8_t sectors;
    bool is_spoiled;                   /* A write has cost it a sector. */
    uint32_t user;                     /* The latest warp. */
    uint32_t awaited_turn, awaited_by; /* The latest warp to wait for it. */
    uint32_t filled_turn, filled_by;   /* Turn and block of the latest fill. */
    uint32_t filled_request;
};

struct tally {
    double weight, sectors, waits;
    double fetches,
        repeats;    /* Of the waits: for lines that it asks for, or that its warp awaits. */
    double spoiled; /* Of the fetches: for a line that a write has spoiled. */
    struct wg_flow flow;
};

struct cache {
    const struct wg_cache_sim *sim;
    const struct wg_trace *trace;
    const struct wg_site_usage *sites;
    double capacity_bytes;
    struct wg_recency recency;
    struct line *lines;
    struct tally *tallies;
    uint32_t longest_replay; /* The most requests of one warp. */
    uint32_t requests, turn, warp, block;
    double weight;
    struct wg_store_queue stores;
    double intrusion_share, running_share;
    /* All blocks started together, or loop so long that those that hit catch up. The first to miss
     * then holds the others back. */
    bool is_in_step;
    bool has_foreign_stores; /* The queue holds those of the warp before. */
};

static double chance_of(uint32_t seed)
{
    return (wg_mix32(seed) + 0.5) * 0x1p-32;
}

/* As wg_survival with a sharpness of 8, but this runs for every line of every request. */
static double survival(double fullness)
{
    double fourth = fullness * fullness * fullness * fullness;
    return fullness < 0.25 ? 1 : 1 / (1 + fourth * fourth);
}

/* Gives the line's state after the evictions since its last use, and makes it the most recent. */
static struct line *use_line(struct cache *cache, uint64_t address)
{
    uint32_t entry = wg_recency_entry(&cache->recency, address);
    struct line *line = &cache->lines[entry];
    double distance = wg_recency_distance(&cache->recency, entry);
    distance *= line->user == cache->warp ? cache->running_share : 1;
    line->user = cache->warp;
    double chance = chance_of(cache->recency.now);
    if (distance >= 0 && chance >= survival(distance / cache->capacity_bytes))
        line->sectors = 0;
    wg_recency_use(&cache->recency, entry, WG_LINE_BYTES);
    return line;
}

static void count_read(struct wg_flow *flow, uint32_t sectors, double weight)
{
    int count = __builtin_popcount(sectors), pairs = (count + 1) / 2;
    flow->l2_read_sectors += weight * count;
    flow->l2_read_pairs += weight * pairs;
    flow->l2_read_lines += weight;
}

static void load(struct cache *cache, const struct wg_coalescing *coalescing, uint32_t site,
                 bool cached)
{
    struct tally *tally = &cache->tallies[site];
    bool waits = false, is_new = false, is_spoiled = false;
    uint32_t misses = 0;
    for (uint32_t i = 0; i < coalescing->line_count; i++) {
        struct line *line = cached ? use_line(cache, coalescing->lines[i].line) : &(struct line){0};
        uint32_t missing = wg_words_sectors(coalescing->lines[i].words) & ~line->sectors;
        if (missing) {
            misses++;
            count_read(&tally->flow, missing, cache->weight);
            is_spoiled |= line->is_spoiled;
            *line = (struct line){.sectors = line->sectors | missing,
                                  .user = cache->warp,
                                  .filled_turn = cache->turn,
                                  .filled_by = cache->block,
                                  .filled_request = cache->requests};
        }
        /* A line that was asked for in this very turn is still on its way. */
        if (missing || (line->filled_turn == cache->turn &&
                        (cache->is_in_step || line->filled_by == cache->block))) {
            waits = true;
            is_new |= line->awaited_turn != cache->turn || line->awaited_by != cache->warp;
            line->awaited_turn = cache->turn;
            line->awaited_by = cache->warp;
        }
    }
    tally->waits += cache->weight * waits;
    tally->fetches += cache->weight * (misses > 0);
    tally->spoiled += cache->weight * is_spoiled;
    tally->repeats += cache->weight * (waits && !is_new);
    if (misses > chance_of(cache->warp + cache->turn) * coalescing->line_count)
        wg_store_queue_flush(&cache->stores);
}

static void spoil(struct line *line, uint32_t words)
{
    line->is_spoiled |= line->sectors & wg_words_sectors(words);
    line->sectors &= ~wg_words_sectors(words);
}

static void store(struct cache *cache, const struct wg_coalescing *coalescing, uint32_t site,
                  bool cached)
{
    struct wg_flow *flow = &cache->tallies[site].flow;
    for (uint32_t i = 0; cached && i < coalescing->line_count; i++) {
        struct line *line = use_line(cache, coalescing->lines[i].line);
        uint32_t words = coalescing->lines[i].words;
        /* What is still on its way from L2 would be out of date, so it is not kept. */
        if (cache->sites[site].passes_load && line->filled_request + 1 == cache->requests)
            spoil(line, words);
        line->sectors |= wg_words_whole_sectors(words);
    }
    if (cache->trace->sites[site].space == WG_SPACE_LOCAL) {
        flow->local_write_sectors += cache->weight * coalescing->sectors;
        flow->l2_write_lines += cache->weight * coalescing->line_count;
        for (uint32_t i = 0; i < coalescing->line_count; i++)
            flow->l2_write_partial_lines +=
                cache->weight * (wg_words_sectors(coalescing->lines[i].words) !=
                                 wg_words_whole_sectors(coalescing->lines[i].words));
        return;
    }
    wg_store_queue_intrude(&cache->stores, chance_of(cache->requests) / cache->intrusion_share);
    wg_store_queue_add(&cache->stores, coalescing, flow, cache->weight);
    cache->has_foreign_stores = false;
}

/* L2 does the work, so L1 gives up its copy. */
static void atomic(struct cache *cache, const struct wg_coalescing *coalescing, uint32_t site,
                   bool cached)
{
    struct tally *tally = &cache->tallies[site];
    for (uint32_t i = 0; cached && i < coalescing->line_count; i++)
        spoil(use_line(cache, coalescing->lines[i].line), coalescing->lines[i].words);
    double repeats = coalescing->most_lanes_on_one_address - 1;
    double sectors = coalescing->sectors + repeats * coalescing->sectors / coalescing->line_count;
    tally->flow.atomic_lines += cache->weight * (coalescing->line_count + repeats);
    bool is_wide = wg_is_wide_atomic(coalescing, cache->trace->sites[site].width_bytes);
    tally->flow.atomic_sectors += cache->weight * sectors * (is_wide ? 1.5 : 1);
    tally->waits += cache->weight;
    tally->fetches += cache->weight;
}

static void replay_request(struct cache *cache, const struct wg_request *request, bool cached)
{
    const struct wg_site *site = &cache->trace->sites[request->site];
    struct wg_coalescing coalescing;
    if (site->space == WG_SPACE_GLOBAL)
        wg_coalesce_request(cache->trace, request, &coalescing);
    else if (site->space == WG_SPACE_LOCAL && !cache->sim->kernel->change.no_local_memory)
        wg_coalesce_local(cache->trace, request, cache->warp, &coalescing);
    else
        return;
    cache->requests++;
    double register_cycles =
        __builtin_popcount(request->mask) * site->width_bytes / (double)WG_LINE_BYTES;
    double tag_cycles = coalescing.line_count * cache->sim->parameters->l1_tag_cycles;
    struct tally *tally = &cache->tallies[request->site];
    tally->weight += cache->weight;
    tally->sectors += cache->weight * coalescing.sectors;
    tally->flow.l1_cycles +=
        cache->weight * fmax(coalescing.wavefronts, fmax(register_cycles, tag_cycles));
    if (site->access == WG_ACCESS_STORE) {
        store(cache, &coalescing, request->site, cached);
        return;
    }
    if (!cache->has_foreign_stores)
        wg_store_queue_flush(&cache->stores);
    if (site->access == WG_ACCESS_ATOMIC)
        atomic(cache, &coalescing, request->site, cached);
    else
        load(cache, &coalescing, request->site, cached && !cache->sites[request->site].bypasses_l1);
}

static bool has_room(const struct cache *cache)
{
    return cache->requests < MOST_REQUESTS &&
           cache->recency.now + WG_LANES <= cache->recency.capacity;
}

/* Warps of a block that wait for the same lines wake together, and may meet in the store queue.
 */
static void switch_warp(struct cache *cache, uint32_t warp)
{
    uint32_t block = (uint32_t)cache->trace->warps[warp].block;
    cache->has_foreign_stores = block == cache->block && warp != cache->warp;
    if (!cache->has_foreign_stores)
        wg_store_queue_flush(&cache->stores);
    cache->warp = warp;
    cache->block = block;
}

/* Goes on from request `*at` until the warp waits. Returns whether it made any request. Its
 * examples from past the cap are out of sequence. */
static bool take_turn(struct cache *cache, uint32_t warp_index, uint32_t *at)
{
    const struct wg_warp *warp = &cache->trace->warps[warp_index];
    const struct wg_request *requests = cache->trace->requests + warp->first_request;
    switch_warp(cache, warp_index);
    uint32_t first = *at;
    for (; *at < first + MOST_TURN_REQUESTS && *at < warp->request_count &&
           requests[*at].order == *at && has_room(cache) &&
           (*at == first || !cache->sites[requests[*at].site].starts_round);
         ++*at)
        replay_request(cache, &requests[*at], true);
    cache->longest_replay = MAX(cache->longest_replay, *at);
    return *at > first;
}

static uint32_t turn_requests(const struct wg_cache_sim *sim)
{
    double per_round = sim->warp_requests / fmax(1, sim->warp_rounds);
    return (uint32_t)fmin(fmax(ceil(per_round - 0.25), 1), MOST_TURN_REQUESTS);
}

/* A cold L1 is real only at the start of a kernel. So where the sample stands for many more waves,
 * or for far longer warps, its start counts only as much as it does in the whole. */
static void replay_wave(struct cache *cache, uint32_t begin, uint32_t end, double weight)
{
    const struct wg_warp *first = &cache->trace->warps[begin];
    double reachable = fmin(first->request_count, (double)MOST_REQUESTS / (end - begin));
    double start_weight = fmin(1, reachable / fmax(1, first->total_requests));
    WG_AUTO_FREE uint32_t *made = wg_allocate(end - begin, sizeof *made);
    for (bool is_busy = true; is_busy;) {
        cache->turn++;
        is_busy = false;
        for (uint32_t warp = begin; warp < end; warp++) {
            cache->weight = weight * (made[warp - begin] < reachable / 4 ? start_weight : 1);
            is_busy |= take_turn(cache, warp, &made[warp - begin]);
        }
    }
}

static void replay_runs(struct cache *cache)
{
    const struct wg_trace *trace = cache->trace;
    const struct wg_warp *warps = trace->warps;
    double waves = (double)wg_geometry_blocks(&cache->sim->kernel->geometry) /
                   cache->sim->device->sm_count / cache->sim->resident_blocks;
    cache->is_in_step = waves <= 1 || cache->sim->warp_rounds > CATCHING_UP_ROUNDS;
    for (uint32_t begin = 0, end = 0; begin < trace->warp_count; begin = end) {
        for (uint32_t blocks = 0; end < trace->warp_count && warps[end].run == warps[begin].run;
             end++)
            if ((end == begin || warps[end].block != warps[end - 1].block) &&
                ++blocks > cache->sim->resident_blocks)
                break;
        bool starts_run = begin == 0 || warps[begin - 1].run != warps[begin].run;
        bool run_goes_on = end < trace->warp_count && warps[end].run == warps[begin].run;
        for (uint32_t i = 0; starts_run && waves <= 2 && i < cache->recency.entry_count; i++)
            cache->lines[i].sectors = 0; /* Another SM, as cold as the first. */
        if (warps[begin].run != WG_NEIGHBOUR_RUN)
            replay_wave(cache, begin, end,
                        starts_run && run_goes_on && waves > 2 ? 1 / (waves - 1) : 1);
    }
}

static void replay_leftovers(struct cache *cache)
{
    enum { EXAMPLES = 16 };
    const struct wg_trace *trace = cache->trace;
    wg_store_queue_flush(&cache->stores);
    cache->weight = LEFTOVER_WEIGHT;
    for (size_t i = 0; i < trace->request_count; i++) {
        if (cache->tallies[trace->requests[i].site].weight < EXAMPLES * cache->weight) {
            replay_request(cache, &trace->requests[i], false);
            wg_store_queue_flush(&cache->stores);
        }
    }
}

/* A site that no sampled warp ran is known by its totals alone. */
static struct tally tally_from_totals(const struct cache *cache, const struct wg_site *site)
{
    bool is_local = site->space == WG_SPACE_LOCAL;
    double requests = site->requests;
    double sectors = is_local ? site->lanes * site->width_bytes / 32.0 : site->sectors;
    double lines = fmax(site->lines, sectors / 4),
           missed = is_local ? wg_local_miss_share(cache->sim, cache->capacity_bytes) : 1;
    struct tally tally = {requests, sectors, missed * requests, missed * requests,
                          .flow.l1_cycles = fmax(requests, sectors / 4)};
    if (site->access == WG_ACCESS_STORE && is_local) {
        tally.flow.local_write_sectors = sectors;
        tally.flow.l2_write_lines = lines;
    } else if (site->access == WG_ACCESS_STORE) {
        tally.flow.l2_write_sectors = sectors;
        tally.flow.l2_write_lines = lines;
    } else if (site->access == WG_ACCESS_ATOMIC) {
        tally.flow.atomic_lines = lines;
        tally.flow.atomic_sectors = sectors;
    } else {
        tally.flow.l2_read_sectors = missed * sectors;
        tally.flow.l2_read_lines = missed * lines;
        tally.flow.l2_read_pairs = missed * fmax(lines, sectors / 2);
    }
    return tally;
}

static void scale_up(const struct cache *cache, uint32_t index, struct wg_site_usage *usage)
{
    const struct wg_site *site = &cache->trace->sites[index];
    bool is_global = site->space == WG_SPACE_GLOBAL;
    bool is_local = site->space == WG_SPACE_LOCAL && !cache->sim->kernel->change.no_local_memory;
    if (site->requests == 0 || !(is_global || is_local))
        return;
    struct tally tally =
        cache->tallies[index].weight > 0 ? cache->tallies[index] : tally_from_totals(cache, site);
    double factor = is_global && tally.sectors > 0 ? site->sectors / tally.sectors
                                                   : site->requests / tally.weight;
    wg_flow_add(&usage->flow, &tally.flow, factor);
    usage->flow.l1_cycles = fmax(usage->flow.l1_cycles, site->requests);
    usage->l2_share = tally.waits / tally.weight;
    usage->is_replayed = cache->tallies[index].weight > sqrt(LEFTOVER_WEIGHT);
    usage->is_spoiled = tally.spoiled > tally.fetches / 2;
    usage->follows_itself = tally.repeats > tally.waits / 2;
    usage->follows_others = tally.fetches < 0.6 * tally.waits;
}

void wg_simulate_l1(const struct wg_cache_sim *sim, struct wg_site_usage *sites)
{
    const struct wg_trace *trace = sim->kernel->trace;
    size_t uses = fmin((trace->request_count + 1.0) * WG_LANES, MOST_LINE_USES);
    struct cache cache = {
        .sim = sim,
        .trace = trace,
        .sites = sites,
        .capacity_bytes = wg_l1_capacity_bytes(sim),
        .running_share = wg_l1_running_share(sim),
        .intrusion_share = wg_l1_intrusion_share(sim),
        .recency = wg_recency_create(uses, uses),
        .lines = wg_allocate(uses, sizeof(struct line)),
        .tallies = wg_allocate(trace->site_count, sizeof(struct tally)),
    };
    replay_runs(&cache);
    replay_leftovers(&cache);
    for (uint32_t i = 0; i < trace->site_count; i++)
        scale_up(&cache, i, &sites[i]);
    if (cache.longest_replay < 0.9 * trace->longest_warp_requests)
        wg_credit_block_reuse(sim, turn_requests(sim), sites);
    wg_recency_destroy(&cache.recency);
    free(cache.lines);
    free(cache.tallies);
}
