#include "microbench/sweep.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/trace.h"

struct wg_sweep_plan wg_sweep_plan_create(const struct wg_device *device, uint32_t buffer_bytes)
{
    uint64_t dram_bytes = 10ULL * device->l2_bytes;
    dram_bytes = dram_bytes < 128ULL * WG_MIB ? 128ULL * WG_MIB : dram_bytes;
    struct wg_sweep_plan plan = {
        .device = device,
        .buffer_bytes = buffer_bytes,
        .dram_bytes = dram_bytes < buffer_bytes ? (uint32_t)dram_bytes : buffer_bytes,
        .l2_bytes = 1U << (31 - __builtin_clz(device->l2_bytes / 4)),
    };
#define RUN(name) wg_sweep_##name(&plan);
    WG_EACH_SWEEP(RUN)
    return plan;
}

struct wg_probe wg_probe_stream(uint32_t loads, uint32_t stores, uint32_t width_bytes)
{
    return (struct wg_probe){
        .kind = WG_PROBE_STREAM,
        .repeats = 1,
        .threads = 256,
        .rounds = 1,
        .width_bytes = width_bytes,
        .loads = loads,
        .load_stride_bytes = width_bytes,
        .stores = stores,
        .store_stride_bytes = width_bytes,
    };
}

/* What one thread spans in one round, on one side. Accesses with a step share one record. */
static uint64_t side_bytes(uint32_t count, uint32_t stride_bytes, uint32_t step_bytes)
{
    return (uint64_t)(step_bytes && count ? 1 : count) * stride_bytes;
}

static uint64_t thread_rounds(const struct wg_sweep_plan *plan, const struct wg_probe *probe,
                              uint64_t bytes)
{
    uint64_t in = side_bytes(probe->loads, probe->load_stride_bytes, probe->load_step_bytes);
    uint64_t out = side_bytes(probe->stores, probe->store_stride_bytes, probe->store_step_bytes);
    uint64_t wanted = bytes / MAX(in + out, 1);
    in = probe->load_window_bytes ? 0 : in;
    out = probe->store_window_bytes ? 0 : out;
    uint64_t widest = in > out ? in : out;
    return widest && wanted * widest > plan->buffer_bytes ? plan->buffer_bytes / widest : wanted;
}

static void lay_out(uint64_t threads, uint32_t rounds, uint32_t stride_bytes, uint32_t window_bytes,
                    uint32_t *step_bytes, uint32_t *advance_bytes)
{
    if (!*advance_bytes)
        *advance_bytes = (uint32_t)(threads * stride_bytes);
    if (!*step_bytes)
        *step_bytes = window_bytes ? window_bytes : (uint32_t)(threads * rounds * stride_bytes);
}

static struct wg_probe laid_out(struct wg_probe probe)
{
    uint64_t threads = (uint64_t)probe.blocks * probe.threads;
    lay_out(threads, probe.rounds, probe.load_stride_bytes, probe.load_window_bytes,
            &probe.load_step_bytes, &probe.load_advance_bytes);
    lay_out(threads, probe.rounds, probe.store_stride_bytes, probe.store_window_bytes,
            &probe.store_step_bytes, &probe.store_advance_bytes);
    return probe;
}

struct wg_probe wg_probe_spanning(const struct wg_sweep_plan *plan, struct wg_probe probe,
                                  uint64_t bytes)
{
    uint64_t blocks = thread_rounds(plan, &probe, bytes) / probe.threads / probe.rounds;
    probe.blocks = blocks ? (uint32_t)blocks : 1;
    return laid_out(probe);
}

struct wg_probe wg_probe_looping(const struct wg_sweep_plan *plan, struct wg_probe probe,
                                 uint64_t bytes)
{
    enum { MOST_ROUNDS = 400 };
    probe.blocks = probe.resident_blocks * plan->device->sm_count;
    uint64_t rounds = thread_rounds(plan, &probe, bytes) / probe.threads / probe.blocks;
    probe.rounds = rounds < 1 ? 1 : rounds > MOST_ROUNDS ? MOST_ROUNDS : (uint32_t)rounds;
    return laid_out(probe);
}

static uint64_t walked_bytes(const struct wg_probe *probe, uint32_t stride_bytes,
                             uint32_t pitch_bytes, uint32_t advance_bytes)
{
    return wg_probe_columns(probe) * stride_bytes + (wg_probe_rows(probe) - 1) * pitch_bytes +
           (probe->rounds - 1ULL) * advance_bytes;
}

uint64_t wg_probe_span_bytes(const struct wg_probe *p)
{
    bool gathers = p->kind == WG_PROBE_GATHER, scatters = p->run_bytes && !gathers;
    uint64_t in = 0, out = 0;
    if (p->loads)
        in = p->load_shift_bytes + (gathers ? 0 : wg_probe_load_offset(p, p->loads - 1)) +
             (p->load_window_bytes ? p->load_window_bytes
                                   : walked_bytes(p, p->load_stride_bytes, p->load_pitch_bytes,
                                                  p->load_advance_bytes));
    if (p->stores)
        out = p->store_shift_bytes + (scatters ? 0 : (p->stores - 1ULL) * p->store_step_bytes) +
              (p->store_window_bytes ? p->store_window_bytes
                                     : walked_bytes(p, p->store_stride_bytes, p->store_pitch_bytes,
                                                    p->store_advance_bytes));
    return in > out ? in : out;
}

void wg_sweep_plan_add(struct wg_sweep_plan *plan, struct wg_probe probe)
{
    enum { MOST_GRID_ROWS = 65535 };
    if ((probe.block_x && probe.blocks / probe.grid_x > MOST_GRID_ROWS) ||
        probe.resident_blocks * probe.threads > plan->device->warps_per_sm * WG_LANES ||
        probe.resident_blocks > plan->device->blocks_per_sm ||
        wg_probe_span_bytes(&probe) > (uint64_t)plan->buffer_bytes + WG_PROBE_SLACK_BYTES)
        return;
    struct wg_sample *sample = WG_APPEND(plan->samples, plan->sample_count);
    snprintf(sample->sweep, sizeof sample->sweep, "%s", plan->sweep);
    sample->probe = probe;
}
