/* The table of kernels, and the model's account of each. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analyzer/findings/evidence.h"
#include "analyzer/formats/ranks.h"
#include "analyzer/formats/text/sections.h"
#include "analyzer/kernel_analysis.h"

enum { FIGURES_COLUMN = 29, INDENT = 2, SHAPES_SHOWN = 3 };

static bool has_namesake(const struct wg_report *report, const struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < report->kernel_count; i++)
        if (&report->kernels[i] != kernel && strcmp(report->kernels[i].label, kernel->label) == 0)
            return true;
    return false;
}

static void write_row(struct wg_page *page, const struct wg_report *report,
                      const struct wg_kernel_report *kernel)
{
    const struct wg_prediction *prediction = kernel->is_predicted ? &kernel->prediction : NULL;
    struct wg_joint_saving fixed = wg_joint_saving(kernel, WG_VERDICT_FIX);
    const struct wg_trial *proven =
        report->is_other_gpu ? NULL : wg_fastest_trial(kernel->recorded);
    if (proven && proven->us > (1 - WG_WORTHWHILE_SHARE) * proven->baseline_us)
        proven = NULL;
    wg_page_line(page, 0, 0);
    wg_page_clip(page, WG_STYLE_PLAIN, kernel->label);
    if (has_namesake(report, kernel))
        wg_page_put(page, WG_STYLE_DIM, " %s",
                    wg_quantity_shape(kernel->recorded->geometry.grid).text);
    wg_page_tab(page, FIGURES_COLUMN);
    wg_page_put(
        page, WG_STYLE_PLAIN, "%5s %8" PRIu64 " %8s %9s %7s%c %s",
        wg_quantity_share(kernel->program_share).text, kernel->recorded->launches,
        wg_quantity_time(kernel->measured_us).text,
        wg_quantity_time(prediction ? prediction->time_us : NAN).text,
        wg_quantity_time(proven ? proven->us : wg_time_today_us(report, kernel) * (1 - fixed.share))
            .text,
        proven || fixed.evidence == WG_MEASURED ? '*' : ' ',
        prediction ? wg_resource_name(prediction->bound) : "-");
}

static void write_time(struct wg_page *page, const struct wg_kernel_report *kernel, bool compare)
{
    const struct wg_prediction *prediction = &kernel->prediction;
    wg_page_topic(page, "time");
    wg_page_put(page, WG_STYLE_PLAIN, "measured %s", wg_quantity_time(kernel->measured_us).text);
    if (!kernel->is_predicted) {
        wg_page_put(page, WG_STYLE_PLAIN, "; not predicted (%s)",
                    wg_coverage_name(kernel->coverage));
        return;
    }
    wg_page_put(page, WG_STYLE_PLAIN, ", predicted %s", wg_quantity_time(prediction->time_us).text);
    if (compare && isfinite(kernel->measured_us))
        wg_page_put(page, WG_STYLE_PLAIN, " (%s)",
                    wg_quantity_change(prediction->time_us / kernel->measured_us - 1).text);
    wg_page_topic(page, "bound");
    wg_page_put(page, WG_STYLE_BOLD, "%s", wg_resource_name(prediction->bound));
    wg_page_put(page, WG_STYLE_PLAIN, ", then %s; %" PRIu32 " warps per SM, %.*f waves",
                wg_resource_name(prediction->next_bound), prediction->resident_warps,
                prediction->waves < 1 ? 2 : prediction->waves < 10, prediction->waves);
}

/* Busiest first. Resources that the kernel does not use are left out. */
static void write_load(struct wg_page *page, const struct wg_prediction *prediction)
{
    const double least_load = 0.005;
    bool is_written[WG_RESOURCE_COUNT] = {0};
    wg_page_topic(page, "load");
    for (int place = 0; place < WG_RESOURCE_COUNT; place++) {
        int busiest = -1;
        for (int i = 0; i < WG_RESOURCE_COUNT; i++)
            if (!is_written[i] &&
                (busiest < 0 || prediction->resource_us[i] > prediction->resource_us[busiest]))
                busiest = i;
        is_written[busiest] = true;
        double load = prediction->resource_us[busiest] / prediction->time_us;
        if (load >= least_load)
            wg_page_put(page, WG_STYLE_PLAIN, "%s=%.0f%% ", wg_resource_name(busiest), 100 * load);
    }
}

static void write_traffic(struct wg_page *page, const char *topic, double l1_sectors,
                          double l2_sectors, double dram_bytes)
{
    wg_page_topic(page, topic);
    wg_page_put(page, WG_STYLE_PLAIN, "L1 %-9s L2 %-9s DRAM %s",
                wg_quantity_bytes(l1_sectors * WG_SECTOR_BYTES).text,
                wg_quantity_bytes(l2_sectors * WG_SECTOR_BYTES).text,
                wg_quantity_bytes(dram_bytes).text);
}

