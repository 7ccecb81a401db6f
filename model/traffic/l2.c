/* L2, from the line sample: a cache as much smaller as the sample is thinner sees the same reuse.
 * Lines take their room whole, are filled in 64-byte fetches, and are written back when they leave.
 */
#include <math.h>

#include "base/memory.h"
#include "base/mix.h"
#include "model/traffic/access_order.h"
#include "model/traffic/burst.h"
#include "model/traffic/dirty_line.h"
#include "model/traffic/l2_history.h"
#include "model/traffic/l2_tally.h"
#include "model/traffic/recency.h"

enum {
    LINES_PER_CHUNK = WG_CHUNK_BYTES / WG_LINE_BYTES,
    BOTH_FETCHES = 3,
};

struct line {
    struct wg_clean_line clean;
    struct wg_dirty_line dirty;
    double filled_at, crowded_at;
    double stays_dirty;  /* The chance that what is written now was dirty already. */
    uint64_t user;       /* The latest warp. */
    uint64_t crowd;      /* A bit for each block that has read it since crowded_at. */
    uint8_t far_fetches; /* Written, and so held by their home partition alone. */
    bool is_shared, has_left;
};

struct cache {
    const struct wg_cache_sim *sim;
    double scale, capacity_bytes, round_time;
    struct wg_recency recency;
    struct line *lines;      /* By chunk, then line. */
    struct wg_burst *bursts; /* By chunk. */
    struct wg_l2_tally *tallies;
    struct wg_l2_history history;
    double fetched_bytes;
    double known_bytes; /* Of the footprint so far, what the history holds too. */
};

static uint32_t fetches_of(uint32_t words)
{
    return (uint32_t)((words & 0xffff) != 0) | (uint32_t)(words >> 16 != 0) << 1;
}

static void write_back(struct cache *cache, struct line *line)
{
    if (!line->dirty.words)
        return;
    struct wg_flow *flow = &cache->tallies[line->dirty.site].flow;
    double before = wg_flow_dram_bytes(flow);
    wg_dirty_line_cost(&line->dirty, &line->clean, flow);
    flow->first_touch_bytes += line->has_left ? 0 : wg_flow_dram_bytes(flow) - before;
    line->dirty = (struct wg_dirty_line){0};
}

static double survival(const struct cache *cache, double distance_bytes)
{
    return wg_survival(distance_bytes, cache->capacity_bytes,
                       cache->sim->parameters->l2_edge_sharpness);
}

/* The chance that earlier work left the line in L2. */
static double first_survival(struct cache *cache, size_t extent, double progress)
{
    double own_bytes = cache->recency.total_bytes * cache->scale;
    double distance = wg_l2_history_distance(&cache->history, extent, progress) + own_bytes;
    double all_bytes =
        wg_l2_history_distance(&cache->history, extent, 0) + own_bytes - cache->known_bytes;
    cache->known_bytes += WG_LINE_BYTES * cache->scale;
    return survival(cache, fmin(distance, fmax(all_bytes, own_bytes)));
}

static struct line first_use(struct cache *cache, const struct wg_line_access *line_access,
                             double progress)
{
    size_t extent = wg_l2_history_find(&cache->history, line_access->line * WG_LINE_BYTES);
    bool is_known = extent < cache->history.count;
    double kept = is_known ? first_survival(cache, extent, progress) : 0;
    return (struct line){
        .clean.present = {kept, kept},
        .stays_dirty = kept,
        .user = wg_line_access_warp(line_access),
        .far_fetches = is_known && cache->history.extents[extent].is_written ? BOTH_FETCHES : 0};
}

/* Warps do not take fair turns, so one that returns to its own line is mostly much sooner or much
 * later than modelled. If it waits no more than once, it is always sooner. */
static double survival_until(const struct cache *cache, const struct line *line,
                             const struct wg_line_access *line_access, double distance_bytes)
{
    const struct wg_parameters *p = cache->sim->parameters;
    if (line->user != wg_line_access_warp(line_access))
        return survival(cache, distance_bytes);
    if (cache->sim->warp_rounds < 1.5)
        return survival(cache, distance_bytes / (p->l2_own_growth * p->l2_own_growth));
    return wg_survival(distance_bytes, cache->capacity_bytes * p->l2_own_growth,
                       p->l2_edge_sharpness / 3);
}

