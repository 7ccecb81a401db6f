/* The instructions of the kernels in microbench/, in the numbers that the compiler gives them. */
#include <math.h>

#include "model/fit/probe.h"

enum { RESULT_SCOREBOARD = 2 };

static void add_several(struct wg_listing *listing, enum wg_unit unit, double count,
                        unsigned stall_cycles, uint32_t how_many)
{
    for (uint32_t i = 0; i < how_many; i++)
        wg_listing_add(listing, unit, count, stall_cycles);
}

static void add_prologue(struct wg_listing *listing, const struct wg_probe *probe, double warps)
{
    wg_listing_add(listing, WG_UNIT_CONSTANT, warps, 1);
    add_several(listing, WG_UNIT_OTHER, warps, 1, 3);
    wg_listing_add(listing, WG_UNIT_CONSTANT, warps, 1)->instruction.result_scoreboard = 0;
    add_several(listing, WG_UNIT_OTHER, warps, 1,
                4 + (probe->kind == WG_PROBE_LEAN_STREAM ? 1 : probe->loads) + probe->stores);
    wg_listing_add(listing, WG_UNIT_MULTIPLY, warps, 4)->instruction.awaited_scoreboards = 1;
    add_several(listing, WG_UNIT_MULTIPLY, warps, 4, 2);
    add_several(listing, WG_UNIT_CONSTANT, warps, 1, probe->kind == WG_PROBE_TILE ? 3 : 0);
    add_several(listing, WG_UNIT_MULTIPLY, warps, 2, probe->kind == WG_PROBE_TILE ? 3 : 0);
}

static void add_accesses(struct wg_listing *listing, double count, uint32_t first_site,
                         uint32_t sites, bool is_random, bool loads)
{
    enum { HASH_STEPS = 7 };
    if (sites == 0)
        return;
    add_several(listing, WG_UNIT_INTEGER, count, 4, 2);
    add_several(listing, WG_UNIT_MULTIPLY, count, 7, is_random ? HASH_STEPS / sites : 0);
    for (uint32_t i = 0; i < sites; i++) {
        add_several(listing, WG_UNIT_INTEGER, count, 1, is_random ? HASH_STEPS : 0);
        add_several(listing, WG_UNIT_MULTIPLY, count, 1, is_random ? HASH_STEPS : 0);
        wg_listing_add(listing, WG_UNIT_INTEGER, count, 2);
        wg_listing_add(listing, WG_UNIT_MULTIPLY, count, 2);
        struct wg_listing_step *access = wg_listing_add(listing, WG_UNIT_MEMORY, count, 2);
        access->site = first_site + i;
        access->instruction.result_scoreboard = loads ? RESULT_SCOREBOARD : WG_NO_SCOREBOARD;
    }
}

static void add_lean_loads(struct wg_listing *listing, const struct wg_probe *probe, double count)
{
    add_several(listing, WG_UNIT_INTEGER, count, 5, 3);
    for (uint32_t i = 0; i < probe->loads; i++) {
        struct wg_listing_step *access = wg_listing_add(listing, WG_UNIT_MEMORY, count, 4);
        access->site = i;
        access->instruction.result_scoreboard = RESULT_SCOREBOARD;
    }
}

static double bank_wavefronts(uint32_t lane_bytes)
{
    uint32_t words = lane_bytes / 4;
    return fmax(1, fmin(words & -words, WG_LANES));
}

static void add_staging(struct wg_listing *listing, const struct wg_probe *probe, double count)
{
    enum { UNROLL = 4, SHARED_SCOREBOARD = 3 };
    for (uint32_t i = 0; i < probe->loads; i++)
        wg_listing_add(listing, WG_UNIT_SHARED, count, 2)->wavefronts = count;
    wg_listing_add(listing, WG_UNIT_BARRIER, count, 6);
    add_several(listing, WG_UNIT_INTEGER, count, 3, 4);
    double trips = count * probe->work / UNROLL;
    for (uint32_t i = 0; i < UNROLL; i++) {
        struct wg_listing_step *read = wg_listing_add(listing, WG_UNIT_SHARED, trips, 3);
        read->wavefronts = trips * bank_wavefronts(probe->load_near_bytes);
        read->instruction.result_scoreboard = SHARED_SCOREBOARD;
    }
    wg_listing_add(listing, WG_UNIT_INTEGER, trips, 4)->instruction.awaited_scoreboards =
        1 << SHARED_SCOREBOARD;
    add_several(listing, WG_UNIT_INTEGER, trips, 1, 3);
    wg_listing_add(listing, WG_UNIT_BRANCH, trips, 5);
}

static void add_stream_round(struct wg_listing *listing, const struct wg_probe *probe, double count)
{
    bool gathers = probe->kind == WG_PROBE_GATHER;
    if (probe->kind == WG_PROBE_LEAN_STREAM)
        add_lean_loads(listing, probe, count);
    else
        add_accesses(listing, count, 0, probe->loads, gathers, true);
    add_several(listing, WG_UNIT_OTHER, count, 2, 2);
    wg_listing_add(listing, WG_UNIT_INTEGER, count, 3)->instruction.awaited_scoreboards =
        1 << RESULT_SCOREBOARD;
    add_several(listing, WG_UNIT_INTEGER, count, 2,
                (probe->loads + 1) / 2 * probe->width_bytes / 4);
    if (probe->kind == WG_PROBE_STAGED_STREAM)
        add_staging(listing, probe, count);
    if (probe->kind == WG_PROBE_BUSY_STREAM) {
        add_several(listing, WG_UNIT_OTHER, count, 2, 8 + probe->work * 35 / 32);
        add_several(listing, WG_UNIT_BARRIER, count, 1, probe->barrier);
    }
    add_accesses(listing, count, probe->loads, probe->stores, probe->run_bytes && !gathers, false);
    if (probe->kind == WG_PROBE_ATOMIC || probe->kind == WG_PROBE_SCATTER_ATOMIC)
        listing->steps[listing->count - 1].instruction.is_float_atomic = !probe->work;
}

