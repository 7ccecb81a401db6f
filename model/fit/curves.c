/* Picks from the samples the curves that tell most about a GPU. */
#include <math.h>
#include <string.h>

#include "base/compare.h"
#include "base/memory.h"
#include "base/trace.h"
#include "model/calibration.h"

struct reading {
    double x;
    double amount; /* y is amount / time, or time / amount for a latency. */
};

static double accesses(const struct wg_probe *probe)
{
    return (double)probe->blocks * probe->repeats * probe->threads * probe->rounds *
           (probe->loads + probe->stores);
}

static double kilobytes(const struct wg_probe *probe)
{
    return accesses(probe) * probe->width_bytes / 1e3;
}

static struct reading by_warps(const struct wg_probe *probe)
{
    return (struct reading){probe->resident_blocks * probe->threads / (double)WG_LANES,
                            kilobytes(probe)};
}

static struct reading rounds_by_warps(const struct wg_probe *probe)
{
    return (struct reading){by_warps(probe).x, probe->rounds / 1e3};
}

static struct reading by_footprint(const struct wg_probe *probe)
{
    return (struct reading){ldexp(accesses(probe) * probe->width_bytes / probe->repeats, -20),
                            kilobytes(probe)};
}

static struct reading by_stride(const struct wg_probe *probe)
{
    return (struct reading){probe->loads ? probe->load_stride_bytes : probe->store_stride_bytes,
                            kilobytes(probe)};
}

static struct reading by_run(const struct wg_probe *probe)
{
    return (struct reading){probe->run_bytes, kilobytes(probe)};
}

static const struct plot {
    const char *title, *x_label, *y_label;
    struct reading (*read)(const struct wg_probe *probe);
    bool is_latency;
    struct {
        const char *name, *sweep;
        uint32_t loads, stores, width_bytes;
    } series[4];
} plots[] = {
    {"Copy bandwidth by occupancy",
     "warps per SM",
     "GB/s",
     by_warps,
     false,
     {{"1 float per thread", "obrecht", 1, 1, 4},
      {"2 floats", "obrecht", 2, 2, 4},
      {"4 floats", "obrecht", 4, 4, 4},
      {"16 floats", "obrecht", 16, 16, 4}}},
    {"Latency under load",
     "warps per SM",
     "ns per round",
     rounds_by_warps,
     true,
     {{"L2", "latency-l2", 1, 0, 4},
      {"DRAM", "latency-dram", 1, 0, 4},
      {"DRAM, with stores", "latency-dram", 1, 1, 4},
      {"DRAM, 4 loads", "latency-dram", 4, 0, 4}}},
    {"L2 capacity",
     "MiB reused",
     "GB/s",
     by_footprint,
     false,
     {{"read", "capacity", 4, 0, 16}, {"write", "capacity", 0, 4, 16}}},
    {"Strided floats in DRAM",
     "stride in bytes",
     "useful GB/s",
     by_stride,
     false,
     {{"loads", "stride-dram", 4, 0, 4}, {"stores", "store-stride-dram", 0, 4, 4}}},
    {"Strided floats in cache",
     "stride in bytes",
     "useful GB/s",
     by_stride,
     false,
     {{"loads from L1", "stride-l1", 4, 0, 4},
      {"loads from L2", "stride-l2", 4, 0, 4},
      {"stores to L2", "store-stride-l2", 0, 4, 4}}},
    {"Runs at random places",
     "run in bytes",
     "useful GB/s",
     by_run,
     false,
     {{"loads from L2", "gather-l2", 4, 0, 16},
      {"loads from DRAM", "gather-dram", 4, 0, 16},
      {"stores to L2", "scatter-l2", 0, 4, 16},
      {"stores to DRAM", "scatter-dram", 0, 4, 16}}},
};

static int by_x(const void *left, const void *right)
{
    const struct wg_curve_point *a = left, *b = right;
    return WG_COMPARE(a->x, b->x);
}

static struct wg_curve draw(const struct wg_calibration *calibration, const struct plot *plot,
                            size_t series)
{
    struct wg_curve curve = {plot->title, plot->x_label, plot->y_label, NULL, NULL, 0};
    for (size_t i = 0; i < calibration->sample_count; i++) {
        const struct wg_sample *sample = &calibration->samples[i];
        const struct wg_probe *probe = &sample->probe;
        if (strcmp(sample->sweep, plot->series[series].sweep) != 0 ||
            probe->loads != plot->series[series].loads ||
            probe->stores != plot->series[series].stores ||
            probe->width_bytes != plot->series[series].width_bytes)
            continue;
        /* A few warps load so little that L2 still has it from their last launch. */
        if (plot->is_latency && strstr(sample->sweep, "dram") &&
            1e3 * kilobytes(probe) < calibration->device.l2_bytes)
            continue;
        struct reading reading = plot->read(probe);
        double power = plot->is_latency ? -1 : 1;
        *WG_APPEND(curve.points, curve.point_count) =
            (struct wg_curve_point){reading.x, pow(reading.amount / sample->time_us, power),
                                    pow(reading.amount / sample->fitted_us, power)};
    }
    return curve;
}

struct wg_curve *wg_calibration_curves(const struct wg_calibration *calibration, size_t *count)
{
    struct wg_curve *curves = NULL;
    *count = 0;
    for (const struct plot *plot = plots; plot < plots + WG_COUNT(plots); plot++) {
        for (size_t series = 0; series < WG_COUNT(plot->series) && plot->series[series].name;
             series++) {
            struct wg_curve curve = draw(calibration, plot, series);
            if (curve.point_count == 0)
                continue;
            qsort(curve.points, curve.point_count, sizeof *curve.points, by_x);
            curve.series = wg_format("%s", plot->series[series].name);
            *WG_APPEND(curves, *count) = curve;
        }
    }
    return curves;
}

void wg_curves_destroy(struct wg_curve *curves, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(curves[i].series);
        free(curves[i].points);
    }
    free(curves);
}
