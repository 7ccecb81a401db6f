#include "cli/calibrating.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/terminal.h"
#include "cli/refit.h"
#include "db/calibration.h"
#include "microbench/gpu.h"
#include "microbench/machine_code.h"
#include "microbench/microbench.h"

static const char ERASE_LINE[] = "\r\033[K";

static void show_progress(size_t done, size_t total, const char *sweep)
{
    size_t percent = 100 * done / total;
    if (done == 0 || percent == 100 * (done - 1) / total)
        return;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s  %3zu%%  %s", ERASE_LINE, percent, sweep);
    else if (percent % 25 == 0)
        fprintf(stderr, "  %zu%%\n", percent);
}

static struct wg_error *measure(int ordinal, struct wg_calibration *calibration)
{
    WG_AUTO_FREE char *name = wg_terminal_text(calibration->device.name);
    fprintf(stderr, "warpgauge: calibrating GPU %d, %s\n", ordinal, name);
    struct wg_error *error =
        wg_microbench_run(ordinal, show_progress, &calibration->samples, &calibration->sample_count,
                          &calibration->host, &calibration->notes);
    fputs(isatty(STDERR_FILENO) ? ERASE_LINE : "", stderr);
    WG_TRY(error);
    WG_TRY(wg_find_machine_code(calibration->device.architecture, calibration->samples,
                                calibration->sample_count, &calibration->code));
    fprintf(stderr, "  fitting the model to %zu samples\n", calibration->sample_count);
    WG_TRY(wg_fit_with_code(calibration));
    for (size_t i = 0; i < calibration->notes.count; i++)
        fprintf(stderr, "warpgauge: warning: %s\n", calibration->notes.items[i]);
    return NULL;
}

static void release_turn(const int *lock)
{
    if (*lock >= 0)
        close(*lock);
}

/* Two calibrations at once would measure each other. The lock is on the GPU's behalf, not the
 * store's, and ends with the process. Where none can be had, the check for noise still warns. */
static int take_turn(const struct wg_device *device)
{
    WG_AUTO_FREE char *path = wg_format("/tmp/warpgauge-%u-%s.lock", getuid(), device->uuid);
    int lock = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) {
        fputs("warpgauge: waiting for another calibration of this GPU to end\n", stderr);
        flock(lock, LOCK_EX);
    }
    return lock;
}

static struct wg_error *calibrate(const char *store, int ordinal, bool only_if_needed,
                                  struct wg_calibration **out)
{
    struct wg_device device;
    WG_TRY(wg_gpu_describe(ordinal, &device));
    WG_TRY(wg_calibration_save(store, NULL));
    WG_CLEANUP(release_turn) int lock = take_turn(&device);
    (void)lock;
    *out = NULL;
    if (only_if_needed)
        WG_TRY(wg_calibration_find(store, &device, out));
    if (*out)
        return NULL;

    struct wg_calibration *calibration = wg_allocate(1, sizeof *calibration);
    *calibration = (struct wg_calibration){.device = device, .created_unix_s = time(NULL)};
    struct wg_error *error = measure(ordinal, calibration);
    if (!error)
        error = wg_calibration_save(store, calibration);
    if (error)
        wg_calibration_destroy(calibration);
    else
        *out = calibration;
    return error;
}

struct wg_error *wg_calibrate(const char *store, int ordinal, struct wg_calibration **calibration)
{
    return calibrate(store, ordinal, false, calibration);
}

struct wg_error *wg_calibrate_if_needed(const char *store, const struct wg_device *device,
                                        struct wg_calibration **calibration)
{
    WG_TRY(wg_calibration_find(store, device, calibration));
    if (*calibration)
        return NULL;
    int count;
    WG_TRY(wg_gpu_count(&count));
    for (int ordinal = 0; ordinal < count; ordinal++) {
        struct wg_device visible;
        WG_TRY(wg_gpu_describe(ordinal, &visible));
        if (strcmp(visible.uuid, device->uuid) == 0)
            return calibrate(store, ordinal, true, calibration);
    }
    return wg_error_create("the program ran on a GPU that warpgauge does not see, the %s; check "
                           "CUDA_VISIBLE_DEVICES",
                           device->name);
}
