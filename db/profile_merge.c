/* Reads the tables of one file into a profile that may already hold others. */
#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "db/calibration.h"
#include "db/limits.h"
#include "db/profile_files.h"

struct code {
    char *name;
    size_t device;
    const struct wg_cubin *cubin;
};

struct merge {
    struct wg_profile *profile;
    struct wg_profile_files *files;
    struct wg_file *file;
    struct wg_sql *sql;
    size_t devices[WG_LIMIT_GPUS], device_count; /* Indices in the profile. */
    struct wg_map *codes;
};

static bool require(const struct merge *merge, bool holds, const char *problem)
{
    return wg_profile_file_require(merge->sql, holds, problem);
}

static bool hold(const struct merge *merge, size_t bytes)
{
    merge->files->held_bytes += bytes;
    return require(merge, merge->files->held_bytes <= WG_LIMIT_OPEN_BYTES,
                   "it needs more than the limit of 768 MB");
}

char *wg_profile_take_text(struct wg_profile_files *files, struct wg_sql *sql, sqlite3_stmt *row,
                           int column)
{
    const struct merge *merge = &(struct merge){.files = files, .sql = sql};
    size_t size = sqlite3_column_bytes(row, column);
    bool fits =
        require(merge, size <= WG_LIMIT_TEXT_BYTES, "a text is longer than the limit of 1 MB");
    return fits && hold(merge, size) ? wg_sql_text(row, column) : wg_format("%s", "");
}

static char *take_text(const struct merge *merge, sqlite3_stmt *row, int column)
{
    return wg_profile_take_text(merge->files, merge->sql, row, column);
}

static struct wg_blob expand(const struct merge *merge, sqlite3_stmt *row, int column, size_t limit)
{
    struct wg_blob plain = {0};
    wg_sql_fail(merge->sql, wg_blob_expand(wg_column_blob(row, column), limit, &plain));
    hold(merge, plain.size);
    return plain;
}

static void read_run(const struct merge *merge)
{
    WG_AUTO_STATEMENT *row =
        wg_sql_query(merge->sql, "SELECT command, complete, origin_ns FROM run", "");
    if (!require(merge, wg_sql_next(merge->sql, row), "it describes no run"))
        return;
    if (!merge->profile->command)
        merge->profile->command = take_text(merge, row, 0);
    merge->profile->complete &= sqlite3_column_int(row, 1) != 0;
    merge->file->origin_ns = sqlite3_column_int64(row, 2);
}

static void read_processes(const struct merge *merge)
{
    struct wg_file *file = merge->file;
    WG_AUTO_STATEMENT *row =
        wg_sql_query(merge->sql, "SELECT id, pid, ifnull(rank, -1) FROM process", "");
    for (int64_t id = 1; wg_sql_next(merge->sql, row); id++)
        if (require(merge, sqlite3_column_int64(row, 0) == id && id <= WG_LIMIT_PROCESSES,
                    "its processes are too many, or not numbered in turn"))
            *WG_APPEND(file->processes, file->process_count) = (struct wg_process){
                sqlite3_column_int(row, 1), MAX(sqlite3_column_int(row, 2), -1)};
}

static size_t adopt_device(struct wg_profile *profile, const struct wg_device *device)
{
    for (size_t i = 0; i < profile->device_count; i++)
        if (strcmp(profile->devices[i].name, device->name) == 0 &&
            profile->devices[i].sm_count == device->sm_count)
            return i;
    profile->calibrations =
        wg_grow(profile->calibrations, profile->device_count, sizeof(struct wg_calibration *));
    *WG_APPEND(profile->devices, profile->device_count) = *device;
    return profile->device_count - 1;
}

static void read_devices(struct merge *merge)
{
    WG_AUTO_FREE struct wg_device *devices = NULL;
    wg_profile_file_devices(merge->sql, &devices, &merge->device_count);
    for (size_t i = 0; i < merge->device_count && !merge->sql->error; i++) {
        merge->devices[i] = adopt_device(merge->profile, &devices[i]);
        struct wg_calibration **calibration = &merge->profile->calibrations[merge->devices[i]];
        if (!*calibration)
            wg_sql_fail(merge->sql, wg_calibration_read(merge->sql->db, &devices[i], calibration));
    }
}

static void read_cubins(const struct merge *merge)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(merge->sql, "SELECT id, zstd FROM cubin", "");
    for (size_t count = 1; wg_sql_next(merge->sql, row); count++) {
        uint64_t hash = sqlite3_column_int64(row, 0);
        if (!require(merge, count <= WG_LIMIT_CLASSES, "it has too many cubins") ||
            wg_map_find(merge->files->cubins, hash))
            continue;
        struct wg_blob plain = expand(merge, row, 1, WG_LIMIT_CUBIN_BYTES);
        struct wg_cubin cubin = {hash, plain.bytes, plain.size};
        wg_map_add(&merge->files->cubins, hash, wg_duplicate(&cubin, 1, sizeof cubin));
    }
}

