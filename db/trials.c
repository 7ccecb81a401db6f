/* The tables of trials, in both directions. */
#include "db/trials.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "db/limits.h"
#include "db/profile_files.h"
#include "db/writer_file.h"

/* A member of wg_trial_edit, or of each item of one of its lists. */
static const struct setting {
    const char *name;
    size_t offset, size; /* A size above 8 is that of a text. */
    size_t items, stride;
} settings[] = {
#define MEMBER(path) offsetof(struct wg_trial_edit, path), sizeof((struct wg_trial_edit *)0)->path
#define ITEMS(list)                                                                                \
    WG_COUNT(((struct wg_trial_edit *)0)->list), sizeof((struct wg_trial_edit *)0)->list[0]
/* NOLINTBEGIN(bugprone-macro-parentheses): names of members. */
#define SINGLE(name)                                                                               \
    {                                                                                              \
#name, MEMBER(name), 1, 0                                                                  \
    }
#define EACH(list)                                                                                 \
    {                                                                                              \
#list, MEMBER(list[0]), ITEMS(list)                                                        \
    }
#define OF_EACH(list, name)                                                                        \
    {                                                                                              \
#list "." #name, MEMBER(list[0].name), ITEMS(list)                                         \
    }
    /* NOLINTEND(bugprone-macro-parentheses) */
    EACH(grid),
    EACH(block),
    SINGLE(pointer_count),
    OF_EACH(pointers, parameter),
    OF_EACH(pointers, member),
    OF_EACH(pointers, offset),
    OF_EACH(pointers, in_struct),
    OF_EACH(pointers, read_only),
    SINGLE(register_limit),
    SINGLE(bound_threads),
    SINGLE(bound_blocks),
    SINGLE(swapped_axis),
    SINGLE(split_extent),
    SINGLE(rewrites_indices),
    SINGLE(adds_guard),
    SINGLE(layout_count),
    OF_EACH(layouts, cure),
    OF_EACH(layouts, array),
    OF_EACH(layouts, pointer_offset),
    OF_EACH(layouts, record_bytes),
    OF_EACH(layouts, field_bytes),
    OF_EACH(layouts, pitch_bytes),
    OF_EACH(layouts, shift_bytes),
    OF_EACH(layouts, start_bytes),
    OF_EACH(layouts, array_bytes),
    SINGLE(coarsen_factor),
    SINGLE(coarsen_axis),
    SINGLE(ahead_steps),
    SINGLE(ahead_parameters),
    SINGLE(loop_count),
    SINGLE(has_more_loops),
    OF_EACH(loops, file),
    OF_EACH(loops, line),
};

static bool is_text(const struct setting *setting)
{
    return setting->size > sizeof(int64_t);
}

static void write_settings(struct wg_sql *sql, int64_t id, const struct wg_trial_edit *edit)
{
    WG_AUTO_STATEMENT *insert =
        wg_sql_query(sql, "INSERT INTO trial_setting VALUES (?, ?, ?, ?)", "");
    for (const struct setting *at = settings; at < settings + WG_COUNT(settings); at++) {
        for (size_t item = 0; item < at->items; item++) {
            const char *member = (const char *)edit + at->offset + item * at->stride;
            int64_t value = 0;
            if (!is_text(at))
                memcpy(&value, member, at->size);
            if (value != 0)
                wg_sql_rerun(sql, insert, "itii", id, at->name, (int64_t)item, value);
            if (is_text(at) && *member) {
                WG_AUTO_FREE char *text = wg_format("%.*s", (int)at->size - 1, member);
                wg_sql_rerun(sql, insert, "itit", id, at->name, (int64_t)item, text);
            }
        }
    }
}