static void write_memory(struct wg_page *page, const struct wg_kernel_report *kernel)
{
    const struct wg_traffic *traffic = &kernel->prediction.traffic;
    if (kernel->is_predicted) {
        write_load(page, &kernel->prediction);
        wg_text_stalls(page, kernel);
        write_traffic(page, "read", traffic->l1_read_sectors, traffic->l2_read_sectors,
                      traffic->dram_read_bytes);
        write_traffic(page, "written", traffic->l1_write_sectors, traffic->l2_write_sectors,
                      traffic->dram_write_bytes);
    }
    if (kernel->ideal_sectors > 0) {
        wg_page_topic(page, "sectors");
        wg_page_put(page, WG_STYLE_PLAIN, "%s in %s requests, %.2f times the ideal",
                    wg_quantity_count(kernel->sectors).text,
                    wg_quantity_count(kernel->requests).text,
                    kernel->sectors / kernel->ideal_sectors);
    }
}

static void write_alternatives(struct wg_page *page, const struct wg_kernel_report *kernel)
{
    const double least_gain = 0.03;
    if (kernel->block_shape_count == 0)
        return;
    wg_page_topic(page, "blocks");
    if (kernel->block_shapes->predicted_us > (1 - least_gain) * kernel->prediction.time_us) {
        wg_page_put(page, WG_STYLE_PLAIN, "no other shape would gain %.0f%%", 100 * least_gain);
        return;
    }
    for (size_t i = 0; i < kernel->block_shape_count && i < SHAPES_SHOWN; i++)
        wg_page_put(page, WG_STYLE_PLAIN, "%s %s (%s)", i == 0 ? "best" : ",",
                    wg_quantity_shape(kernel->block_shapes[i].block).text,
                    wg_quantity_time(kernel->block_shapes[i].predicted_us).text);
}

static void write_balance(struct wg_page *page, const struct wg_class *recorded)
{
    if (recorded->rank_count < 2)
        return;
    struct wg_balance balance = wg_ranks_balance(recorded->ranks, recorded->rank_count);
    wg_page_topic(page, "ranks");
    wg_page_put(page, WG_STYLE_PLAIN, "from %s (rank %d) to %s (rank %d); imbalance %s",
                wg_quantity_time(balance.fastest.total_ns / 1000).text, balance.fastest.rank,
                wg_quantity_time(balance.slowest.total_ns / 1000).text, balance.slowest.rank,
                wg_quantity_share(balance.imbalance).text);
}

static void write_account(struct wg_page *page, const struct wg_report *report,
                          const struct wg_kernel_report *kernel)
{
    const struct wg_geometry *geometry = &kernel->recorded->geometry;
    wg_page_line(page, 0, INDENT);
    wg_page_put(page, WG_STYLE_BOLD, "%s", kernel->label);
    wg_page_put(page, WG_STYLE_PLAIN, " <<<%s, %s>>>, %" PRIu32 " registers",
                wg_quantity_shape(geometry->grid).text, wg_quantity_shape(geometry->block).text,
                geometry->registers);
    if (geometry->shared_bytes > 0)
        wg_page_put(page, WG_STYLE_PLAIN, ", %s shared",
                    wg_quantity_bytes(geometry->shared_bytes).text);
    if (kernel->recorded->least_blocks < kernel->recorded->most_blocks) {
        wg_page_topic(page, "grids");
        wg_page_put(page, WG_STYLE_PLAIN, "from %" PRIu64 " to %" PRIu64 " blocks",
                    kernel->recorded->least_blocks, kernel->recorded->most_blocks);
    }
    write_time(page, kernel, !report->is_other_gpu);
    write_memory(page, kernel);
    write_alternatives(page, kernel);
    wg_text_trials(page, kernel);
    write_balance(page, kernel->recorded);
    wg_page_notes(page, INDENT, &kernel->notes);
}

void wg_text_kernels(struct wg_page *page, const struct wg_report *report)
{
    if (report->kernel_count == 0)
        return;
    size_t shown = report->kernel_count < page->top ? report->kernel_count : page->top;
    wg_page_heading(page, "Kernels by total time");
    wg_page_put(page, WG_STYLE_DIM, "%-*s%5s %8s %8s %9s %8s %s", FIGURES_COLUMN,
                "kernel, and grid if needed", "share", "launches", "measured", "predicted",
                "cured ", "bound");
    for (size_t i = 0; i < shown; i++)
        write_row(page, report, &report->kernels[i]);
    wg_page_more(page, report->kernel_count, "kernel");
    if (wg_report_has_trials(report) && !report->is_other_gpu) {
        wg_page_line(page, 0, 0);
        wg_page_put(page, WG_STYLE_DIM, "* measured in a trial, whatever it does to other kernels");
    }

    wg_page_heading(page, "Why each takes its time, per launch");
    for (size_t i = 0; i < shown; i++) {
        if (i > 0)
            wg_page_gap(page);
        write_account(page, report, &report->kernels[i]);
    }
}