/* Compilers also count a carriage return without a line feed as the end of a line. */
static void mend_line_ends(struct wg_blob text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] == '\r' && (i + 1 == text.size || text.bytes[i + 1] != '\n'))
            text.bytes[i] = '\n';
}

static void read_sources(const struct merge *merge)
{
    struct wg_profile *profile = merge->profile;
    WG_AUTO_STATEMENT *row = wg_sql_query(merge->sql, "SELECT path, zstd FROM source", "");
    for (size_t count = 1; wg_sql_next(merge->sql, row); count++) {
        require(merge, count <= WG_LIMIT_SOURCES, "it has too many source files");
        WG_AUTO_FREE char *path = take_text(merge, row, 0);
        size_t i = 0;
        while (i < profile->source_count && strcmp(profile->sources[i].path, path) != 0)
            i++;
        if (i == profile->source_count)
            WG_APPEND(profile->sources, profile->source_count)->path = wg_format("%s", path);
        if (profile->sources[i].text || sqlite3_column_type(row, 1) == SQLITE_NULL)
            continue;
        struct wg_blob text = expand(merge, row, 1, WG_LIMIT_SOURCE_BYTES);
        mend_line_ends(text);
        profile->sources[i].text = (char *)text.bytes;
        profile->sources[i].size = text.size;
    }
}

static void read_codes(struct merge *merge)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(merge->sql, "SELECT id, name, gpu, cubin FROM code", "");
    for (size_t count = 1; wg_sql_next(merge->sql, row); count++) {
        uint64_t id = sqlite3_column_int64(row, 0), gpu = sqlite3_column_int64(row, 2);
        if (!require(merge, count <= WG_LIMIT_CLASSES, "it has too many kernels") ||
            !require(merge, gpu - 1 < merge->device_count && !wg_map_find(merge->codes, id),
                     "a kernel has no GPU, or is listed twice"))
            return;
        struct code code = {take_text(merge, row, 1), merge->devices[gpu - 1],
                            wg_map_find(merge->files->cubins, sqlite3_column_int64(row, 3))};
        wg_map_add(&merge->codes, id, wg_duplicate(&code, 1, sizeof code));
    }
}

static void destroy_code(void *code)
{
    free(((struct code *)code)->name);
    free(code);
}

/* From the columns that follow the geometry. */
static void describe_launches(const struct merge *merge, sqlite3_stmt *row, struct wg_class *class)
{
    enum { NVTX_RANGE = 18, LEAST_BLOCKS, MOST_BLOCKS, TRACED_GRID_SHARE, CALL_SITE };
    uint64_t least = sqlite3_column_int64(row, LEAST_BLOCKS);
    uint64_t call = sqlite3_column_int64(row, CALL_SITE);
    double share = sqlite3_column_double(row, TRACED_GRID_SHARE);
    class->least_blocks = least ? MIN(class->least_blocks, least) : class->least_blocks;
    class->most_blocks = MAX(class->most_blocks, (uint64_t)sqlite3_column_int64(row, MOST_BLOCKS));
    if (!class->traced)
        class->traced_grid_share = share > 0 && share < 1 ? share : 1;
    if (!class->nvtx_range && sqlite3_column_type(row, NVTX_RANGE) != SQLITE_NULL)
        class->nvtx_range = take_text(merge, row, NVTX_RANGE);
    if (!class->call && call - 1 < merge->file->call_site_count)
        class->call = &merge->file->call_sites[call - 1];
}

static size_t add_class(const struct merge *merge, const struct code *code, sqlite3_stmt *row)
{
    struct wg_profile *profile = merge->profile;
    struct wg_profile_files *files = merge->files;
    files->classes = wg_grow(files->classes, profile->class_count, sizeof *files->classes);
    files->classes[profile->class_count].file = files->file_count - 1;
    hold(merge, strlen(code->name));
    struct wg_geometry geometry = wg_column_geometry(merge->sql, row, 5);
    *WG_APPEND(profile->classes, profile->class_count) = (struct wg_class){
        .name = wg_format("%s", code->name),
        .id = sqlite3_column_int(row, 0),
        .code = sqlite3_column_int64(row, 1),
        .shape = sqlite3_column_int64(row, 2),
        .variant = sqlite3_column_int64(row, 3),
        .geometry = geometry,
        .least_blocks = wg_geometry_blocks(&geometry),
        .most_blocks = wg_geometry_blocks(&geometry),
        .device = code->device,
        .cubin = code->cubin,
        .has_unseen_accesses = sqlite3_column_int(row, 4),
    };
    require(merge, profile->class_count <= WG_LIMIT_CLASSES,
            "it has more than the limit of 100,000 classes");
    return profile->class_count - 1;
}

