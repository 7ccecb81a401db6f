#include "analyzer/cures/resample.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/mix.h"

enum { WORD_BYTES = 4, LINE_WORDS = 32, CHUNK_WORDS = 64, CHUNK_LINES = 2, EXAMPLES = 16 };

/* How the requests of a site divide the data among them: in segments of one size. */
struct cut {
    uint32_t segment_bytes, phase_bytes;
    double dilution; /* The segments' bytes over those in use, as idle lanes leave holes. */
};

struct site_state {
    struct cut cuts[EXAMPLES];
    uint32_t cut_count;
    double draws, line_accesses, dilution;
};

struct array_state {
    double lines_before, lines_after;
};

struct resampling {
    const struct wg_kernel_analysis *analysis;
    struct wg_variant *variant;
    struct site_state *sites;
    struct array_state *arrays;
    struct wg_line_access *line_accesses; /* The new sample. */
    size_t count;
    uint32_t copies; /* New chunks for each recorded one. */
    uint32_t draws;
    double owed_chunks;
};

/* The recorded line accesses of one chunk. */
struct history {
    const struct wg_line_access *line_accesses;
    size_t count;
};

static struct cut cut_of(const struct wg_trace *trace, const struct wg_request *request)
{
    struct wg_lane_addresses lanes = wg_lanes_of(trace, request);
    uint64_t sorted[WG_LANES];
    uint32_t count = wg_lanes_sort(&lanes, sorted), width = trace->sites[request->site].width_bytes;
    uint64_t start = 0, longest = 0, total = 0;
    for (uint32_t first = 0, i = 1; i <= count; i++) {
        if (i < count && sorted[i] - sorted[i - 1] <= MAX(width, WG_SECTOR_BYTES))
            continue;
        uint64_t bytes = sorted[i - 1] + width - sorted[first];
        start = bytes > longest ? sorted[first] : start;
        longest = MAX(longest, bytes);
        total += bytes;
        first = i;
    }
    /* Lanes that are idle at an edge do not make the other segments shorter. */
    uint32_t segment = WG_SECTOR_BYTES;
    while (segment < longest && segment < WG_CHUNK_BYTES)
        segment *= 2;
    bool is_within = start % segment + longest <= segment;
    return (struct cut){segment, is_within ? 0 : start % segment, (double)total / count / width};
}

static void find_cuts(struct resampling *resampling)
{
    const struct wg_trace *trace = &resampling->variant->trace;
    for (size_t i = 0; i < trace->request_count; i++) {
        struct site_state *site = &resampling->sites[trace->requests[i].site];
        if (resampling->variant->moved_sites[trace->requests[i].site] && site->cut_count < EXAMPLES)
            site->cuts[site->cut_count++] = cut_of(trace, &trace->requests[i]);
    }
}

static double used_chunks(const struct wg_site *site)
{
    return fmin((double)site->lanes * site->width_bytes,
                (double)site->ideal_sectors * WG_SECTOR_BYTES) /
           WG_CHUNK_BYTES;
}

/* A cure leaves far fewer line accesses, so the sample can afford to be denser. */
static void thicken(struct resampling *resampling)
{
    struct wg_trace *trace = &resampling->variant->trace;
    double line_accesses = 0;
    for (const struct wg_line_access *line_access = trace->line_accesses;
         line_access < trace->line_accesses + trace->line_access_count; line_access++) {
        const struct site_state *site = &resampling->sites[line_access->site];
        line_accesses += site->cut_count == 0
                             ? 1
                             : (double)__builtin_popcount(line_access->words) * WORD_BYTES /
                                   MIN(site->cuts[0].segment_bytes, WG_LINE_BYTES);
    }
    for (resampling->copies = 1;
         trace->sample_level > 0 && resampling->copies < CHUNK_WORDS &&
         2 * resampling->copies * line_accesses <= (double)trace->line_access_count;
         trace->sample_level--)
        resampling->copies *= 2;
}

static uint64_t chunk_words(const struct wg_line_access *line_access)
{
    return (uint64_t)line_access->words << line_access->line % CHUNK_LINES * LINE_WORDS;
}