static bool is_sound_edit(const struct wg_trial_edit *edit)
{
    bool is_sound = edit->pointer_count <= WG_TRIAL_POINTERS &&
                    edit->layout_count <= WG_TRIAL_LAYOUTS && edit->loop_count <= WG_TRIAL_LOOPS &&
                    edit->swapped_axis < 3 && edit->coarsen_axis < 3;
    for (size_t i = 0; is_sound && i < edit->layout_count; i++)
        is_sound = edit->layouts[i].cure < WG_TRIAL_CURES &&
                   WG_TRIAL_BIT(edit->layouts[i].cure) & WG_TRIAL_LAYOUT_BITS;
    return is_sound;
}

static bool is_time(double us)
{
    return us > 0 && us < 1e15;
}

static bool is_sound_trial(const struct wg_trial *trial)
{
    return trial->result <= WG_TRIAL_UNTRIED && is_sound_edit(&trial->edit) &&
           (!wg_trial_accepted(trial) || (is_time(trial->us) && is_time(trial->baseline_us) &&
                                          (trial->noise_us == 0 || is_time(trial->noise_us))));
}

static void write_trial(struct wg_sql *sql, uint32_t class_id, const struct wg_trial *trial)
{
    if (!is_sound_trial(trial)) {
        wg_sql_fail(sql, wg_error_create("a trial makes no sense"));
        return;
    }
    char cures[WG_TRIAL_CURES * sizeof "struct-of-arrays"] = "", *end = cures;
    for (int cure = 0; cure < WG_TRIAL_CURES; cure++)
        if (trial->edit.cures & WG_TRIAL_BIT(cure))
            end += sprintf(end, "%s%s", end == cures ? "" : " ", wg_trial_cure_name(cure));
    WG_AUTO_FREE char *reason = wg_format("%.*s", (int)sizeof trial->reason - 1, trial->reason);
    wg_sql_run(sql,
               "INSERT INTO trial VALUES (NULL, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0), "
               "nullif(?, 0), ?, ?, ?, nullif(?, ''))",
               "uittddduuut", class_id, trial->key, cures, wg_trial_result_name(trial->result),
               trial->baseline_us, trial->us, trial->noise_us, trial->repeats, trial->registers,
               trial->local_bytes, reason);
    if (!sql->error)
        write_settings(sql, sqlite3_last_insert_rowid(sql->db), &trial->edit);
}

struct wg_error *wg_profile_add_trials(const char *path, const struct wg_class_trials *classes,
                                       size_t class_count)
{
    struct wg_writer *writer = wg_writer_extend(path);
    struct wg_sql *sql = &writer->sql;
    for (const struct wg_class_trials *class = classes; class < classes + class_count; class ++) {
        if (!wg_sql_integer(sql, 0, "SELECT 1 FROM class WHERE id = ?", "u", class->class_id))
            wg_sql_fail(sql, wg_error_create("it has no class %u", class->class_id));
        wg_sql_run(
            sql, "DELETE FROM trial_setting WHERE trial IN (SELECT id FROM trial WHERE class = ?)",
            "u", class->class_id);
        wg_sql_run(sql, "DELETE FROM trial WHERE class = ?", "u", class->class_id);
        for (size_t i = 0; i < class->trial_count && i < WG_LIMIT_TRIALS_EACH; i++)
            write_trial(sql, class->class_id, &class->trials[i]);
    }
    if (wg_sql_integer(sql, 0, "SELECT count(*) FROM trial", "") > WG_LIMIT_TRIALS)
        wg_sql_fail(sql, wg_error_create("it would have more than %d trials", WG_LIMIT_TRIALS));
    return wg_writer_publish(writer);
}

/* Names that this release does not know make the trial one that it cannot describe. */
static bool read_cures(const char *names, uint32_t *cures)
{
    for (const char *at = names; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        int cure = 0;
        while (cure < WG_TRIAL_CURES && (strlen(wg_trial_cure_name(cure)) != length ||
                                         strncmp(at, wg_trial_cure_name(cure), length) != 0))
            cure++;
        if (cure == WG_TRIAL_CURES)
            return false;
        *cures |= WG_TRIAL_BIT(cure);
        at += length;
    }
    return true;
}

