#include "db/profile.h"

#include <sys/stat.h>

#include "base/compare.h"
#include "base/hash.h"
#include "db/limits.h"
#include "db/packing.h"
#include "db/profile_files.h"
#include "model/calibration.h"

static bool is_first_mention(struct wg_map **seen, const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return true;
    uint64_t key = wg_hash(WG_HASH_START, &status.st_dev, sizeof status.st_dev);
    key = wg_hash(key, &status.st_ino, sizeof status.st_ino);
    return !wg_map_find(*seen, key) && wg_map_add(seen, key, seen);
}

static struct wg_error *add_file(struct wg_profile *profile, const char *path)
{
    WG_APPEND(profile->files->files, profile->files->file_count)->path = wg_format("%s", path);
    struct wg_sql sql;
    wg_profile_file_open(path, &sql);
    wg_profile_merge_file(profile, &sql);
    wg_profile_merge_launches(profile, &sql);
    return wg_profile_file_close(path, &sql);
}

static int compare_starts(const void *left, const void *right)
{
    const struct wg_recorded_operation *a = left, *b = right;
    return WG_COMPARE(a->operation.start_ns, b->operation.start_ns);
}

struct wg_error *wg_profile_open(const char *const *paths, size_t path_count,
                                 struct wg_profile **opened)
{
    struct wg_profile *profile = wg_allocate(1, sizeof *profile);
    profile->files = wg_allocate(1, sizeof *profile->files);
    profile->complete = true;
    struct wg_map *seen = NULL;
    struct wg_error *error = path_count ? NULL : wg_error_create("no profile was named");
    for (size_t i = 0; i < path_count && !error; i++)
        if (is_first_mention(&seen, paths[i]))
            error = add_file(profile, paths[i]);
    wg_map_clear(&seen, NULL);
    if (error) {
        wg_profile_close(profile);
        return error;
    }
    profile->path = profile->files->files[0].path;
    wg_profile_sum_launches(profile);
    if (profile->operations)
        qsort(profile->operations, profile->operation_count, sizeof *profile->operations,
              compare_starts);
    *opened = profile;
    return NULL;
}

static void destroy_cubin(void *cubin)
{
    free(((struct wg_cubin *)cubin)->bytes);
    free(cubin);
}

static void clear_file(struct wg_file *file)
{
    for (size_t i = 0; i < file->call_site_count; i++) {
        free((char *)file->call_sites[i].api);
        free((char *)file->call_sites[i].file);
        free((char *)file->call_sites[i].nvtx_range);
    }
    free(file->call_sites);
    free(file->path);
    free(file->classes);
    free(file->processes);
    free(file->launches);
}

static void clear_program(struct wg_program *program)
{
    for (char **word = program->argv; word && *word; word++)
        free(*word);
    free(program->argv);
    free(program->folder);
    free(program->executable);
}

static void destroy_files(struct wg_profile_files *files, size_t class_count)
{
    for (size_t i = 0; i < class_count; i++) {
        struct wg_stored_class *stored = &files->classes[i];
        free(stored->counts.bytes);
        free(stored->samples.bytes);
        free(stored->context.bytes);
        free(stored->ranks);
        free(stored->durations_ns);
    }
    for (size_t i = 0; i < files->file_count; i++)
        clear_file(&files->files[i]);
    wg_map_clear(&files->classes_by_key, NULL);
    wg_map_clear(&files->cubins, destroy_cubin);
    free(files->classes);
    free(files->files);
    free(files);
}

void wg_profile_close(struct wg_profile *profile)
{
    if (!profile)
        return;
    destroy_files(profile->files, profile->class_count);
    for (size_t i = 0; i < profile->class_count; i++) {
        free(profile->classes[i].name);
        free(profile->classes[i].ranks);
        free(profile->classes[i].nvtx_range);
        free(profile->classes[i].trials);
        wg_notes_clear(&profile->classes[i].notes);
    }
    for (size_t i = 0; i < profile->source_count; i++) {
        free(profile->sources[i].path);
        free(profile->sources[i].text);
    }
    for (size_t i = 0; i < profile->device_count; i++)
        wg_calibration_destroy(profile->calibrations[i]);
    wg_notes_clear(&profile->notes);
    free(profile->calibrations);
    free(profile->devices);
    free(profile->classes);
    free(profile->sources);
    free(profile->command);
    free(profile->operations);
    clear_program(&profile->program);
    free(profile);
}

static struct wg_error *unpack(const struct wg_profile *profile, size_t index,
                               struct wg_recording *recording)
{
    const struct wg_class *class = &profile->classes[index];
    const struct wg_stored_class *stored = &profile->files->classes[index];
    const struct wg_file *file = &profile->files->files[stored->file];
    if (class->counted)
        WG_TRY(wg_counts_unpack(stored->counts, recording));
    if (!class->traced)
        return NULL;
    uint32_t ids[WG_LIMIT_PREDECESSORS] = {0};
    WG_TRY(wg_trace_unpack(stored->samples, &class->geometry, &recording->trace));
    WG_TRY(wg_context_unpack(stored->context, recording, ids));
    for (size_t i = 0; i < recording->predecessor_count; i++)
        if (ids[i] >= 1 && ids[i] <= file->class_count)
            recording->predecessors[i].launched = &profile->classes[file->classes[ids[i] - 1]];
    return NULL;
}

struct wg_error *wg_profile_load(const struct wg_profile *profile, size_t class_index,
                                 struct wg_recording *recording)
{
    *recording = (struct wg_recording){0};
    struct wg_error *error = unpack(profile, class_index, recording);
    if (error)
        wg_recording_clear(recording);
    else
        recording->trace.unsampled_blocks = 1 / profile->classes[class_index].traced_grid_share - 1;
    size_t file = profile->files->classes[class_index].file;
    return wg_error_wrap(error, "cannot read %s: the recording of %.80s is damaged",
                         profile->files->files[file].path, profile->classes[class_index].name);
}

static void clear_arguments(struct wg_arguments *arguments)
{
    free(arguments->bytes);
    free(arguments->layout);
}

void wg_recording_clear(struct wg_recording *recording)
{
    for (size_t i = 0; i < recording->region_count; i++)
        free(recording->regions[i].name);
    for (size_t i = 0; i < recording->predecessor_count; i++)
        clear_arguments(&recording->predecessors[i].arguments);
    clear_arguments(&recording->arguments);
    wg_trace_clear(&recording->trace);
    free(recording->counts);
    free(recording->regions);
    free(recording->predecessors);
    *recording = (struct wg_recording){0};
}
