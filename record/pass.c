#include "record/pass.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "collector/spool/format.h"
#include "record/toolkit.h"

const char *wg_temporary_folder(void)
{
    const char *named = getenv("TMPDIR");
    return named && named[0] ? named : "/tmp";
}

static struct wg_error *make_folder(struct wg_pass_run *run, const char *kept_in)
{
    const char *parent = kept_in ? kept_in : wg_temporary_folder();
    WG_AUTO_FREE char *folder =
        kept_in ? wg_format("%s/%s", parent, run->pass == WG_PASS_CUPTI ? "cupti" : "trace")
                : wg_format("%s/" WG_FOLDER_PREFIX "XXXXXX", parent);
    if (kept_in)
        mkdir(kept_in, S_IRWXU);
    bool is_made = kept_in ? mkdir(folder, S_IRWXU) == 0 : mkdtemp(folder) != NULL;
    /* Absolute, as the program may change its folder. */
    run->spool_folder = is_made ? realpath(folder, NULL) : NULL;
    run->keeps_spool = kept_in != NULL;
    return run->spool_folder ? NULL
                             : wg_error_from_errno("cannot make a spool folder in %s", parent);
}

static struct wg_error *find_library(enum wg_vendor_library library, char path[WG_LIBRARY_BYTES])
{
    int driver_version;
    WG_AUTO_FREE char *found = NULL;
    WG_TRY(wg_driver_version(&driver_version));
    WG_TRY(wg_find_vendor_library(library, driver_version, &found));
    snprintf(path, WG_LIBRARY_BYTES, "%s", found);
    return NULL;
}

struct wg_error *wg_pass_prepare(enum wg_pass pass, const char *kept_in, struct wg_pass_run *run)
{
    *run = (struct wg_pass_run){pass, .config.version = WG_SPOOL_VERSION};
    bool is_first = pass == WG_PASS_CUPTI;
    WG_AUTO_FREE char *nvtx = NULL;
    WG_TRY(is_first ? find_library(WG_LIBRARY_CUPTI, run->config.cupti_library)
                    : find_library(WG_LIBRARY_SANITIZER, run->config.sanitizer_library));
    WG_TRY(wg_find_installed(is_first ? WG_PART_CUPTI : WG_PART_TRACE, &run->collector));
    WG_TRY(wg_find_installed(WG_PART_NVTX, &nvtx));
    snprintf(run->config.nvtx_library, WG_LIBRARY_BYTES, "%s", nvtx);
    return make_folder(run, kept_in);
}

struct wg_error *wg_pass_prepare_replay(struct wg_pass_run *run, bool traces)
{
    char *program;
    if (traces)
        WG_TRY(find_library(WG_LIBRARY_SANITIZER, run->config.sanitizer_library));
    WG_TRY(wg_find_installed(WG_PART_REPLAY, &program));
    run->replay = (struct wg_broker_options){run->spool_folder, .replay_program = program};
    return NULL;
}

void wg_pass_clear(struct wg_pass_run *run)
{
    wg_broker_destroy(run->broker);
    DIR *folder = run->spool_folder && !run->keeps_spool ? opendir(run->spool_folder) : NULL;
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) {
        closedir(folder);
        rmdir(run->spool_folder);
    }
    free(run->spool_folder);
    free(run->collector);
    free(run->targets);
    free((char *)run->replay.replay_program);
    *run = (struct wg_pass_run){0};
}

static size_t count_files(const struct wg_pass_run *run, const char *prefix)
{
    size_t count = 0;
    DIR *folder = opendir(run->spool_folder);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        count += strncmp(entry->d_name, prefix, strlen(prefix)) == 0;
    if (folder)
        closedir(folder);
    return count;
}

static bool is_done(void *context)
{
    const struct wg_pass_run *run = context;
    size_t awaited = MAX(run->config.target_count, 1);
    return count_files(run, WG_DONE_PREFIX) >= awaited;
}

void wg_pass_add_target(struct wg_pass_run *run, const struct wg_planned_class *class)
{
    const struct wg_target_row *row = &class->target;
    *WG_APPEND(run->targets, run->config.target_count) = (struct wg_planned_launch){
        .shape = class->row.shape,
        .code = class->row.code,
        .expected_line_accesses = row->expected_line_accesses,
        .class_id = row->class_id,
        .ordinal = row->ordinal,
        .variant = row->variant,
        .flags = row->flags | (run->config.will_kill ? WG_TARGET_STAY_PATCHED : 0),
        .rank = row->rank,
        .registers = class->row.geometry.registers,
        .shared_bytes = class->row.geometry.shared_bytes,
    };
}

static struct wg_error *write_config(const struct wg_pass_run *run)
{
    WG_AUTO_FREE char *path = wg_format("%s/" WG_CONFIG_FILE, run->spool_folder);
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    FILE *file = fopen(path, "wbe");
    umask(mask);
    if (!file)
        return wg_error_from_errno("cannot write in %s", run->spool_folder);
    fwrite(&run->config, sizeof run->config, 1, file);
    if (run->targets)
        fwrite(run->targets, sizeof *run->targets, run->config.target_count, file);
    bool has_failed = ferror(file);
    if (fclose(file) || has_failed)
        return wg_error_from_errno("cannot write in %s", run->spool_folder);
    return NULL;
}

struct wg_error *wg_pass_execute(struct wg_pass_run *run, struct wg_child child,
                                 struct wg_outcome *outcome)
{
    WG_TRY(write_config(run));
    if (run->replay.handler.handle)
        WG_TRY(wg_broker_start(&run->replay, &run->broker));
    WG_AUTO_FREE char *spool = wg_format(WG_SPOOL_VARIABLE "=%s", run->spool_folder);
    WG_AUTO_FREE char *injection = wg_format("CUDA_INJECTION64_PATH=%s", run->collector);
    WG_AUTO_FREE char *nvtx = wg_format("NVTX_INJECTION64_PATH=%s", run->config.nvtx_library);
    child.variables = (char *[]){spool, injection, nvtx, NULL};
    child.is_done = run->config.will_kill ? is_done : NULL;
    child.context = run;
    struct wg_error *error = wg_child_run(&child, outcome);
    int interruption = run->broker ? wg_broker_finish(run->broker, outcome->interruption) : 0;
    outcome->interruption = interruption ? interruption : outcome->interruption;
    outcome->is_cut_short = interruption != 0;
    return error;
}