static bool read_trial(sqlite3_stmt *row, struct wg_trial *trial)
{
    WG_AUTO_FREE char *cures = wg_sql_text(row, 3), *result = wg_sql_text(row, 4);
    WG_AUTO_FREE char *reason = wg_sql_text(row, 11);
    *trial = (struct wg_trial){
        .key = sqlite3_column_int64(row, 2),
        .baseline_us = sqlite3_column_double(row, 5),
        .us = sqlite3_column_double(row, 6),
        .noise_us = sqlite3_column_double(row, 7),
        .repeats = sqlite3_column_int(row, 8),
        .registers = sqlite3_column_int(row, 9),
        .local_bytes = sqlite3_column_int(row, 10),
    };
    snprintf(trial->reason, sizeof trial->reason, "%s", reason);
    while (trial->result <= WG_TRIAL_UNTRIED &&
           strcmp(result, wg_trial_result_name(trial->result)) != 0)
        trial->result++;
    return read_cures(cures, &trial->edit.cures);
}

static bool read_setting(sqlite3_stmt *row, struct wg_trial_edit *edit)
{
    const char *name = (const char *)sqlite3_column_text(row, 1);
    uint64_t item = sqlite3_column_int64(row, 2);
    for (const struct setting *at = settings; name && at < settings + WG_COUNT(settings); at++) {
        if (strcmp(at->name, name) != 0 || item >= at->items)
            continue;
        char *member = (char *)edit + at->offset + item * at->stride;
        WG_AUTO_FREE char *text = is_text(at) ? wg_sql_text(row, 3) : NULL;
        int64_t value = sqlite3_column_int64(row, 3);
        if (text)
            snprintf(member, at->size, "%s", text);
        else if (at->size == sizeof(bool))
            *(bool *)member = value != 0;
        else
            memcpy(member, &value, at->size);
        return true;
    }
    return false;
}

/* A class takes its trials from one file: the first that has any. */
void wg_profile_merge_trials(struct wg_profile *profile, struct wg_sql *sql)
{
    struct wg_profile_files *files = profile->files;
    const struct wg_file *file = &files->files[files->file_count - 1];
    if (wg_profile_file_format(sql) < 2)
        return;
    WG_AUTO_STATEMENT *row = wg_sql_query(
        sql,
        "SELECT id, class, key, cures, result, baseline_us, us, noise_us, repeats, registers, "
        "local_bytes, reason FROM trial ORDER BY id",
        "");
    WG_AUTO_STATEMENT *setting =
        wg_sql_query(sql, "SELECT trial, name, item, value FROM trial_setting ORDER BY trial", "");
    for (bool has_setting = wg_sql_next(sql, setting); wg_sql_next(sql, row);) {
        struct wg_trial trial;
        uint64_t class_id = sqlite3_column_int64(row, 1);
        bool is_sound = read_trial(row, &trial) && class_id - 1 < file->class_count;
        for (; has_setting && sqlite3_column_int64(setting, 0) <= sqlite3_column_int64(row, 0);
             has_setting = wg_sql_next(sql, setting))
            is_sound &= sqlite3_column_int64(setting, 0) == sqlite3_column_int64(row, 0) &&
                        read_setting(setting, &trial.edit);
        is_sound &= is_sound_trial(&trial);
        if (!wg_profile_file_require(sql, is_sound, "a trial makes no sense") || !is_sound)
            return;
        struct wg_class *class = &profile->classes[file->classes[class_id - 1]];
        struct wg_stored_class *stored = &files->classes[file->classes[class_id - 1]];
        if (class->trial_count > 0 && stored->trial_file != files->file_count)
            continue;
        stored->trial_file = files->file_count;
        if (wg_profile_file_require(sql,
                                    ++files->trial_count <= WG_LIMIT_TRIALS &&
                                        class->trial_count < WG_LIMIT_TRIALS_EACH,
                                    "it has too many trials"))
            *WG_APPEND(class->trials, class->trial_count) = trial;
    }
}
