/* A probe's line sample, without walking its whole grid. */
#include <math.h>

#include "base/memory.h"
#include "base/mix.h"
#include "model/fit/probe_addresses.h"
#include "model/traffic/coalescing.h"

enum {
    WANTED_LINE_ACCESSES = 6 << 10,
    MOST_LINE_ACCESSES = 32 * WANTED_LINE_ACCESSES,
    FEWEST_CACHE_BYTES = 256 * WG_LINE_BYTES,
};

static uint64_t shrink(uint64_t bytes, uint32_t level)
{
    enum { SMALLEST_SHRUNK = 4 * WG_CHUNK_BYTES };
    if (bytes < SMALLEST_SHRUNK)
        return bytes;
    uint64_t chunks = (bytes / WG_CHUNK_BYTES + (1U << level) - 1) >> level;
    return chunks * WG_CHUNK_BYTES + bytes % WG_CHUNK_BYTES;
}

/* In place of one chunk in 2^level, takes all of a probe that is 2^level times smaller. */
static void sample_smaller_probe(const struct wg_probe *probe, struct wg_trace *trace)
{
    uint32_t block_warps = probe->threads / WG_LANES, level = trace->sample_level;
    uint64_t warps = (uint64_t)probe->blocks * block_warps, kept_warps = warps >> level;
    struct wg_probe smaller = *probe;
    smaller.load_step_bytes = shrink(probe->load_step_bytes, level);
    smaller.store_step_bytes = shrink(probe->store_step_bytes, level);
    struct wg_probe_side sides[2];
    wg_probe_sides(&smaller, sides);
    for (unsigned i = 0; i < 2; i++) {
        bool strides_by_grid = sides[i].advance == (uint32_t)(warps * WG_LANES * sides[i].stride);
        sides[i].advance = strides_by_grid ? kept_warps * WG_LANES * sides[i].stride
                                           : shrink(sides[i].advance, level);
        sides[i].window = shrink(sides[i].window, level);
    }
    for (uint64_t warp = 0;
         warp < kept_warps * probe->repeats && trace->line_access_count < MOST_LINE_ACCESSES;
         warp++) {
        uint64_t block = (warp / block_warps << level) + warp / kept_warps;
        for (uint32_t order = 0; order < probe->rounds * trace->site_count &&
                                 trace->line_access_count < MOST_LINE_ACCESSES;
             order++) {
            uint64_t addresses[WG_LANES];
            struct wg_coalescing coalescing;
            uint32_t site = order % trace->site_count;
            wg_probe_address_lanes(probe, sides, site, warp % kept_warps, order / trace->site_count,
                                   addresses);
            wg_coalesce_lanes(addresses, ~0U, probe->width_bytes, &coalescing);
            for (uint32_t i = 0; i < coalescing.line_count; i++)
                *WG_APPEND(trace->line_accesses, trace->line_access_count) =
                    (struct wg_line_access){
                        coalescing.lines[i].line,  block, order,
                        coalescing.lines[i].words, site,  warp % block_warps * WG_LANES};
        }
    }
}

/* A tile probe cannot shrink, as its rows would grow closer. Its addresses are solved for the
 * threads that touch a chosen line. */
enum { X, Y, ROUND, AXES };

struct search {
    const struct wg_probe *probe;
    struct wg_trace *trace;
    struct axis {
        int64_t bytes, count;
        unsigned name;
    } axes[AXES]; /* The longest step first. */
    int64_t at[AXES];
    uint64_t line;
    uint32_t site;
    size_t first_touch; /* Of this line and site. */
    int64_t budget;     /* Of steps, as a stored probe may be anything. */
};

static void add_lane(struct search *search, int64_t byte)
{
    const struct wg_probe *probe = search->probe;
    struct wg_trace *trace = search->trace;
    uint32_t block_x = probe->block_x ? probe->block_x : probe->threads,
             block_y = probe->threads / block_x;
    struct wg_line_access line_access = {
        .line = search->line,
        .block = search->at[Y] / block_y * probe->grid_x + search->at[X] / block_x,
        .order = search->at[ROUND] * trace->site_count + search->site,
        .words = ((1U << probe->width_bytes / 4) - 1) << byte / 4,
        .site = search->site,
        .thread = search->at[Y] % block_y * block_x + search->at[X] % block_x,
    };
    for (size_t i = trace->line_access_count; i > search->first_touch; i--) {
        struct wg_line_access *same = &trace->line_accesses[i - 1];
        if (same->block == line_access.block && same->order == line_access.order &&
            same->thread / WG_LANES == line_access.thread / WG_LANES) {
            same->words |= line_access.words;
            return;
        }
        search->budget--;
    }
    *WG_APPEND(trace->line_accesses, trace->line_access_count) = line_access;
}

