#include "microbench/microbench.h"

#include <math.h>

#include "microbench/gpu.h"
#include "microbench/host.h"
#include "microbench/stopwatch.h"
#include "microbench/sweep.h"

/* The whole plan runs several times over, so that a passing disturbance spoils at most one timing
 * of any probe. The first pass only finds how many launches each needs, and warms the clocks. */
enum { PASSES = 4, TIMED_PASSES = PASSES - 1, MOST_LAUNCHES = 24 };

static const double TIMING_US = 300;
static const double NOISY_SPREAD = 0.05;

struct timings {
    double pass_us[PASSES];
    struct wg_fitting fitting;
};

static struct wg_error *time_all(const struct wg_stopwatch *stopwatch,
                                 const struct wg_sweep_plan *plan, wg_microbench_progress *progress,
                                 struct timings *timings)
{
    for (unsigned pass = 0; pass < PASSES; pass++) {
        for (size_t i = 0; i < plan->sample_count; i++) {
            const struct wg_sample *sample = &plan->samples[i];
            struct timings *own = &timings[i];
            progress(pass * plan->sample_count + i, PASSES * plan->sample_count, sample->sweep);
            double launches = pass && !sample->probe.alone
                                  ? fmin(ceil(TIMING_US / own->pass_us[0]), MOST_LAUNCHES)
                                  : 1;
            if (pass == 0)
                WG_TRY(wg_fitting_find(stopwatch->device, &sample->probe, stopwatch->census,
                                       &own->fitting));
            WG_TRY(wg_stopwatch_time(stopwatch, &sample->probe, &own->fitting, (uint32_t)launches,
                                     &own->pass_us[pass]));
        }
    }
    return NULL;
}

static void summarise(const struct timings *timings, struct wg_sample *sample)
{
    _Static_assert(TIMED_PASSES == 3, "the median below is of three");
    const double *us = timings->pass_us + 1;
    double least = fmin(us[0], fmin(us[1], us[2])), most = fmax(us[0], fmax(us[1], us[2]));
    sample->time_us = us[0] + us[1] + us[2] - least - most;
    sample->spread = (most - least) / sample->time_us;
    sample->probe.resident_blocks = timings->fitting.resident_blocks;
    sample->probe.carveout_bytes = timings->fitting.carveout_bytes;
}

static void note_noise(const struct wg_sweep_plan *plan, struct wg_notes *notes)
{
    size_t noisy = 0;
    for (size_t i = 0; i < plan->sample_count; i++)
        noisy += plan->samples[i].spread > NOISY_SPREAD;
    if (noisy * 10 > plan->sample_count)
        wg_notes_add(notes,
                     "The samples are noisy: %zu of %zu varied by over %.0f%% between passes. "
                     "Calibrate again when the GPU is idle and cool.",
                     noisy, plan->sample_count, 100 * NOISY_SPREAD);
}

/* Our own context takes some hundred MiB; much more than that belongs to someone else. */
static struct wg_error *note_other_users(struct wg_notes *notes)
{
    size_t free_bytes, total_bytes;
    WG_TRY_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes), "open the GPU");
    size_t used_mib = (total_bytes - free_bytes) / WG_MIB;
    if (used_mib > 1000)
        wg_notes_add(notes,
                     "The GPU is busy: %zu MiB of it were in use. If that work ran during "
                     "calibration, predictions are too slow.",
                     used_mib);
    return NULL;
}

struct wg_error *wg_microbench_run(int ordinal, wg_microbench_progress *progress,
                                   struct wg_sample **samples, size_t *sample_count,
                                   struct wg_host_costs *host, struct wg_notes *notes)
{
    struct wg_device device;
    WG_TRY(wg_gpu_describe(ordinal, &device));
    WG_TRY_CUDA(cudaSetDevice(ordinal), "open the GPU");
    WG_TRY(note_other_users(notes));
    WG_CLEANUP(wg_stopwatch_close) struct wg_stopwatch stopwatch = {0};
    WG_TRY(wg_stopwatch_open(&device, &stopwatch));
    WG_TRY(wg_measure_host(&stopwatch, host));

    struct wg_sweep_plan plan = wg_sweep_plan_create(&device, stopwatch.buffer_bytes);
    WG_AUTO_FREE struct timings *timings = wg_allocate(plan.sample_count, sizeof *timings);
    struct wg_error *error = time_all(&stopwatch, &plan, progress, timings);
    if (error) {
        free(plan.samples);
        return error;
    }
    for (size_t i = 0; i < plan.sample_count; i++)
        summarise(&timings[i], &plan.samples[i]);
    note_noise(&plan, notes);
    *samples = plan.samples;
    *sample_count = plan.sample_count;
    return NULL;
}
