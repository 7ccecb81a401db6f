#include "record/work_kinds.h"

#include <math.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"
#include "base/mix.h"

/* The kinds are found in an even sample of so many launches. */
enum { SAMPLE_LAUNCHES = 20000, FEWEST_IN_MODE = 3 };

/* So many of any kernel's first launches may find L2 cold, which can double their time. */
enum { USUALLY_DISTURBED = 5 };

/* A single launch may be an outlier, and needs a wider gap. So do launches with the same input,
 * which also differ by what L2 holds. */
struct gap {
    double factor, ns;
};
static const struct gap repeated_gap = {1.15, 4000}, single_gap = {2, 10000},
                        same_input_gap = {1.5, 12000}, disturbance = {1.5, 25000},
                        cooling = {1.25, 4000}, neighbourhood = {1.05, 1000};

/* Slow single launches that take less of a shape's time than this get no class of their own. */
static const double outlier_share = 0.05, least_mode_share = 0.1;

struct timed {
    uint32_t setting;
    double ns;
};

/* Launches with one input and like times. */
struct mode {
    uint32_t setting, kind;
    size_t launches;
    double median_ns;
};

struct sample {
    struct timed *by_setting, *by_time;
    size_t count;
};

static bool is_past(struct gap gap, double widening, double short_ns, double long_ns)
{
    return long_ns > short_ns * gap.factor * widening + gap.ns;
}

bool wg_could_take(double disturbed_ns, double clean_ns)
{
    return !is_past(disturbance, 1, clean_ns, disturbed_ns) &&
           !is_past(cooling, 1, disturbed_ns, clean_ns);
}

bool wg_needs_disturbed_times(const struct wg_run_launch *launches, size_t count, double clean_ns)
{
    size_t clean = 0, unlike = 0;
    for (const struct wg_run_launch *launch = launches; launch < launches + count; launch++) {
        if (wg_has_clean_time(launch))
            clean++;
        else if (wg_has_usable_time(launch))
            unlike += !wg_could_take((double)wg_run_duration_ns(launch), clean_ns);
    }
    return unlike > MAX(clean, USUALLY_DISTURBED);
}

bool wg_times_are_unlike(double short_ns, double long_ns)
{
    return is_past(single_gap, 1, short_ns, long_ns);
}

static int compare_times(const void *left, const void *right)
{
    const struct timed *a = left, *b = right;
    return WG_COMPARE(a->ns, b->ns);
}

static int compare_settings(const void *left, const void *right)
{
    const struct timed *a = left, *b = right;
    return a->setting != b->setting ? WG_COMPARE(a->setting, b->setting) : compare_times(a, b);
}

static struct timed timed_of(const struct wg_run_launch *launch)
{
    return (struct timed){launch->setting, (double)wg_run_duration_ns(launch)};
}

static void sort_sample(struct sample *sample)
{
    free(sample->by_time);
    sample->by_time = wg_duplicate(sample->by_setting, sample->count, sizeof *sample->by_time);
    qsort(sample->by_setting, sample->count, sizeof *sample->by_setting, compare_settings);
    qsort(sample->by_time, sample->count, sizeof *sample->by_time, compare_times);
}

static double distance(double a_ns, double b_ns)
{
    return MAX(a_ns, b_ns) / MAX(MIN(a_ns, b_ns), 1);
}