static uint64_t words_between(uint32_t begin_byte, uint32_t end_byte)
{
    uint32_t first = begin_byte / WORD_BYTES, count = (end_byte - 1) / WORD_BYTES + 1 - first;
    return (count == CHUNK_WORDS ? UINT64_MAX : (1ULL << count) - 1) << first;
}

/* Adds the line accesses by which the warp of `like` and its neighbours cover a whole chunk. */
static void cover_chunk(struct resampling *resampling, struct wg_line_access like, uint64_t chunk)
{
    struct site_state *site = &resampling->sites[like.site];
    struct cut cut = site->cut_count ? site->cuts[resampling->draws % site->cut_count]
                                     : (struct cut){WG_LINE_BYTES, 0, 1};
    const struct wg_geometry *geometry = &resampling->variant->kernel.geometry;
    uint32_t row_warps = MAX(geometry->block[wg_lane_axis(geometry)] / WG_LANES, 1);
    uint32_t place =
        wg_mix32(resampling->draws) >> 16; /* Of the first segment, in its block's row. */
    site->draws++;
    site->dilution += cut.dilution;
    for (uint32_t begin = 0, end = cut.phase_bytes ? cut.phase_bytes : cut.segment_bytes;
         begin < WG_CHUNK_BYTES; begin = end, end = MIN(end + cut.segment_bytes, WG_CHUNK_BYTES)) {
        for (uint32_t line = 0; line < CHUNK_LINES; line++) {
            like.line = chunk * CHUNK_LINES + line;
            like.words = (uint32_t)(words_between(begin, end) >> line * LINE_WORDS);
            if (like.words) {
                *WG_APPEND(resampling->line_accesses, resampling->count) = like;
                site->line_accesses++;
            }
        }
        /* The row of a narrow block goes on in the same place of the next block. */
        if (geometry->block[wg_lane_axis(geometry)] >= WG_LANES)
            like.thread = (like.thread + WG_LANES) % wg_geometry_threads(geometry);
        like.block += ++place % row_warps == 0;
    }
}

/* The sample does not resolve the elements within a word. `nth` counts the word's line accesses. */
static bool holds_byte(const struct wg_kernel_analysis *analysis, uint32_t site, uint64_t address,
                       size_t nth)
{
    const struct wg_access_group *group = analysis->groups.of_site[site];
    uint32_t width = analysis->trace->sites[site].width_bytes;
    if (width >= WORD_BYTES || group->form < WG_FORM_STRIDED || group->form == WG_FORM_CLUSTERS)
        return true;
    if (group->filler == WG_FILLED_BY_LOOP || group->filler == WG_FILLED_BY_THREADS)
        return nth % (WORD_BYTES / width) == address % WORD_BYTES / width;
    int64_t period = group->stride_bytes ? group->stride_bytes : WORD_BYTES;
    return wg_modulo(wg_distance(analysis->walks[site].origin, address), period) < width;
}

static void draw_word(struct resampling *resampling, struct history history, uint64_t used,
                      uint64_t chunk)
{
    const double golden_ratio = 0.6180339887498949; /* Its multiples spread the most evenly. */
    int skip = (int)(fmod(++resampling->draws * golden_ratio, 1) * __builtin_popcountll(used));
    for (; skip > 0; skip--)
        used &= used - 1;
    uint64_t word = __builtin_ctzll(used);
    uint64_t address = history.line_accesses[0].line / CHUNK_LINES * WG_CHUNK_BYTES +
                       word * WORD_BYTES + wg_mix32(resampling->draws) % WORD_BYTES;
    size_t nth = 0, array = WG_NO_ARRAY;
    for (const struct wg_line_access *line_access = history.line_accesses;
         line_access < history.line_accesses + history.count; line_access++) {
        if (resampling->variant->moved_sites[line_access->site] &&
            chunk_words(line_access) >> word & 1 &&
            holds_byte(resampling->analysis, line_access->site, address, nth++)) {
            cover_chunk(resampling, *line_access, chunk);
            array = resampling->analysis->arrays.of_site[line_access->site];
        }
    }
    if (array != WG_NO_ARRAY)
        resampling->arrays[array].lines_after += (double)CHUNK_LINES / resampling->copies;
}