static void read_classes(const struct merge *merge)
{
    WG_AUTO_FREE char *query = wg_format(
        "SELECT id, code, shape, ifnull(variant, -1), has_unseen_accesses, " WG_GEOMETRY_COLUMNS
        ", nvtx_range, %s FROM class",
        wg_profile_file_format(merge->sql) >= 2
            ? "least_blocks, most_blocks, traced_grid_share, call_site"
            : "NULL, NULL, NULL, NULL");
    WG_AUTO_STATEMENT *row = wg_sql_query(merge->sql, query, "");
    for (int64_t id = 1; wg_sql_next(merge->sql, row); id++) {
        const struct code *code = wg_map_find(merge->codes, sqlite3_column_int64(row, 1));
        if (!require(merge, code && sqlite3_column_int64(row, 0) == id && id <= WG_LIMIT_CLASSES,
                     "its classes are too many, lack a kernel, or are not numbered in turn") ||
            !code)
            return;
        int64_t shape = sqlite3_column_int64(row, 2), variant = sqlite3_column_int64(row, 3);
        uint64_t key =
            wg_hash(wg_hash(WG_HASH_START, &shape, sizeof shape), &variant, sizeof variant);
        uintptr_t found = (uintptr_t)wg_map_find(merge->files->classes_by_key, key);
        size_t index = found ? found - 1 : add_class(merge, code, row);
        if (!found)
            wg_map_add(&merge->files->classes_by_key, key, (void *)(index + 1));
        describe_launches(merge, row, &merge->profile->classes[index]);
        *WG_APPEND(merge->file->classes, merge->file->class_count) = index;
    }
}

static bool find_class(const struct merge *merge, sqlite3_stmt *row, size_t *index)
{
    uint64_t id = sqlite3_column_int64(row, 0);
    if (!require(merge, id - 1 < merge->file->class_count, "a row names a class that is not there"))
        return false;
    *index = merge->file->classes[id - 1];
    return true;
}

static struct wg_blob keep_blob(const struct merge *merge, sqlite3_stmt *row, int column)
{
    struct wg_blob blob = wg_column_blob(row, column);
    if (!hold(merge, blob.size))
        return (struct wg_blob){0};
    return (struct wg_blob){wg_duplicate(blob.bytes, blob.size, 1), blob.size};
}

/* A class takes its counts, trace and notes from one file: the first with the most. */
static void take_over(const struct merge *merge, size_t index)
{
    struct wg_stored_class *stored = &merge->files->classes[index];
    free(stored->counts.bytes);
    stored->counts = (struct wg_blob){0};
    stored->file = merge->files->file_count - 1;
    merge->profile->classes[index].counted = false;
    wg_notes_clear(&merge->profile->classes[index].notes);
}

static void read_recordings(const struct merge *merge)
{
    size_t index;
    WG_AUTO_STATEMENT *trace =
        wg_sql_query(merge->sql, "SELECT class, samples, context FROM trace", "");
    while (wg_sql_next(merge->sql, trace) && find_class(merge, trace, &index)) {
        if (merge->profile->classes[index].traced)
            continue;
        take_over(merge, index);
        merge->files->classes[index].samples = keep_blob(merge, trace, 1);
        merge->files->classes[index].context = keep_blob(merge, trace, 2);
        merge->profile->classes[index].traced = true;
    }
    WG_AUTO_STATEMENT *counts = wg_sql_query(merge->sql, "SELECT class, packed FROM counts", "");
    while (wg_sql_next(merge->sql, counts) && find_class(merge, counts, &index)) {
        struct wg_class *class = &merge->profile->classes[index];
        if (!class->traced && !class->counted)
            take_over(merge, index);
        if (class->counted || merge->files->classes[index].file != merge->files->file_count - 1)
            continue;
        merge->files->classes[index].counts = keep_blob(merge, counts, 1);
        class->counted = true;
    }
}

static void read_notes(const struct merge *merge)
{
    WG_AUTO_STATEMENT *row = wg_sql_query(merge->sql, "SELECT class, text FROM note", "");
    for (size_t count = 1, index; wg_sql_next(merge->sql, row); count++) {
        require(merge, count <= WG_LIMIT_NOTES, "it has too many notes");
        struct wg_notes *notes = &merge->profile->notes;
        if (sqlite3_column_type(row, 0) != SQLITE_NULL) {
            if (!find_class(merge, row, &index) ||
                merge->files->classes[index].file != merge->files->file_count - 1)
                continue;
            notes = &merge->profile->classes[index].notes;
        }
        WG_AUTO_FREE char *text = take_text(merge, row, 1);
        if (notes->count < WG_LIMIT_NOTES_EACH)
            wg_notes_add(notes, "%s", text);
    }
}

void wg_profile_merge_file(struct wg_profile *profile, struct wg_sql *sql)
{
    struct wg_profile_files *files = profile->files;
    struct merge merge = {profile, files, &files->files[files->file_count - 1], .sql = sql};
    read_run(&merge);
    wg_profile_merge_program(profile, sql);
    read_processes(&merge);
    wg_profile_merge_call_sites(profile, sql);
    wg_profile_merge_operations(profile, sql);
    read_devices(&merge);
    read_cubins(&merge);
    read_sources(&merge);
    read_codes(&merge);
    read_classes(&merge);
    read_recordings(&merge);
    read_notes(&merge);
    wg_profile_merge_trials(profile, sql);
    wg_map_clear(&merge.codes, destroy_code);
}
