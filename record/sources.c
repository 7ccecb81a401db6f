#include "record/sources.h"

#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "analyzer/cubin/cubin.h"
#include "base/hash.h"
#include "base/memory.h"
#include "db/limits.h"

enum { MAX_VISITS = 200000 };

/* Copying a file changes its time, so only the size can rule one out. */
static enum wg_likeness compare_with(const struct wg_source_file *compiled, const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return WG_SOURCE_GONE;
    if (compiled->size && (uint64_t)status.st_size != compiled->size)
        return WG_SOURCE_CHANGED;
    return compiled->mtime_s && (uint64_t)status.st_mtime != compiled->mtime_s ? WG_SOURCE_RESTAMPED
                                                                               : WG_SOURCE_SAME;
}

static size_t common_ending(const char *a, const char *b)
{
    size_t length = 0, a_length = strlen(a), b_length = strlen(b);
    while (length < a_length && length < b_length &&
           a[a_length - 1 - length] == b[b_length - 1 - length])
        length++;
    return length;
}

/* The file of that name, anywhere below the folders, whose path ends most like the compiled one. */
static char *find_moved(const struct wg_source_file *compiled, const char *folders)
{
    WG_AUTO_FREE char *list = wg_format("%s", folders);
    WG_AUTO_FREE char **roots = wg_allocate(strlen(list) + 1, sizeof *roots);
    size_t count = 0, visits = 0;
    for (char *rest = list, *folder; (folder = strtok_r(rest, ",", &rest));)
        roots[count++] = folder;
    FTS *tree = count ? fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL) : NULL;
    const char *name = basename(compiled->path);
    char *best = NULL;
    for (FTSENT *entry; tree && visits++ < MAX_VISITS && (entry = fts_read(tree));) {
        if (strcmp(entry->fts_name, name) != 0 ||
            compare_with(compiled, entry->fts_path) < WG_SOURCE_RESTAMPED)
            continue;
        if (!best ||
            common_ending(entry->fts_path, compiled->path) > common_ending(best, compiled->path)) {
            free(best);
            best = wg_format("%s", entry->fts_path);
        }
    }
    if (tree)
        fts_close(tree);
    return best;
}

static char *read_text(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *text = wg_allocate(WG_LIMIT_SOURCE_BYTES + 1, 1);
    *size = fread(text, 1, WG_LIMIT_SOURCE_BYTES + 1, file);
    fclose(file);
    return text;
}

static void write_source(struct wg_writer *writer, const struct wg_source_file *compiled,
                         struct wg_source_search *search)
{
    enum wg_likeness likeness = compare_with(compiled, compiled->path);
    WG_AUTO_FREE char *moved = likeness < WG_SOURCE_RESTAMPED && search->folders
                                   ? find_moved(compiled, search->folders)
                                   : NULL;
    size_t size = 0;
    WG_AUTO_FREE char *text = moved || likeness >= WG_SOURCE_RESTAMPED
                                  ? read_text(moved ? moved : compiled->path, &size)
                                  : NULL;
    wg_write_source(writer, compiled->path, text, size);
    bool is_made_up = basename(compiled->path)[0] == '<'; /* Such as <string>. */
    if (!moved && likeness != WG_SOURCE_SAME && !is_made_up)
        wg_notes_add(&search->doubtful[likeness], "%s", compiled->path);
}

void wg_write_source_once(struct wg_writer *writer, const struct wg_source_file *file,
                          struct wg_source_search *search)
{
    uint64_t key = wg_hash(WG_HASH_START, file->path, strlen(file->path));
    if (!file->is_toolkit && !wg_map_find(search->seen, key) &&
        wg_map_add(&search->seen, key, search))
        write_source(writer, file, search);
}

void wg_write_sources_of(struct wg_writer *writer, struct wg_span cubin,
                         struct wg_source_search *search)
{
    struct wg_source_file *files;
    size_t count;
    struct wg_error *error = wg_cubin_source_files(cubin.bytes, cubin.size, &files, &count);
    if (error) {
        wg_error_destroy(error); /* The report meets the same problem, and says so. */
        return;
    }
    for (size_t i = 0; i < count; i++)
        wg_write_source_once(writer, &files[i], search);
    wg_source_files_destroy(files, count);
}

void wg_finish_sources(struct wg_writer *writer, struct wg_source_search *search)
{
    static const char *const troubles[] = {
        [WG_SOURCE_GONE] = "could not be found, so lines are given without their text; 'profile "
                           "--source-folders' finds a copy",
        [WG_SOURCE_CHANGED] = "changed after compiling, so lines are given without their text; "
                              "'profile --source-folders' finds a copy",
        [WG_SOURCE_RESTAMPED] = "had been saved or copied since compiling, with no change in size; "
                                "the text that is shown may differ",
    };
    for (size_t i = 0; i < WG_COUNT(troubles); i++) {
        struct wg_notes *paths = &search->doubtful[i];
        if (paths->count == 1)
            wg_write_note(writer, 0, WG_PASS_CUPTI, "%s %s.", paths->items[0], troubles[i]);
        else if (paths->count > 1)
            wg_write_note(writer, 0, WG_PASS_CUPTI, "%zu source files, such as %s, %s.",
                          paths->count, paths->items[0], troubles[i]);
        wg_notes_clear(paths);
    }
    wg_map_clear(&search->seen, NULL);
}