/* The nearer of the two items around where `key` belongs, if it suits. 0 otherwise. */
static double nearest_ns(const struct timed *items, size_t count, struct timed key, bool is_twin)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((is_twin ? compare_settings : compare_times)(&items[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    double best_ns = 0;
    for (size_t i = low - (low > 0); i <= low && i < count; i++)
        if ((!is_twin || items[i].setting == key.setting) && wg_could_take(key.ns, items[i].ns) &&
            (best_ns == 0 || distance(items[i].ns, key.ns) < distance(best_ns, key.ns)))
            best_ns = items[i].ns;
    return best_ns;
}

/* A disturbed launch is taken for the clean one that it is most like, if there is any. */
static struct timed undisturbed(const struct sample *clean, const struct wg_run_launch *launch)
{
    struct timed own = timed_of(launch);
    if (wg_has_clean_time(launch))
        return own;
    double ns = nearest_ns(clean->by_setting, clean->count, own, true);
    ns = ns > 0 ? ns : nearest_ns(clean->by_time, clean->count, own, false);
    return (struct timed){own.setting, ns > 0 ? ns : own.ns};
}

static size_t end_of_mode(const struct timed *times, size_t first, size_t end, size_t twins)
{
    size_t fewest = MAX(FEWEST_IN_MODE, (size_t)(least_mode_share * (double)twins));
    for (size_t i = first + fewest; i + fewest <= end; i++)
        if (is_past(same_input_gap, 1, times[i - 1].ns, times[i].ns))
            return i;
    return end;
}

/* `times` are by setting. */
static struct mode *find_modes(const struct timed *times, size_t time_count, size_t *count)
{
    struct mode *modes = wg_allocate(time_count, sizeof *modes);
    *count = 0;
    for (size_t first = 0, end = 0; first < time_count; first = end) {
        while (end < time_count && times[end].setting == times[first].setting)
            end++;
        for (size_t from = first, to; from < end; from = to) {
            to = end_of_mode(times, from, end, end - first);
            modes[(*count)++] =
                (struct mode){times[from].setting, 0, to - from, times[(from + to - 1) / 2].ns};
        }
    }
    return modes;
}

static int compare_medians(const void *left, const void *right)
{
    const struct mode *a = left, *b = right;
    return WG_COMPARE(a->median_ns, b->median_ns);
}

static int compare_mode_settings(const void *left, const void *right)
{
    const struct mode *a = left, *b = right;
    return WG_COMPARE(a->setting, b->setting);
}

/* An argument such as the time makes every launch a mode of its own, but those of one kind still
 * crowd together. `modes` are by median. */
static bool leads_crowd(const struct mode *modes, size_t count, size_t index)
{
    size_t launches = 0;
    for (size_t i = index; i < count && launches < FEWEST_IN_MODE; i++) {
        if (is_past(neighbourhood, 1, modes[index].median_ns, modes[i].median_ns))
            break;
        launches += modes[i].launches;
    }
    return launches >= FEWEST_IN_MODE;
}

/* `modes` are by median. Returns the number of kinds. */
static uint32_t assign_kinds(struct mode *modes, size_t count, double widening)
{
    double total_ns = 0;
    for (size_t i = 0; i < count; i++)
        total_ns += modes[i].median_ns * (double)modes[i].launches;
    double remaining_ns = total_ns;
    uint32_t kind = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        bool are_repeated = modes[i].launches > 1 && modes[first].launches > 1;
        bool are_outliers = !are_repeated && remaining_ns < outlier_share * total_ns;
        bool starts_crowd =
            i >= FEWEST_IN_MODE && leads_crowd(modes, count, i) &&
            is_past(repeated_gap, widening, modes[i - 1].median_ns, modes[i].median_ns);
        if (!are_outliers &&
            (starts_crowd || is_past(are_repeated ? repeated_gap : single_gap, widening,
                                     modes[first].median_ns, modes[i].median_ns))) {
            first = i;
            kind++;
        }
        modes[i].kind = kind;
        remaining_ns -= modes[i].median_ns * (double)modes[i].launches;
    }
    return kind + 1;
}

/* `modes` are by setting. One that the sample lacks goes by its time alone. */
static uint8_t kind_of(const struct mode *modes, size_t count, const double *kind_ns,
                       uint32_t kind_count, struct timed launch)
{
    const struct mode key = {.setting = launch.setting};
    const struct mode *mode = bsearch(&key, modes, count, sizeof key, compare_mode_settings);
    while (mode && mode > modes && mode[-1].setting == launch.setting)
        mode--;
    uint8_t kind = 0;
    double least = INFINITY;
    for (uint32_t i = 0; !mode && i < kind_count; i++)
        kind = kind_ns[i] <= launch.ns * neighbourhood.factor ? i : kind;
    for (; mode && mode < modes + count && mode->setting == launch.setting; mode++) {
        kind = distance(mode->median_ns, launch.ns) < least ? mode->kind : kind;
        least = fmin(least, distance(mode->median_ns, launch.ns));
    }
    return kind;
}

static void take_sample(const struct wg_run_launch *launches, size_t count, struct sample *clean,
                        struct sample *all)
{
    size_t stride = count / SAMPLE_LAUNCHES + 1;
    for (size_t first = 0; first < count; first += stride) {
        /* Jittered, as the launches of a loop come in a cycle. */
        size_t i = MIN(first + (wg_mix32(first + 1) >> 8) % stride, count - 1);
        if (wg_has_clean_time(&launches[i]))
            *WG_APPEND(clean->by_setting, clean->count) = timed_of(&launches[i]);
    }
    if (clean->count > 0)
        sort_sample(clean);
    for (size_t i = 0; i < clean->count; i++)
        *WG_APPEND(all->by_setting, all->count) = clean->by_setting[i];
    for (size_t i = 0; i < count; i++)
        if (wg_has_usable_time(&launches[i]) && !wg_has_clean_time(&launches[i]))
            *WG_APPEND(all->by_setting, all->count) = undisturbed(clean, &launches[i]);
    if (all->count > 0)
        sort_sample(all);
}

uint32_t wg_find_work_kinds(const struct wg_run_launch *launches, size_t count, uint8_t *kinds)
{
    struct sample clean = {0}, all = {0};
    take_sample(launches, count, &clean, &all);
    size_t mode_count;
    WG_AUTO_FREE struct mode *modes = find_modes(all.by_setting, all.count, &mode_count);
    qsort(modes, mode_count, sizeof *modes, compare_medians);
    uint32_t kind_count;
    for (int round = 0;
         (kind_count = assign_kinds(modes, mode_count, exp2(round))) > WG_MAX_WORK_KINDS;)
        round++;
    double kind_ns[WG_MAX_WORK_KINDS] = {0}; /* Where each begins. */
    for (size_t i = mode_count; i-- > 0;)
        kind_ns[modes[i].kind] = modes[i].median_ns;
    qsort(modes, mode_count, sizeof *modes, compare_mode_settings);
    for (size_t i = 0; i < count; i++) {
        const struct mode key = {.setting = launches[i].setting}, *twin = NULL;
        if (kind_count == 1)
            kinds[i] = 0;
        else if (wg_has_usable_time(&launches[i]))
            kinds[i] =
                kind_of(modes, mode_count, kind_ns, kind_count, undisturbed(&clean, &launches[i]));
        else if ((twin = bsearch(&key, modes, mode_count, sizeof key, compare_mode_settings)))
            kinds[i] = twin->kind;
        else /* With no time, it joins the launch before it. */
            kinds[i] = i > 0 ? kinds[i - 1] : 0;
    }
    free(clean.by_setting);
    free(clean.by_time);
    free(all.by_setting);
    free(all.by_time);
    return kind_count;
}
