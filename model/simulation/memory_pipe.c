#include "model/simulation/memory_pipe.h"

#include <math.h>

#include "base/mix.h"

/* One operation on its way through. */
struct access {
    struct wg_memory_pipe *pipe;
    struct wg_event_log *log;
    struct wg_running_warp *warp;
    const struct wg_memory_use *use;
};

/* A random number from 0 to 1, which is the same for each `group` warps of a block. */
static float draw(const struct access *access, uint32_t group, uint32_t purpose)
{
    const struct wg_running_warp *warp = access->warp;
    uint32_t place = (warp->block * WG_LANES + warp->index / group) * 4 + purpose;
    uint32_t hash = wg_mix32(wg_mix32(place + (warp->stretch->trip << 16)) + warp->load_draws);
    return ((float)(hash >> 8) + 0.5F) * 0x1p-24F;
}

/* Returns when its turn comes. */
static struct wg_moment occupy(const struct access *access, struct wg_moment *free,
                               struct wg_moment wanted, enum wg_delay delay, float count)
{
    struct wg_moment start = wg_moment_later(wanted, *free);
    uint32_t event = wg_event_add(access->log, start, access->warp->stretch->weight);
    *free = wg_moment_after(access->log, event, delay, count);
    return start;
}

/* A trip to DRAM takes its least time, and an exponential delay beyond that for each destination.
 */
static struct wg_moment fetch(const struct access *access, struct wg_moment asked,
                              enum wg_stall_cause level)
{
    enum { SPREAD = 1, PARTITION };
    struct wg_event_log *log = access->log;
    const struct wg_memory_use *use = access->use;
    if (level == WG_STALL_DRAM)
        return wg_moment_then(log, wg_moment_then(log, asked, WG_DELAY_DRAM_LATENCY, 1),
                              WG_DELAY_DRAM_SPREAD,
                              use->slowest - logf(draw(access, use->neighbours, SPREAD)));
    struct wg_moment near = wg_moment_then(log, asked, WG_DELAY_L2_LATENCY, use->is_fence ? 2 : 1);
    return draw(access, use->neighbours, PARTITION) < use->far_share
               ? wg_moment_then(log, near, WG_DELAY_FAR_LATENCY, 1)
               : near;
}

/* Where the warps of a block loop over the same lines, the first to get there fetches them, and the
 * others wait with it or find them there. That keeps them in step. */
static struct wg_moment await_fill(const struct access *access, struct wg_moment asked,
                                   enum wg_stall_cause level)
{
    const struct wg_running_warp *warp = access->warp;
    if (!access->use->follows_others || warp->stretch->trip == 0)
        return fetch(access, asked, level);
    uint32_t key =
        wg_mix32(wg_mix32(warp->block << 20 ^ warp->stretch->trip) + warp->operation->step) | 1;
    struct wg_fill *fill = &access->pipe->fills[(key >> 16) % WG_KNOWN_FILLS];
    if (fill->key != key)
        *fill = (struct wg_fill){key, fetch(access, asked, level)};
    return fill->arrival;
}

static enum wg_stall_cause level_of(const struct access *access)
{
    const struct wg_memory_use *use = access->use;
    access->warp->load_draws += !use->follows_itself && use->l2_share > 0;
    float chance = use->is_scattered && !use->follows_others ? draw(access, 1, 0)
                                                             : access->warp->stretch->chance;
    return chance < use->dram_share ? WG_STALL_DRAM
           : chance < use->l2_share ? WG_STALL_L2
           : use->is_shared         ? WG_STALL_SHARED
                                    : WG_STALL_L1;
}

/* A loop that loads ahead waits only in one round of several, but then for the slowest of them.
 * Returns whether this is such a round. */
static bool pays_for_others(const struct access *access, enum wg_stall_cause *level)
{
    struct wg_running_warp *warp = access->warp;
    uint32_t rounds = access->pipe->rounds_ahead;
    if (rounds < 2 || warp->stretch->trip == 0 || access->use->is_shared)
        return true;
    warp->rounds += warp->has_waited;
    warp->has_waited = false;
    /* The levels are declared from the slowest. */
    *level = *level < warp->owed_level ? *level : warp->owed_level;
    bool pays = warp->rounds % rounds == 0;
    warp->owed_level = pays ? WG_STALL_L1 : *level;
    return pays;
}

static struct wg_arrival load(const struct access *access, struct wg_moment start)
{
    struct wg_memory_pipe *pipe = access->pipe;
    const struct wg_memory_use *use = access->use;
    struct wg_arrival result = {.step = access->warp->operation->step, .cause = level_of(access)};
    /* The way back to one scheduler's registers is half as wide as the pipe. */
    struct wg_moment *returned = &pipe->returns_free[access->warp->scheduler];
    occupy(access, returned, start, WG_DELAY_L1_PASS, 2 * use->passes);
    struct wg_moment asked = pipe->pipe_free;
    if (result.cause < WG_STALL_L1) {
        /* The request for each line travels with the writes. */
        start = occupy(access, &pipe->writes_free, start, WG_DELAY_PORT_WRITE, use->read_lines);
        occupy(access, &pipe->reads_free, start, WG_DELAY_PORT_READ, use->read_sectors);
        asked = wg_moment_later(asked, pipe->reads_free);
    }
    result.at = *returned;
    if (!pays_for_others(access, &result.cause))
        return result;
    result.at = wg_moment_then(access->log, *returned,
                               use->is_shared ? WG_DELAY_SHARED_LATENCY : WG_DELAY_L1_LATENCY, 1);
    if (result.cause < WG_STALL_L1)
        result.at = wg_moment_later(result.at, await_fill(access, asked, result.cause));
    return result;
}

uint32_t wg_memory_pipe_serve(struct wg_memory_pipe *pipe, struct wg_event_log *log,
                              struct wg_running_warp *warp, struct wg_moment issued,
                              struct wg_arrival *result)
{
    const struct wg_operation *operation = warp->operation;
    struct access access = {pipe, log, warp, &operation->memory};
    float written_flits = operation->memory.written_flits;
    struct wg_moment *queued = &pipe->writes[pipe->write_count % WG_QUEUED_WRITES];
    /* A write that finds no room in the link's queue holds up all behind it. */
    if (written_flits > 0)
        issued = wg_moment_later(issued, *queued);
    struct wg_moment start =
        occupy(&access, &pipe->pipe_free, issued, WG_DELAY_L1_PASS, operation->memory.passes);
    if (written_flits > 0) {
        *queued = occupy(&access, &pipe->writes_free, start, WG_DELAY_PORT_WRITE, written_flits);
        pipe->write_count++;
        warp->drained = wg_moment_later(pipe->pipe_free, pipe->writes_free);
    }
    if (operation->result_scoreboard != WG_NO_SCOREBOARD || operation->is_async)
        *result = load(&access, start);
    return pipe->pipe_free.event;
}