static void add_local_round(struct wg_listing *listing, double count)
{
    for (uint32_t i = 0; i < 2 * WG_PROBE_LOCAL_WORDS; i++) {
        struct wg_listing_step *access = wg_listing_add(listing, WG_UNIT_MEMORY, count, 4);
        access->site = (i + WG_PROBE_LOCAL_WORDS) % (2 * WG_PROBE_LOCAL_WORDS);
        access->instruction.result_scoreboard =
            i < WG_PROBE_LOCAL_WORDS ? WG_NO_SCOREBOARD : RESULT_SCOREBOARD;
    }
    wg_listing_add(listing, WG_UNIT_INTEGER, count, 4)->instruction.awaited_scoreboards =
        1 << RESULT_SCOREBOARD;
    add_several(listing, WG_UNIT_INTEGER, count, 4, WG_PROBE_LOCAL_WORDS / 2 - 1);
}

static double shared_wavefronts(const struct wg_probe *probe)
{
    bool is_serial = probe->kind == WG_PROBE_SHARED_ATOMIC && probe->load_stride_bytes == 0;
    return is_serial ? WG_LANES : bank_wavefronts(probe->load_stride_bytes);
}

static void add_compute_round(struct wg_listing *listing, const struct wg_probe *probe,
                              double count)
{
    /* The stall is that of a lone chain; 0 where a scoreboard does the waiting. */
    static const struct {
        enum wg_unit unit;
        unsigned stall_cycles;
    } kinds[WG_PROBE_KIND_COUNT] = {
        [WG_PROBE_FP32] = {WG_UNIT_OTHER, 4},
        [WG_PROBE_INTEGER] = {WG_UNIT_INTEGER, 4},
        [WG_PROBE_FP64] = {WG_UNIT_FP64, 8},
        [WG_PROBE_SPECIAL] = {WG_UNIT_SPECIAL, 0},
        [WG_PROBE_SHUFFLE] = {WG_UNIT_SHARED, 0},
        [WG_PROBE_SHARED] = {WG_UNIT_SHARED, 0},
        [WG_PROBE_SHARED_ATOMIC] = {WG_UNIT_SHARED, 4},
        [WG_PROBE_BARRIER] = {WG_UNIT_BARRIER, 8},
        [WG_PROBE_CONSTANT] = {WG_UNIT_CONSTANT, 0},
        [WG_PROBE_OPERANDS] = {WG_UNIT_FP64, 8},
        [WG_PROBE_WIDE_LOADS] = {WG_UNIT_OTHER, 4},
    };
    enum wg_unit unit = kinds[probe->kind].unit;
    unsigned stall_cycles = kinds[probe->kind].stall_cycles, chains = probe->work == 4 ? 4 : 1;
    for (uint32_t i = 0; i < WG_PROBE_UNROLL; i++) {
        struct wg_listing_step *step = wg_listing_add(listing, unit, count, stall_cycles / chains);
        step->wavefronts = unit == WG_UNIT_SHARED ? count * shared_wavefronts(probe) : 0;
        step->instruction.operand_words = probe->kind == WG_PROBE_OPERANDS ? 6 : 0;
        if (stall_cycles == 0) {
            step->instruction.result_scoreboard = i % chains;
            step->instruction.awaited_scoreboards = 1 << i % chains;
        }
    }
    for (uint32_t i = 0; probe->kind == WG_PROBE_WIDE_LOADS && i < WG_PROBE_UNROLL / 8; i++) {
        struct wg_listing_step *load = wg_listing_add(listing, WG_UNIT_SHARED, count, 1);
        load->wavefronts = 2 * count;
        load->instruction.loaded_words = 4;
    }
    add_several(listing, WG_UNIT_OTHER, count, 0, 2);
}

struct wg_listing wg_probe_listing(const struct wg_probe *probe)
{
    struct wg_listing listing = {0};
    double warps = (double)probe->blocks * probe->repeats * probe->threads / WG_LANES;
    if (probe->kind != WG_PROBE_EMPTY) {
        add_prologue(&listing, probe, warps);
        size_t head = listing.count;
        double count = warps * probe->rounds;
        if (probe->loads + probe->stores > 0)
            add_stream_round(&listing, probe, count);
        else if (probe->kind == WG_PROBE_LOCAL)
            add_local_round(&listing, count);
        else
            add_compute_round(&listing, probe, count);
        wg_listing_add(&listing, WG_UNIT_BRANCH, count, probe->loads ? 5 : 1);
        listing.steps[head].loop_end = listing.count;
    }
    wg_listing_add(&listing, WG_UNIT_EXIT, warps, probe->loads && !probe->stores ? 20 : 5);
    return listing;
}