/* Visits the threads whose steps along the axes from `depth` on lead into the line, which begins
 * `ahead` bytes on. */
static void solve(struct search *search, unsigned depth, int64_t ahead)
{
    if (depth == AXES) {
        add_lane(search, -ahead);
        return;
    }
    const struct axis *axis = &search->axes[depth];
    int64_t least = ahead;
    for (unsigned inner = depth + 1; inner < AXES; inner++)
        least -= search->axes[inner].bytes * (search->axes[inner].count - 1);
    int64_t i = least > 0 ? (least + axis->bytes - 1) / axis->bytes : 0;
    for (; i < axis->count && i * axis->bytes < ahead + WG_LINE_BYTES && search->budget-- > 0;
         i++) {
        search->at[axis->name] = i;
        solve(search, depth + 1, ahead - i * axis->bytes);
    }
}

static int by_longer_step(const void *left, const void *right)
{
    const struct axis *a = left, *b = right;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void sample_site(struct search *search, const struct wg_probe_side *side, uint64_t start)
{
    const struct wg_probe *probe = search->probe;
    search->axes[X] = (struct axis){side->stride, (int64_t)wg_probe_columns(probe), X};
    search->axes[Y] =
        (struct axis){probe->block_x ? side->pitch : UINT32_MAX, (int64_t)wg_probe_rows(probe), Y};
    search->axes[ROUND] =
        (struct axis){probe->rounds > 1 ? side->advance : UINT32_MAX, probe->rounds, ROUND};
    uint64_t end = start;
    for (unsigned i = 0; i < AXES; i++)
        end += search->axes[i].bytes * (search->axes[i].count - 1);
    qsort(search->axes, AXES, sizeof *search->axes, by_longer_step);
    uint32_t level = search->trace->sample_level;
    for (uint64_t group = start / WG_CHUNK_BYTES >> level;
         group <= end / WG_CHUNK_BYTES >> level && search->budget-- > 0; group++) {
        uint64_t chunk = (group << level) + wg_mix32(group) % (1ULL << level);
        for (uint64_t at = chunk * WG_CHUNK_BYTES; at < (chunk + 1) * WG_CHUNK_BYTES;
             at += WG_LINE_BYTES) {
            search->line = at / WG_LINE_BYTES;
            search->first_touch = search->trace->line_access_count;
            solve(search, 0, (int64_t)(at - start));
        }
    }
}

static void sample_chunks(const struct wg_probe *probe, struct wg_trace *trace)
{
    struct wg_probe_side sides[2];
    wg_probe_sides(probe, sides);
    struct search search = {.probe = probe, .trace = trace, .budget = 16LL * MOST_LINE_ACCESSES};
    for (const struct wg_probe_side *side = sides; side < sides + 2; side++)
        for (uint32_t k = 0; k < side->count; k++, search.site++)
            sample_site(&search, side, side->base + side->offsets[k]);
}

void wg_probe_sample_lines(const struct wg_probe *probe, uint32_t l2_bytes, struct wg_trace *trace)
{
    uint64_t warps = (uint64_t)probe->blocks * probe->threads / WG_LANES;
    bool is_affine = probe->kind == WG_PROBE_TILE ||
                     (probe->load_window_bytes + probe->store_window_bytes == 0 &&
                      probe->repeats == 1 && probe->rounds > 1 && probe->load_advance_bytes &&
                      probe->load_advance_bytes < probe->load_stride_bytes &&
                      probe->store_stride_bytes && probe->store_advance_bytes);
    double line_accesses = 0;
    for (size_t i = 0; i < trace->site_count; i++)
        line_accesses += trace->sites[i].lines;
    uint32_t level = 0;
    while (ldexp(line_accesses, -(int)level) > WANTED_LINE_ACCESSES * (1 + is_affine) &&
           level < 30 &&
           (is_affine || (warps >> level >= 16 && l2_bytes >> level > FEWEST_CACHE_BYTES)))
        level++;
    trace->sample_level = level;
    (is_affine ? sample_chunks : sample_smaller_probe)(probe, trace);
}
