#include "analyzer/accesses/steps.h"

enum { MAX_REQUESTS = 96, MAX_PAIRS = 48 };

struct site_sample {
    const struct wg_geometry *geometry;
    const struct wg_trace *trace;
    const struct wg_request_index *by_site;
    size_t site;
    struct wg_votes votes[WG_AXES];
};

const char *wg_axis_name(enum wg_axis axis)
{
    static const char *const names[WG_AXES] = {"threadIdx.x", "threadIdx.y", "threadIdx.z",
                                               "blockIdx.x",  "blockIdx.y",  "blockIdx.z",
                                               "the loop"};
    return names[axis];
}

enum wg_axis wg_lane_axis(const struct wg_geometry *geometry)
{
    return geometry->block[0] > 1   ? WG_THREAD_X
           : geometry->block[1] > 1 ? WG_THREAD_Y
           : geometry->block[2] > 1 ? WG_THREAD_Z
                                    : WG_THREAD_X;
}

static void vote_along_lanes(struct site_sample *sample, struct wg_sampled_request sampled)
{
    enum wg_axis axis = wg_lane_axis(sample->geometry);
    uint32_t row = sample->geometry->block[axis], first = sampled.warp->warp * WG_LANES;
    uint32_t previous = __builtin_ctz(sampled.request->mask);
    WG_EACH_LANE (lane, sampled.request->mask & (sampled.request->mask - 1)) {
        int64_t bytes = wg_distance(wg_request_address(sample->trace, sampled.request, previous),
                                    wg_request_address(sample->trace, sampled.request, lane));
        int64_t lanes = lane - previous;
        if (lanes > 0 && (first + previous) % row + lanes < row)
            wg_vote(&sample->votes[axis], bytes % lanes == 0 ? bytes / lanes : bytes);
        previous = lane;
    }
}

/* Lanes at the ends of a warp are the ones that wrap and clamp. */
static uint32_t middle_lane(uint32_t mask)
{
    for (int skip = (__builtin_popcount(mask) - 1) / 2 - 2; skip > 0; skip--)
        mask &= mask - 1;
    return __builtin_ctz(mask);
}

/* `direction` is -1 if `to` comes before `from` along the axis. */
static void vote_pair(struct site_sample *sample, enum wg_axis axis, const struct wg_request *from,
                      uint32_t from_lane, const struct wg_request *to, uint32_t to_lane,
                      int direction)
{
    if (to->mask >> to_lane & 1)
        wg_vote(&sample->votes[axis],
                direction * wg_distance(wg_request_address(sample->trace, from, from_lane),
                                        wg_request_address(sample->trace, to, to_lane)));
}

/* Compares one thread's first execution with those of the next threads along every other axis. */
static void vote_across_warps(struct site_sample *sample, struct wg_sampled_request first,
                              bool within_block)
{
    const struct wg_geometry *geometry = sample->geometry;
    uint32_t lane = middle_lane(first.request->mask);
    for (int axis = within_block ? WG_THREAD_Y : WG_BLOCK_X; axis < WG_LOOP; axis++) {
        int d = axis % WG_DIMENSIONS;
        if ((axis < WG_BLOCK_X ? geometry->block : geometry->grid)[d] <= 1 ||
            axis == (int)wg_lane_axis(geometry))
            continue;
        struct wg_dim3 block = wg_dim3_of(first.warp->block, geometry->grid);
        struct wg_dim3 thread = wg_dim3_of(first.warp->warp * WG_LANES + lane, geometry->block);
        /* In a small block, the chosen lane of every warp may be the last along an axis. */
        int direction = axis < WG_BLOCK_X && thread.at[d] + 1 == geometry->block[d] ? -1 : 1;
        if (axis < WG_BLOCK_X)
            thread.at[d] += direction;
        else if (++block.at[d] >= geometry->grid[d])
            continue;
        uint64_t next = wg_index_of(thread, geometry->block);
        const struct wg_sampled_request *other = wg_first_request(
            sample->by_site, sample->site, wg_index_of(block, geometry->grid), next / WG_LANES);
        if (other)
            vote_pair(sample, axis, first.request, lane, other->request, next % WG_LANES,
                      direction);
    }
}

