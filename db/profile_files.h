/* The private part of an open profile. Everything is read when it is opened, and traces are kept
 * packed, so no file stays open. Only a launch table that is too long to keep is read again. */
#pragma once

#include "base/map.h"
#include "db/profile.h"
#include "db/profile_file.h"

struct wg_process {
    uint32_t pid;
    int rank;
};

struct wg_file {
    char *path;
    uint64_t origin_ns;
    size_t *classes; /* Index in wg_profile.classes, by the file's id less one. */
    size_t class_count;
    struct wg_process *processes; /* Likewise. */
    size_t process_count;
    struct wg_call_site *call_sites; /* Likewise. */
    size_t call_site_count;
    uint64_t wall_ns;
    bool needs_sorting; /* Its timed launches are not stored in the order of their starts. */
    struct wg_launch *launches; /* The timed ones, by start; NULL if they are too many to keep. */
    size_t launch_count;
};

/* What is kept beside each wg_class. */
struct wg_stored_class {
    size_t file;       /* Whose recording this is. */
    size_t trial_file; /* Whose trials these are, plus one. */
    struct wg_blob counts, samples, context;
    struct wg_rank_sum {
        struct wg_rank_time time; /* Of undisturbed launches, until the median is known. */
        uint64_t disturbed;
    } * ranks;
    size_t rank_count;
    double *durations_ns; /* Of undisturbed launches. */
    size_t duration_count;
};

struct wg_profile_files {
    struct wg_file *files;
    size_t file_count;
    struct wg_stored_class *classes;
    struct wg_map *classes_by_key; /* Index plus one. */
    struct wg_map *cubins;
    uint64_t held_bytes, launch_count, trial_count;
};

/* A copy of a text column, counted against the limits. The caller frees it. */
char *wg_profile_take_text(struct wg_profile_files *files, struct wg_sql *sql, sqlite3_stmt *row,
                           int column);

/* Adds the open file, the last of profile->files, to the profile. */
void wg_profile_merge_file(struct wg_profile *profile, struct wg_sql *sql);

/* Parts of that, for what format 2 added. Call sites come before classes, and those before trials.
 */
void wg_profile_merge_program(struct wg_profile *profile, struct wg_sql *sql);
void wg_profile_merge_call_sites(struct wg_profile *profile, struct wg_sql *sql);
void wg_profile_merge_operations(struct wg_profile *profile, struct wg_sql *sql);
void wg_profile_merge_trials(struct wg_profile *profile, struct wg_sql *sql);

/* Adds that file's launches, and then, after the last file, works out each class's times. */
void wg_profile_merge_launches(struct wg_profile *profile, struct wg_sql *sql);
void wg_profile_sum_launches(struct wg_profile *profile);
