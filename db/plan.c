#include "db/plan.h"

#include "db/limits.h"
#include "db/profile_file.h"

static void read_classes(struct wg_sql *sql, struct wg_plan *plan)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(
        sql, "SELECT id, code, shape, ifnull(variant, -1), " WG_GEOMETRY_COLUMNS " FROM class", "");
    for (int64_t id = 1; wg_sql_next(sql, row); id++) {
        wg_profile_file_require(sql, sqlite3_column_int64(row, 0) == id && id <= WG_LIMIT_CLASSES,
                                "its classes are too many, or not numbered in turn");
        WG_APPEND(plan->classes, plan->class_count)->row = (struct wg_class_row){
            .code = sqlite3_column_int64(row, 1),
            .shape = sqlite3_column_int64(row, 2),
            .variant = sqlite3_column_int64(row, 3),
            .geometry = wg_column_geometry(sql, row, 4),
        };
    }
}

static void read_targets(struct wg_sql *sql, struct wg_plan *plan)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(
        sql,
        "SELECT class, ordinal, variant, flags, rank, expected_touches, packed, "
        "class IN (SELECT class FROM trace) FROM target LEFT JOIN counts USING (class)",
        "");
    while (wg_sql_next(sql, row)) {
        uint64_t id = sqlite3_column_int64(row, 0);
        bool is_sound = id - 1 < plan->class_count && !plan->classes[id - 1].target.class_id;
        if (!wg_profile_file_require(sql, is_sound, "its plan makes no sense") || !is_sound)
            return;
        struct wg_planned_class *class = &plan->classes[id - 1];
        class->target = (struct wg_target_row){
            .class_id = id,
            .ordinal = sqlite3_column_int64(row, 1),
            .variant = sqlite3_column_int64(row, 2),
            .flags = sqlite3_column_int64(row, 3),
            .rank = sqlite3_column_int(row, 4),
            .expected_line_accesses = sqlite3_column_int64(row, 5),
        };
        class->is_traced = sqlite3_column_int(row, 7);
        if (class->is_traced)
            continue;
        struct wg_blob counts = wg_column_blob(row, 6);
        class->counts = (struct wg_blob){wg_duplicate(counts.bytes, counts.size, 1), counts.size};
        plan->target_count++;
    }
}

struct wg_error *wg_plan_read(const char *path, struct wg_plan *plan)
{
    *plan = (struct wg_plan){0};
    struct wg_sql sql;
    wg_profile_file_open(path, &sql);
    wg_profile_file_devices(&sql, &plan->devices, &plan->device_count);
    read_classes(&sql, plan);
    read_targets(&sql, plan);
    return wg_profile_file_close(path, &sql);
}

void wg_plan_clear(struct wg_plan *plan)
{
    for (size_t i = 0; i < plan->class_count; i++)
        free(plan->classes[i].counts.bytes);
    free(plan->classes);
    free(plan->devices);
    *plan = (struct wg_plan){0};
}
