#include "collector/snapshot/series.h"

#include <string.h>
#include <sys/param.h>

#include "base/mix.h"

enum { FIRST_INPUTS = 4, STEADY_LAUNCHES = 2, FIRST_REVIEW = 4, LAST_REVIEW = 2048 };
enum { VAIN_SNAPSHOTS = 12, LAUNCHES_PER_VAIN_SNAPSHOT = 200, CLOSE_REPLAYS = 4 };

/* A snapshot leaves L2 cold and the launch with it, by up to this much. */
static const double jitter_ns = 3000, cold_ns = 12000, first_launch_ns = 25000;
static const double gap_share = 0.1;

static bool is_first_sight(struct wg_series *series, uint32_t hash)
{
    for (uint32_t i = 0; i < series->seen_count; i++)
        if (series->seen[i] == hash)
            return false;
    if (series->seen_count == WG_SERIES_SEEN)
        return false;
    series->seen[series->seen_count++] = hash;
    return true;
}

static bool has_left_steady_value(struct wg_series *series, uint32_t index, uint32_t word)
{
    uint8_t *steadiness = &series->steadiness[index];
    if (word == series->words[index]) {
        *steadiness += *steadiness < STEADY_LAUNCHES;
        return false;
    }
    bool was_steady = *steadiness >= STEADY_LAUNCHES;
    *steadiness = 1;
    series->words[index] = word;
    return was_steady && is_first_sight(series, wg_mix32(word) + index);
}

bool wg_series_add_launch(struct wg_series *series, struct wg_launch_input input)
{
    series->launches++;
    bool is_novel = has_left_steady_value(series, 0, input.symbols);
    size_t count = MIN(input.argument_bytes / sizeof(uint32_t), WG_SERIES_WORDS - 1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, input.arguments + i * sizeof word, sizeof word);
        is_novel |= has_left_steady_value(series, i + 1, word);
    }
    uint32_t whole = wg_mix32(wg_mix32(input.variant) + input.pointers) + input.symbols;
    return (series->seen_count < FIRST_INPUTS && is_first_sight(series, whole)) || is_novel;
}

void wg_series_add_time(struct wg_series *series, struct wg_timed_launch launch)
{
    series->recent[series->timed_count++ % WG_SERIES_RECENT] = launch;
    series->is_gap_known = false;
}

static bool has_tries_left(const struct wg_series *series)
{
    return series->replay_count < WG_SERIES_REPLAYS &&
           series->vain_snapshots < VAIN_SNAPSHOTS + series->launches / LAUNCHES_PER_VAIN_SNAPSHOT;
}

/* Past the depth of the driver's queue, times arrive without waiting for them. */
bool wg_series_is_due_for_review(struct wg_series *series)
{
    if (series->launches < MAX(series->next_review, FIRST_REVIEW) ||
        series->launches > LAST_REVIEW || !has_tries_left(series))
        return false;
    series->next_review = series->launches + series->launches / 3 + 1;
    return true;
}

/* Where times drift over a wide range, the few replays must be spread out. */
static double likeness(const struct wg_series *series)
{
    return series->has_many_grids || series->replay_count >= CLOSE_REPLAYS ? 1.4 : 1.15;
}

static bool stands_for(const struct wg_series *series, struct wg_timed_launch replay,
                       struct wg_timed_launch launch)
{
    bool is_twin = replay.setting == launch.setting && !series->has_many_grids;
    double factor = is_twin ? 1.5 : likeness(series);
    return launch.ns <= replay.ns * factor + (is_twin ? cold_ns : jitter_ns) &&
           replay.ns <= launch.ns * factor + (is_twin ? first_launch_ns : cold_ns);
}

static bool find_gap(const struct wg_series *series)
{
    double all_ns = 0, unlike_ns = 0;
    for (size_t i = 0; i < MIN(series->timed_count, WG_SERIES_RECENT); i++) {
        bool is_covered = false;
        for (uint32_t j = 0; j < series->replay_count; j++)
            is_covered |= stands_for(series, series->replays[j], series->recent[i]);
        all_ns += series->recent[i].ns;
        unlike_ns += is_covered ? 0 : series->recent[i].ns;
    }
    return unlike_ns > gap_share * all_ns;
}

bool wg_series_wants_more(struct wg_series *series, bool is_novel)
{
    if (!series->is_gap_known)
        series->has_gap = find_gap(series);
    series->is_gap_known = true;
    return has_tries_left(series) && (is_novel || series->has_gap);
}

bool wg_series_is_worth_replay(const struct wg_series *series, double ns)
{
    double factor = likeness(series) - 0.03;
    for (uint32_t i = 0; i < series->replay_count; i++) {
        double known_ns = series->replays[i].ns;
        if (ns <= known_ns * factor + jitter_ns &&
            known_ns <= ns * factor + (i == 0 ? cold_ns : jitter_ns))
            return false;
    }
    return series->replay_count < WG_SERIES_REPLAYS;
}

void wg_series_add_replay(struct wg_series *series, struct wg_timed_launch launch)
{
    if (series->replay_count < WG_SERIES_REPLAYS)
        series->replays[series->replay_count++] = launch;
    series->is_gap_known = false;
}