/* `sampled` and the one after it are of one warp. */
static void vote_along_loop(struct site_sample *sample, const struct wg_sampled_request *sampled)
{
    uint32_t lane = middle_lane(sampled[1].request->mask);
    if (sampled->request->mask >> lane & 1)
        vote_pair(sample, WG_LOOP, sampled->request, lane, sampled[1].request, lane, 1);
}

/* A short inner loop starts again as often as it steps, but a warp's first step is always its own.
 */
static void vote_along_inner_loop(struct site_sample *sample, const struct wg_sampled_request *all,
                                  size_t count)
{
    sample->votes[WG_LOOP] = (struct wg_votes){0};
    for (size_t i = 0; i + 1 < count && sample->votes[WG_LOOP].total < MAX_PAIRS; i++)
        if ((i == 0 || all[i - 1].warp != all[i].warp) && all[i + 1].warp == all[i].warp)
            vote_along_loop(sample, &all[i]);
}

struct wg_steps wg_steps_measure(const struct wg_geometry *geometry, const struct wg_trace *trace,
                                 const struct wg_request_index *by_site, size_t site)
{
    struct site_sample sample = {
        .geometry = geometry, .trace = trace, .by_site = by_site, .site = site};
    const struct wg_sampled_request *all = &by_site->items[by_site->starts[site]];
    size_t count = by_site->starts[site + 1] - by_site->starts[site];
    size_t picks = count < MAX_REQUESTS ? count : MAX_REQUESTS;
    for (size_t i = 0; i < picks; i++) {
        size_t at = wg_spread(i, picks, count);
        vote_along_lanes(&sample, all[at]);
        if (at + 1 < count && all[at + 1].warp == all[at].warp)
            vote_along_loop(&sample, &all[at]);
    }
    if (!wg_is_steady(wg_votes_winner(&sample.votes[WG_LOOP])))
        vote_along_inner_loop(&sample, all, count);
    /* Few sampled blocks have a sampled neighbour, so all are tried, with their first warps. */
    for (size_t i = 0, warps = 0, in_block = 0; i < count; i++) {
        if (i > 0 && all[i].warp == all[i - 1].warp)
            continue;
        in_block = i > 0 && all[i].warp->block == all[i - 1].warp->block ? in_block + 1 : 0;
        if (++warps <= MAX_PAIRS || in_block < 3)
            vote_across_warps(&sample, all[i], warps <= 4 * (size_t)MAX_PAIRS);
    }
    struct wg_steps steps;
    for (int axis = 0; axis < WG_AXES; axis++)
        steps.along[axis] = wg_votes_winner(&sample.votes[axis]);
    return steps;
}

uint64_t wg_steps_offset(const struct wg_steps *steps, struct wg_dim3 block, struct wg_dim3 thread)
{
    uint64_t offset = 0;
    for (int d = 0; d < WG_DIMENSIONS; d++)
        offset += (uint64_t)wg_step_bytes(steps, WG_THREAD_X + d) * (uint64_t)thread.at[d] +
                  (uint64_t)wg_step_bytes(steps, WG_BLOCK_X + d) * (uint64_t)block.at[d];
    return offset;
}

uint64_t wg_steps_constant(const struct wg_steps *steps, const struct wg_geometry *geometry,
                           const struct wg_trace *trace, struct wg_sampled_request sampled)
{
    struct wg_dim3 block = wg_dim3_of(sampled.warp->block, geometry->grid);
    struct wg_votes votes = {0};
    uint64_t constant = 0;
    WG_EACH_LANE (lane, sampled.request->mask) {
        struct wg_dim3 thread = wg_dim3_of(sampled.warp->warp * WG_LANES + lane, geometry->block);
        constant = wg_request_address(trace, sampled.request, lane) -
                   wg_steps_offset(steps, block, thread);
        wg_vote(&votes, (int64_t)constant);
    }
    struct wg_winner winner = wg_votes_winner(&votes);
    return winner.share > 0 ? (uint64_t)winner.value : constant;
}