/* Applies the evictions since the line's last use. */
static void age_line(struct cache *cache, struct line *line,
                     const struct wg_line_access *line_access, double distance)
{
    const bool *reused_sites = cache->sim->kernel->change.reused_sites;
    bool is_reused = reused_sites && reused_sites[line_access->site];
    double kept = is_reused ? 1 : survival_until(cache, line, line_access, distance * cache->scale);
    bool is_same_block = line->user / WG_LANES == line_access->block;
    if (is_same_block) /* Then L2 is asked only as often as L1 misses. */
        kept += (1 - kept) * cache->tallies[line_access->site].l1_hit_share;
    line->is_shared = kept > 0.5 && (line->is_shared || !is_same_block);
    line->user = wg_line_access_warp(line_access);
    if (kept > 0.98)
        return;
    if (!line->dirty.words) {
        line->stays_dirty *= kept;
    } else if (wg_mix32(cache->recency.now) * 0x1p-32 >= kept) {
        write_back(cache, line);
        line->stays_dirty = 0;
    }
    line->clean.present[0] *= kept;
    line->clean.present[1] *= kept;
    line->has_left = true;
    line->clean.was_read &= kept >= 0.5;
}

/* Notes the blocks that read the line during one trip to memory. */
static void join_crowd(struct cache *cache, struct line *line,
                       const struct wg_line_access *line_access, double time)
{
    if (!line->crowd || time - line->crowded_at > cache->round_time) {
        line->crowd = 0;
        line->crowded_at = time;
    }
    line->crowd |= 1ULL << wg_mix32(line_access->block) % 64;
}

static void read_far(struct wg_l2_tally *tally, struct line *line, uint32_t wanted)
{
    uint32_t fetches = line->far_fetches & wanted;
    if (!fetches)
        return;
    tally->far_waits += line->clean.present[__builtin_ctz(fetches)];
    line->far_fetches &= ~fetches;
}

static void read_line(struct cache *cache, struct line *line, struct wg_burst *burst,
                      const struct wg_line_access *line_access, double time)
{
    struct wg_l2_tally *tally = &cache->tallies[line_access->site];
    uint32_t wanted = fetches_of(line_access->words & ~line->dirty.words), missing = 0;
    double fetches = 0, share = 0;
    read_far(tally, line, wanted);
    for (unsigned fetch = 0; fetch < 2; fetch++) {
        if (wanted >> fetch & 1 && line->clean.present[fetch] < 1) {
            missing |= 1U << fetch;
            fetches += 1 - line->clean.present[fetch];
            share = fmax(share, 1 - line->clean.present[fetch]);
            line->clean.present[fetch] = 1;
        }
    }
    if (missing && share > 0.02)
        wg_burst_join(burst,
                      (struct wg_burst){time / cache->round_time, share, cache->fetched_bytes,
                                        wg_line_access_warp(line_access),
                                        missing << 2 * (line_access->line % LINES_PER_CHUNK),
                                        &tally->flow},
                      WG_CHUNK_BYTES * cache->scale, cache->sim->parameters->dram_page_closings);
    tally->flow.dram_read_fetches += fetches;
    tally->flow.dram_read_bytes += fetches * WG_DRAM_FETCH_BYTES;
    cache->fetched_bytes += fetches * WG_DRAM_FETCH_BYTES * cache->scale;
    tally->flow.first_touch_bytes += line->has_left ? 0 : fetches * WG_DRAM_FETCH_BYTES;
    /* A hit on a line that is still on its way waits for the rest of the trip. */
    double pending =
        line->clean.fill_share * fmax(0, 1 - (time - line->filled_at) / cache->round_time);
    tally->waits += fmax(share, pending);
    if (share > pending) {
        line->filled_at = time;
        line->clean.fill_share = share;
    }
    line->clean.was_read = true;
    join_crowd(cache, line, line_access, time);
}

/* Relates a line that is about to become dirty to the other of its chunk. */
static void pair_up(struct cache *cache, uint32_t entry, double time)
{
    struct wg_dirty_line *own = &cache->lines[entry].dirty, *other = &cache->lines[entry ^ 1].dirty;
    own->began = time / cache->round_time;
    own->lateness = 1;
    if (!other->words)
        return;
    own->lateness = other->lateness =
        fmin(1, cache->sim->parameters->dram_page_closings * (own->began - other->began));
    own->is_paired =
        wg_recency_distance(&cache->recency, entry ^ 1) * cache->scale < cache->capacity_bytes / 8;
    other->is_paired |= own->is_paired;
}

