#include "record/checkup.h"

#include <dlfcn.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "db/calibration.h"
#include "microbench/gpu.h"
#include "record/pass.h"
#include "record/toolkit.h"

enum { SPOOL_MIB = 256 };

/* Takes over the text. */
static void add(struct wg_checkup *checkup, const char *topic, enum wg_health health, char *text)
{
    struct wg_check *check = WG_APPEND(checkup->checks, checkup->count);
    check->topic = topic;
    check->health = health;
    check->text = text;
}

/* Returns whether there was an error, and destroys it. */
static bool add_error(struct wg_checkup *checkup, const char *topic, enum wg_health health,
                      struct wg_error *error)
{
    if (!error)
        return false;
    add(checkup, topic, health, wg_format("%s", error->message));
    wg_error_destroy(error);
    return true;
}

static void check_collectors(struct wg_checkup *checkup)
{
    for (enum wg_installed_part part = 0; part < WG_PARTS; part++) {
        WG_AUTO_FREE char *path = NULL;
        if (add_error(checkup, "collectors", WG_BROKEN, wg_find_installed(part, &path)))
            return;
    }
    add(checkup, "collectors", WG_HEALTHY, wg_format("all installed"));
}

static struct wg_error *try_loading(const char *path)
{
    if (dlopen(path, RTLD_LAZY | RTLD_LOCAL))
        return NULL;
    return wg_error_create("cannot load %s; install it again", dlerror());
}

static void check_library(struct wg_checkup *checkup, enum wg_vendor_library library,
                          int driver_version)
{
    bool is_cupti = library == WG_LIBRARY_CUPTI;
    const char *topic = is_cupti ? "CUPTI" : "Sanitizer";
    WG_AUTO_FREE char *path = NULL;
    struct wg_error *error = wg_find_vendor_library(library, driver_version, &path);
    error = error ? error : try_loading(path);
    error = is_cupti ? error : wg_error_wrap(error, "accesses cannot be traced");
    if (!add_error(checkup, topic, is_cupti ? WG_BROKEN : WG_DEGRADED, error))
        add(checkup, topic, WG_HEALTHY, wg_format("%s", path));
}

static void check_toolkit(struct wg_checkup *checkup, int driver_version)
{
    int version;
    WG_AUTO_FREE char *root = wg_find_toolkit(driver_version, &version);
    if (root)
        add(checkup, "toolkit", WG_HEALTHY,
            wg_format("CUDA %d.%d in %s", version / 1000, version % 1000 / 10, root));
    else
        add(checkup, "toolkit", WG_DEGRADED,
            wg_format("none was found that suits the driver and this build; set CUDA_HOME"));
}

static void check_ptxas(struct wg_checkup *checkup, int driver_version)
{
    char *path = wg_find_ptxas_for(driver_version);
    add(checkup, "ptxas", path ? WG_HEALTHY : WG_DEGRADED,
        path ? path
             : wg_format("not found, so the driver compiles the cures that are tried, one at a "
                         "time; set CUDA_HOME to a toolkit that has bin/ptxas"));
}

/* Asks the driver itself, which needs no context for this. */
static void check_compute_modes(struct wg_checkup *checkup)
{
    enum { COMPUTE_MODE = 20, SHARED = 0, PROHIBITED = 2 };
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NODELETE);
    if (!driver)
        return;
    int (*start)(unsigned) = dlsym(driver, "cuInit");
    int (*get_count)(int *) = dlsym(driver, "cuDeviceGetCount");
    int (*get_attribute)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");
    int count = 0, shared_count = 0;
    if (!start || !get_count || !get_attribute || start(0) || get_count(&count))
        count = 0;
    for (int ordinal = 0, mode; ordinal < count && !get_attribute(&mode, COMPUTE_MODE, ordinal);
         ordinal++) {
        if (mode == SHARED)
            shared_count++;
        else if (mode == PROHIBITED)
            add(checkup, "sharing", WG_DEGRADED,
                wg_format("the compute mode of GPU %d lets no program use it; an administrator can "
                          "change that with 'nvidia-smi -c DEFAULT'",
                          ordinal));
        else
            add(checkup, "sharing", WG_DEGRADED,
                wg_format(
                    "the compute mode of GPU %d admits one process at a time, so snapshots "
                    "wait in the host's memory (--snapshot-memory) until the program ends. An "
                    "administrator can change that with 'nvidia-smi -c DEFAULT'",
                    ordinal));
    }
    if (count > 0 && shared_count == count)
        add(checkup, "sharing", WG_HEALTHY,
            wg_format("the compute mode lets snapshots be replayed while the program runs"));
    dlclose(driver);
}

