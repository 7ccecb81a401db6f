#include "cli/calibration_summary.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/terminal.h"
#include "model/traffic/usage.h"

/* The best that a plain stream through DRAM reached. */
static double best_gb_per_s(const struct wg_calibration *calibration, bool loads, bool stores)
{
    double best = 0;
    for (size_t i = 0; i < calibration->sample_count; i++) {
        const struct wg_sample *sample = &calibration->samples[i];
        const struct wg_probe *p = &sample->probe;
        double bytes = (double)p->blocks * p->threads * (p->loads + p->stores) * p->width_bytes;
        if (strcmp(sample->sweep, "size") == 0 && (p->loads > 0) == loads &&
            (p->stores > 0) == stores && (!loads || !stores || p->loads == p->stores))
            best = fmax(best, bytes / sample->time_us / 1e3);
    }
    return best;
}

static void print_memory(const struct wg_calibration *calibration, FILE *out)
{
    const struct wg_device *device = &calibration->device;
    const struct wg_parameters *p = calibration->parameters;
    double ghz = device->clock_khz / 1e6, shares = ghz * device->sm_count;
    double sector = WG_SECTOR_BYTES * shares;
    double lone_read = p->dram_read_cycles + p->dram_read_lone_cycles;
    fprintf(out,
            "  DRAM      %.0f GB/s read, %.0f written, %.0f copied; %.0f random reads per ns\n",
            best_gb_per_s(calibration, true, false), best_gb_per_s(calibration, false, true),
            best_gb_per_s(calibration, true, true), shares / lone_read);
    fprintf(out, "  L2        %.0f GB/s read, %.0f GB/s written; %.0f partial sectors per ns\n",
            2 * sector / p->l2_read_cycles, sector / p->l2_write_sector_cycles,
            shares / (p->l2_write_sector_cycles + p->l2_write_partial_cycles));
    fprintf(out, "            keeps data reused within %.0f MiB, of its %.0f MiB\n",
            ldexp(device->l2_bytes * p->l2_capacity_share, -20), ldexp(device->l2_bytes, -20));
    fprintf(out, "  L1        %.0f bytes or %.1f lines per cycle and SM\n",
            WG_LINE_BYTES / p->l1_cycles, 1 / (p->l1_cycles * p->l1_tag_cycles));
    fprintf(out, "  Latency   %.0f ns from L1, %.0f ns from L2, %.0f ns from idle DRAM\n",
            p->l1_latency / ghz, p->l2_latency / ghz, p->dram_latency / ghz);
    fprintf(out, "  Atomics   %.0f per ns when scattered, %.2f per ns on one address\n",
            shares / p->atomic_sector_cycles, ghz / (p->hot_pass_cycles + p->hot_sector_cycles));
}

static void print_sm(const struct wg_device *device, const struct wg_parameters *p, FILE *out)
{
    enum { FLOP_PER_FMA = 2 };
    double ghz = device->clock_khz / 1e6;
    double tflops = ghz * device->sm_count * WG_SCHEDULERS * WG_LANES * FLOP_PER_FMA / 1e3;
    fprintf(out, "  Shared    %.0f bytes per cycle and SM, after %.0f ns\n",
            WG_LINE_BYTES / p->l1_cycles, p->shared_latency / ghz);
    fprintf(out, "  Compute   %.1f TFLOP/s in FP32, %.1f in FP64\n",
            tflops / fmax(1, p->fp32_cycles / 2), tflops / p->fp64_cycles);
    fprintf(out, "  Launch    %.1f us, and %.2f ns per block\n", p->launch_cycles / ghz / 1e3,
            p->dispatch_cycles / ghz / device->sm_count);
}

void wg_calibration_print(const struct wg_calibration *calibration, FILE *out)
{
    const struct wg_device *device = &calibration->device;
    WG_AUTO_FREE char *name = wg_terminal_text(device->name);
    fprintf(out, "%s: sm_%u, %u SMs at %.2f GHz\n", name, device->architecture, device->sm_count,
            device->clock_khz / 1e6);
    print_memory(calibration, out);
    print_sm(device, calibration->parameters, out);
    const struct wg_host_costs *host = &calibration->host;
    if (host->launch_call_us > 0)
        fprintf(out,
                "  Host      %.0f GB/s to the GPU, %.0f back; a launch every %.1f us with waits,\n"
                "            %.1f us without, and %.1f us in a graph\n",
                host->to_device_bytes_per_us / 1e3, host->to_host_bytes_per_us / 1e3,
                host->waited_launch_us, fmax(host->launch_call_us, host->queued_launch_us),
                host->graph_launch_us);
    double error = 0, close = 0, count = calibration->sample_count;
    for (size_t i = 0; i < calibration->sample_count; i++) {
        double own = fabs(calibration->samples[i].fitted_us / calibration->samples[i].time_us - 1);
        error += own;
        close += own <= 0.1;
    }
    fprintf(out, "  Fit       %.1f%% mean error over %.0f probes; %.0f%% of them within 10%%\n",
            100 * error / count, count, 100 * close / count);
}

void wg_calibration_print_constants(const struct wg_calibration *calibration, FILE *out)
{
    for (size_t i = 0; i < WG_PARAMETER_COUNT; i++) {
        const struct wg_parameter_description *own = &wg_parameter_descriptions[i];
        fprintf(out, "  %-26s%9.2f %-10s from '%s'\n      %s.\n", own->name,
                calibration->parameters->all[i], own->unit, own->sweep, own->meaning);
    }
}