static void write_line(struct cache *cache, uint32_t entry,
                       const struct wg_line_access *line_access, double time)
{
    struct line *line = &cache->lines[entry];
    struct wg_dirty_line *dirty = &line->dirty;
    struct wg_l2_tally *tally = &cache->tallies[line_access->site];
    if (!dirty->words) {
        pair_up(cache, entry, time);
        dirty->site = line_access->site;
        dirty->share = 1 - line->stays_dirty;
        tally->waits += tally->word_bytes > 0 ? 0 : 1 - line->clean.present[0];
    }
    if (tally->word_bytes > 0 && line->clean.was_read) {
        tally->flow.l2_write_shared_lines++;
        tally->flow.l2_write_crowd += fmax(0, __builtin_popcountll(line->crowd) - 1);
    } else if (tally->word_bytes > 0 && dirty->words &&
               dirty->writer == wg_line_access_warp(line_access)) {
        tally->flow.l2_write_again_lines++;
    }
    if (tally->word_bytes == 0)
        line->far_fetches |= fetches_of(line_access->words);
    wg_dirty_line_add(dirty, line_access, tally->word_bytes, time / cache->round_time);
}

static void simulate_line_access(struct cache *cache, const struct wg_line_access *line_access,
                                 uint32_t chunk, double time, double progress)
{
    uint32_t entry = chunk * LINES_PER_CHUNK + line_access->line % LINES_PER_CHUNK;
    struct line *line = &cache->lines[entry];
    double distance = wg_recency_distance(&cache->recency, entry);
    if (distance < 0)
        *line = first_use(cache, line_access, progress);
    else
        age_line(cache, line, line_access, distance);
    cache->tallies[line_access->site].line_accesses++;
    if (wg_site_writes(&cache->sim->kernel->trace->sites[line_access->site]))
        write_line(cache, entry, line_access, time);
    else
        read_line(cache, line, &cache->bursts[chunk], line_access, time);

    /* A line lives in its home partition, and in the other once an SM over there has used it. */
    const struct wg_parameters *parameters = cache->sim->parameters;
    uint32_t bytes = lround(WG_LINE_BYTES * (line->is_shared ? parameters->l2_shared_growth : 1));
    wg_recency_use(&cache->recency, entry, bytes);
}

/* Gives each event's chunk a number, from 0 in order of first use. Returns how many there are. */
static size_t number_chunks(const struct wg_trace *trace, const struct wg_timed_access *events,
                            uint32_t *chunks)
{
    struct wg_recency index = wg_recency_create(0, trace->line_access_count);
    for (size_t i = 0; i < trace->line_access_count; i++)
        chunks[i] = wg_recency_entry(&index, trace->line_accesses[events[i].line_access].line /
                                                 LINES_PER_CHUNK);
    size_t count = index.entry_count;
    wg_recency_destroy(&index);
    return count;
}

double wg_simulate_l2(const struct wg_cache_sim *sim, struct wg_site_usage *sites)
{
    const struct wg_kernel *kernel = sim->kernel;
    const struct wg_trace *trace = kernel->trace;
    size_t count = trace->line_access_count;
    WG_AUTO_FREE struct wg_timed_access *events = wg_order_line_accesses(sim);
    WG_AUTO_FREE uint32_t *chunks = wg_allocate(count, sizeof *chunks);
    size_t chunk_count = number_chunks(trace, events, chunks);
    struct cache cache = {
        .sim = sim,
        .scale = ldexp(1, (int)trace->sample_level),
        .capacity_bytes = sim->device->l2_bytes * sim->parameters->l2_capacity_share,
        .round_time = 1 / fmax(1, sim->warp_rounds),
        .recency = wg_recency_create(count * LINES_PER_CHUNK, 0),
        .lines = wg_allocate(chunk_count * LINES_PER_CHUNK, sizeof(struct line)),
        .bursts = wg_allocate(chunk_count, sizeof(struct wg_burst)),
        .tallies = wg_l2_tallies_create(trace, sites),
        .history = wg_l2_history_create(kernel->history, kernel->history_count),
    };
    for (size_t i = 0; i < count; i++)
        simulate_line_access(&cache, &trace->line_accesses[events[i].line_access], chunks[i],
                             events[i].time, (double)i / count);
    double lines = 0;
    for (size_t i = 0; i < chunk_count * LINES_PER_CHUNK; i++) {
        wg_burst_close(&cache.bursts[i / LINES_PER_CHUNK]);
        write_back(&cache, &cache.lines[i]);
        lines += cache.recency.used_at[i] > 0;
    }
    wg_l2_tallies_scale_up(trace, cache.tallies, sites);
    wg_recency_destroy(&cache.recency);
    free(cache.lines);
    free(cache.bursts);
    free(cache.tallies);
    free(cache.history.spans);
    return lines * WG_LINE_BYTES * cache.scale;
}