/* The hexadecimal number after `key` in a file of /proc, or 0. */
static unsigned long long read_setting(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    WG_AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    unsigned long long value = 0;
    while (getline(&line, &capacity, file) > 0)
        if (strncmp(line, key, strlen(key)) == 0)
            value = strtoull(line + strlen(key), NULL, 16);
    fclose(file);
    return value;
}

static void check_permissions(struct wg_checkup *checkup)
{
    unsigned long long needed = 1ULL << CAP_SYS_ADMIN | 1ULL << CAP_PERFMON;
    if (read_setting("/proc/driver/nvidia/params", "RmProfilingAdminOnly:") &&
        !(read_setting("/proc/self/status", "CapEff:") & needed))
        add(checkup, "counters", WG_DEGRADED,
            wg_format("kept for administrators, so instructions may not be counted; times and "
                      "traces do not need them. An administrator can open them with the nvidia "
                      "module's option NVreg_RestrictProfilingToAdminUsers=0"));
    else
        add(checkup, "counters", WG_HEALTHY, wg_format("no restriction on this user was found"));
}

static void check_spool(struct wg_checkup *checkup)
{
    const char *folder = wg_temporary_folder();
    struct statvfs disk;
    if (access(folder, W_OK | X_OK) || statvfs(folder, &disk)) {
        add(checkup, "spool", WG_BROKEN,
            wg_format("cannot write in %s: %m; set TMPDIR to another folder", folder));
        return;
    }
    unsigned long long free_mib = disk.f_bavail * disk.f_frsize >> 20;
    add(checkup, "spool", free_mib < SPOOL_MIB ? WG_DEGRADED : WG_HEALTHY,
        wg_format("%llu MiB free in %s%s", free_mib, folder,
                  free_mib < SPOOL_MIB ? ", which traces may fill; set TMPDIR to another folder"
                                       : ""));
}

static void check_gpu(struct wg_checkup *checkup, int ordinal, const char *store)
{
    struct wg_device device;
    if (add_error(checkup, "GPU", WG_BROKEN, wg_gpu_describe(ordinal, &device)))
        return;
    add(checkup, "GPU", WG_HEALTHY,
        wg_format("%d: %s, sm_%u", ordinal, device.name, device.architecture));
    struct wg_calibration *calibration = NULL;
    struct wg_error *error = wg_calibration_find(store, &device, &calibration);
    if (add_error(checkup, "calibration", WG_BROKEN,
                  wg_error_wrap(error, "move the store away, or name another with --calibration")))
        return;
    if (calibration)
        add(checkup, "calibration", WG_HEALTHY, wg_format("in %s", store));
    else
        add(checkup, "calibration", WG_DEGRADED,
            wg_format("none in %s; run 'warpgauge calibrate --device %d' while the GPU is idle, "
                      "or the first profile will",
                      store, ordinal));
    wg_calibration_destroy(calibration);
}

struct wg_checkup wg_checkup_run(const char *calibration_store)
{
    struct wg_checkup checkup = {0};
    int version = 0, gpu_count = 0;
    if (add_error(&checkup, "driver", WG_BROKEN, wg_driver_version(&version))) {
        version = INT_MAX; /* No toolkit is too new for a driver that is yet to come. */
    } else {
        add(&checkup, "driver", WG_HEALTHY,
            wg_format("supports CUDA %d.%d", version / 1000, version % 1000 / 10));
        check_permissions(&checkup);
        check_compute_modes(&checkup);
        if (add_error(&checkup, "GPU", WG_BROKEN, wg_gpu_count(&gpu_count)))
            gpu_count = 0;
    }
    for (int ordinal = 0; ordinal < gpu_count; ordinal++)
        check_gpu(&checkup, ordinal, calibration_store);
    check_toolkit(&checkup, version);
    check_ptxas(&checkup, version);
    check_library(&checkup, WG_LIBRARY_CUPTI, version);
    check_library(&checkup, WG_LIBRARY_SANITIZER, version);
    check_collectors(&checkup);
    check_spool(&checkup);
    return checkup;
}

void wg_checkup_clear(struct wg_checkup *checkup)
{
    for (size_t i = 0; i < checkup->count; i++)
        free(checkup->checks[i].text);
    free(checkup->checks);
    *checkup = (struct wg_checkup){0};
}