/* Fills `copies` new chunks, from `first_chunk` on. */
static void resample_chunk(struct resampling *resampling, struct history history,
                           uint64_t first_chunk)
{
    uint64_t used = 0;
    size_t array = WG_NO_ARRAY;
    for (size_t i = 0; i < history.count; i++) {
        struct wg_line_access line_access = history.line_accesses[i];
        if (resampling->variant->moved_sites[line_access.site]) {
            used |= chunk_words(&line_access);
            array = resampling->analysis->arrays.of_site[line_access.site];
            continue;
        }
        line_access.line = first_chunk * CHUNK_LINES + line_access.line % CHUNK_LINES;
        for (uint32_t copy = 0; copy < resampling->copies; copy++, line_access.line += CHUNK_LINES)
            *WG_APPEND(resampling->line_accesses, resampling->count) = line_access;
    }
    if (!used)
        return;
    resampling->arrays[array].lines_before += ((uint32_t)used != 0) + (used >> LINE_WORDS != 0);
    for (uint32_t copy = 0; copy < resampling->copies; copy++) {
        resampling->owed_chunks += (double)__builtin_popcountll(used) / CHUNK_WORDS;
        if (resampling->owed_chunks > 0.5) {
            resampling->owed_chunks--;
            draw_word(resampling, history, used, first_chunk + copy);
        }
    }
}

static void shrink_history(const struct resampling *resampling)
{
    const struct wg_arrays *arrays = &resampling->analysis->arrays;
    for (size_t i = 0; i < resampling->variant->kernel.history_count; i++) {
        struct wg_recent_span *extent = &resampling->variant->history[i];
        double kept = 1;
        for (size_t k = 0; k < arrays->count; k++) {
            const struct array_state *array = &resampling->arrays[k];
            double overlap = (double)MIN(extent->end, arrays->items[k].end) -
                             (double)MAX(extent->begin, arrays->items[k].begin);
            if (overlap > 0 && array->lines_after < array->lines_before)
                kept -= overlap / (double)(extent->end - extent->begin) *
                        (1 - array->lines_after / array->lines_before);
        }
        extent->touched_bytes *= fmax(kept, 0);
    }
}

void wg_resample_lines(const struct wg_kernel_analysis *analysis, struct wg_variant *variant)
{
    struct wg_trace *trace = &variant->trace;
    if (!memchr(variant->moved_sites, true, trace->site_count))
        return;
    WG_AUTO_FREE struct site_state *sites = wg_allocate(trace->site_count, sizeof *sites);
    WG_AUTO_FREE struct array_state *arrays = wg_allocate(analysis->arrays.count, sizeof *arrays);
    struct resampling resampling = {
        .analysis = analysis, .variant = variant, .sites = sites, .arrays = arrays};
    find_cuts(&resampling);
    thicken(&resampling);
    wg_variant_sort_line_accesses(variant);
    uint64_t free_chunk = 0;
    for (size_t first = 0, end = 0; first < trace->line_access_count; first = end) {
        uint64_t chunk = trace->line_accesses[first].line / CHUNK_LINES;
        while (end < trace->line_access_count &&
               trace->line_accesses[end].line / CHUNK_LINES == chunk)
            end++;
        /* New chunks stay near the old one, where the history of earlier launches expects them. */
        free_chunk = MAX(free_chunk, chunk) + resampling.copies;
        resample_chunk(&resampling, (struct history){&trace->line_accesses[first], end - first},
                       free_chunk - resampling.copies);
    }
    free(trace->line_accesses);
    trace->line_accesses = resampling.line_accesses;
    trace->line_access_count = resampling.count;
    for (size_t i = 0; i < trace->site_count; i++)
        if (sites[i].draws > 0)
            trace->sites[i].lines =
                wg_scale(1, used_chunks(&trace->sites[i]) * sites[i].dilution / sites[i].draws *
                                sites[i].line_accesses / sites[i].draws);
    shrink_history(&resampling);
}
