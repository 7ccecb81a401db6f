#include "record/pass.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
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
                : wg_format("%s/warpgauge-XXXXXX", parent);
    if (kept_in)
        mkdir(kept_in, S_IRWXU);
    bool is_made = kept_in ? mkdir(folder, S_IRWXU) == 0 : mkdtemp(folder) != NULL;
    /* Absolute, as the program may change its folder. */
    run->spool_folder = is_made ? realpath(folder, NULL) : NULL;
    run->keeps_spool = kept_in != NULL;
    return run->spool_folder ? NULL
                             : wg_error_from_errno("cannot make a spool folder in %s", parent);
}

struct wg_error *wg_pass_prepare(enum wg_pass pass, const char *kept_in, struct wg_pass_run *run)
{
    *run = (struct wg_pass_run){pass, .config.version = WG_SPOOL_VERSION};
    bool is_first = pass == WG_PASS_CUPTI;
    int driver_version;
    WG_AUTO_FREE char *library = NULL, *nvtx = NULL;
    WG_TRY(wg_driver_version(&driver_version));
    WG_TRY(wg_find_collector(is_first ? "cupti" : "trace", &run->collector));
    WG_TRY(wg_find_collector("nvtx", &nvtx));
    WG_TRY(wg_find_vendor_library(is_first ? WG_LIBRARY_CUPTI : WG_LIBRARY_SANITIZER,
                                  driver_version, &library));
    snprintf(run->config.vendor_library, WG_PATH_BYTES, "%s", library);
    snprintf(run->config.nvtx_library, WG_PATH_BYTES, "%s", nvtx);
    return make_folder(run, kept_in);
}

void wg_pass_clear(struct wg_pass_run *run)
{
    DIR *folder = run->spool_folder && !run->keeps_spool ? opendir(run->spool_folder) : NULL;
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) {
        closedir(folder);
        rmdir(run->spool_folder);
    }
    free(run->spool_folder);
    free(run->collector);
    run->spool_folder = run->collector = NULL;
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
    size_t awaited = run->pass == WG_PASS_TRACE ? run->config.target_count : 1;
    return count_files(run, WG_DONE_PREFIX) >= awaited;
}

static struct wg_target target_of(const struct wg_planned_class *class, bool will_kill)
{
    const struct wg_target_row *row = &class->target;
    return (struct wg_target){
        .shape = class->row.shape,
        .code = class->row.code,
        .expected_line_accesses = row->expected_line_accesses,
        .class_id = row->class_id,
        .ordinal = row->ordinal,
        .variant = row->variant,
        .flags = row->flags | (will_kill ? WG_TARGET_STAY_PATCHED : 0),
        .rank = row->rank,
        .registers = class->row.geometry.registers,
        .shared_bytes = class->row.geometry.shared_bytes,
    };
}

static struct wg_error *write_config(struct wg_pass_run *run, const struct wg_plan *plan)
{
    WG_AUTO_FREE char *path = wg_format("%s/" WG_CONFIG_FILE, run->spool_folder);
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    FILE *file = fopen(path, "wbe");
    umask(mask);
    if (!file)
        return wg_error_from_errno("cannot write in %s", run->spool_folder);
    run->config.target_count = plan ? plan->target_count : 0;
    fwrite(&run->config, sizeof run->config, 1, file);
    for (size_t i = 0; plan && i < plan->class_count; i++) {
        struct wg_target target = target_of(&plan->classes[i], run->config.will_kill);
        if (target.class_id)
            fwrite(&target, sizeof target, 1, file);
    }
    bool has_failed = ferror(file);
    if (fclose(file) || has_failed)
        return wg_error_from_errno("cannot write in %s", run->spool_folder);
    return NULL;
}

struct wg_error *wg_pass_execute(struct wg_pass_run *run, const struct wg_plan *plan,
                                 struct wg_child child, struct wg_outcome *outcome)
{
    WG_TRY(write_config(run, plan));
    WG_AUTO_FREE char *spool = wg_format(WG_SPOOL_VARIABLE "=%s", run->spool_folder);
    WG_AUTO_FREE char *injection = wg_format("CUDA_INJECTION64_PATH=%s", run->collector);
    WG_AUTO_FREE char *nvtx = wg_format("NVTX_INJECTION64_PATH=%s", run->config.nvtx_library);
    child.variables = (char *[]){spool, injection, nvtx, NULL};
    child.is_done = run->config.will_kill ? is_done : NULL;
    child.context = run;
    return wg_child_run(&child, outcome);
}
