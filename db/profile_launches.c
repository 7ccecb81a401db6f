/* The launch table: summed per class when a profile is opened, and walked for timelines. */
#include <math.h>

#include "base/compare.h"
#include "db/limits.h"
#include "db/profile_files.h"

#define SELECT_LAUNCHES                                                                            \
    "SELECT class, process, stream, start_ns, duration_ns, disturbed, flags FROM launch"
#define SELECT_TIMED SELECT_LAUNCHES " WHERE duration_ns > 0"

enum { IN_GRAPH = 8, REPEATED = 256 }; /* Of launch.flags. */
enum { MOST_KEPT = 1 << 21 };

/* False at the end. A launch whose time was lost is disturbed, and lasts 0 ns. */
static bool next_launch(struct wg_sql *sql, sqlite3_stmt *row, const struct wg_file *file,
                        struct wg_launch *launch)
{
    if (!wg_sql_next(sql, row))
        return false;
    uint64_t class = sqlite3_column_int64(row, 0), process = sqlite3_column_int64(row, 1);
    int64_t start_ns = sqlite3_column_int64(row, 3), duration_ns = sqlite3_column_int64(row, 4);
    bool is_sound = class - 1 < file->class_count && process - 1 < file->process_count &&
                    start_ns >= 0 && duration_ns >= 0;
    if (!wg_profile_file_require(sql, is_sound, "a launch makes no sense") || !is_sound)
        return false;
    *launch = (struct wg_launch){
        .class_index = file->classes[class - 1],
        .start_ns = file->origin_ns + start_ns,
        .duration_ns = duration_ns,
        .process = file->processes[process - 1].pid,
        .stream = sqlite3_column_int(row, 2),
        .rank = file->processes[process - 1].rank,
        .disturbed = sqlite3_column_int(row, 5) || duration_ns == 0,
        .is_in_graph = sqlite3_column_int(row, 6) & IN_GRAPH,
        .is_repeat = sqlite3_column_int(row, 6) & REPEATED,
    };
    return true;
}

/* Searches from the back: a rank's launches come together, file by file. */
static struct wg_rank_sum *rank_sum(struct wg_stored_class *stored, int rank)
{
    for (size_t i = stored->rank_count; i-- > 0;)
        if (stored->ranks[i].time.rank == rank)
            return &stored->ranks[i];
    struct wg_rank_sum *sum = WG_APPEND(stored->ranks, stored->rank_count);
    sum->time.rank = rank;
    return sum;
}

static int compare_starts(const void *left, const void *right)
{
    const struct wg_launch *a = left, *b = right;
    return WG_COMPARE(a->start_ns, b->start_ns);
}

/* Reading the table again would take as long as the first time. */
static void keep(struct wg_profile_files *files, struct wg_file *file, struct wg_launch launch)
{
    if (files->launch_count <= MOST_KEPT) {
        *WG_APPEND(file->launches, file->launch_count) = launch;
    } else {
        free(file->launches);
        file->launches = NULL;
        file->launch_count = 0;
    }
}

void wg_profile_merge_launches(struct wg_profile *profile, struct wg_sql *sql)
{
    struct wg_profile_files *files = profile->files;
    WG_AUTO_STATEMENT *row = wg_sql_query(sql, SELECT_LAUNCHES, "");
    struct wg_file *file = &files->files[files->file_count - 1];
    uint64_t last_start_ns = 0;
    for (struct wg_launch launch; next_launch(sql, row, file, &launch);) {
        if (launch.duration_ns) {
            file->needs_sorting |= launch.start_ns < last_start_ns;
            last_start_ns = launch.start_ns;
            keep(files, file, launch);
        }
        wg_profile_file_require(sql, ++files->launch_count <= WG_LIMIT_LAUNCHES,
                                "it has more than the limit of 50 million launches");
        struct wg_stored_class *stored = &files->classes[launch.class_index];
        struct wg_rank_sum *sum = rank_sum(stored, launch.rank);
        sum->time.launches++;
        sum->disturbed += launch.disturbed;
        if (!launch.disturbed) {
            sum->time.total_ns += (double)launch.duration_ns;
            *WG_APPEND(stored->durations_ns, stored->duration_count) = (double)launch.duration_ns;
        }
    }
    if (file->launches && file->needs_sorting)
        qsort(file->launches, file->launch_count, sizeof *file->launches, compare_starts);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return WG_COMPARE(a, b);
}

int wg_rank_time_compare(const void *left, const void *right)
{
    const struct wg_rank_time *a = left, *b = right;
    return WG_COMPARE(a->rank, b->rank);
}

static double take_median(struct wg_stored_class *stored)
{
    WG_AUTO_FREE double *values = stored->durations_ns;
    size_t count = stored->duration_count;
    stored->durations_ns = NULL;
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool has_several_ranks(const struct wg_profile_files *files)
{
    int first = -1;
    for (size_t i = 0; i < files->file_count; i++) {
        for (size_t j = 0; j < files->files[i].process_count; j++) {
            int rank = files->files[i].processes[j].rank;
            if (first >= 0 && rank >= 0 && rank != first)
                return true;
            first = first < 0 ? rank : first;
        }
    }
    return false;
}

void wg_profile_sum_launches(struct wg_profile *profile)
{
    bool shows_ranks = has_several_ranks(profile->files);
    for (size_t i = 0; i < profile->class_count; i++) {
        struct wg_class *class = &profile->classes[i];
        struct wg_stored_class *stored = &profile->files->classes[i];
        class->median_ns = take_median(stored);
        for (size_t j = 0; j < stored->rank_count; j++) {
            struct wg_rank_time time = stored->ranks[j].time;
            if (!isnan(class->median_ns))
                time.total_ns += (double)stored->ranks[j].disturbed * class->median_ns;
            class->launches += time.launches;
            class->total_ns += time.total_ns;
            if (shows_ranks && time.rank >= 0)
                *WG_APPEND(class->ranks, class->rank_count) = time;
        }
        if (class->ranks)
            qsort(class->ranks, class->rank_count, sizeof *class->ranks, wg_rank_time_compare);
    }
}

static void visit_file(struct wg_sql *sql, const struct wg_file *file,
                       void (*visit)(const struct wg_launch *launch, void *context), void *context)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(
        sql, file->needs_sorting ? SELECT_TIMED " ORDER BY start_ns" : SELECT_TIMED, "");
    for (struct wg_launch launch; next_launch(sql, row, file, &launch);)
        visit(&launch, context);
}

struct wg_error *
wg_profile_each_launch(const struct wg_profile *profile,
                       void (*visit)(const struct wg_launch *launch, void *context), void *context)
{
    for (size_t i = 0; i < profile->files->file_count; i++) {
        const struct wg_file *file = &profile->files->files[i];
        for (size_t j = 0; j < file->launch_count; j++)
            visit(&file->launches[j], context);
        if (file->launches)
            continue;
        struct wg_sql sql;
        wg_profile_file_open(file->path, &sql);
        visit_file(&sql, file, visit, context);
        WG_TRY(wg_profile_file_close(file->path, &sql));
    }
    return NULL;
}
