/* The time outside kernels, by call, and all GPU time by NVTX range. */
#include <inttypes.h>

#include "analyzer/formats/source.h"
#include "analyzer/formats/text/sections.h"

enum { FIGURES_COLUMN = 40 };

static void write_call(struct wg_page *page, const struct wg_call_total *total)
{
    const struct wg_call_site *call = total->call;
    wg_page_line(page, 0, 2);
    if (call->file)
        wg_page_put(page, WG_STYLE_BOLD, "%s:%" PRIu32 ": ",
                    wg_source_relative(call->file, page->root), call->line);
    wg_page_put(page, WG_STYLE_PLAIN, "%s%s", total->pageable_count ? "pageable " : "",
                wg_operation_name(total->kind));
    if (call->api && !call->file)
        wg_page_put(page, WG_STYLE_DIM, " (%s)", call->api);
    wg_page_tab(page, FIGURES_COLUMN);
    wg_page_put(page, WG_STYLE_PLAIN, "%9" PRIu64 " %9s", total->count,
                wg_quantity_time(total->total_us).text);
    if (total->bytes > 0)
        wg_page_put(page, WG_STYLE_PLAIN, " %8s %8s/s", wg_quantity_bytes(total->bytes).text,
                    wg_quantity_bytes(1e6 * total->bytes / total->total_us).text);
}

void wg_text_calls(struct wg_page *page, const struct wg_run_time *time)
{
    if (time->call_count == 0)
        return;
    wg_page_heading(page, "Copies and waits");
    wg_page_put(page, WG_STYLE_DIM, "%-*s%9s %9s %8s %10s", FIGURES_COLUMN,
                "call; waits overlap the GPU's work", "count", "time", "bytes", "rate");
    for (size_t i = 0; i < time->call_count && i < page->top; i++)
        write_call(page, &time->calls[i]);
    wg_page_more(page, time->call_count, "call");
}

void wg_text_ranges(struct wg_page *page, const struct wg_run_time *time)
{
    if (time->range_count == 0)
        return;
    wg_page_heading(page, "NVTX ranges");
    wg_page_put(page, WG_STYLE_DIM, "%-*s%9s %9s %8s", FIGURES_COLUMN, "innermost range",
                "launches", "kernels", "copies");
    for (size_t i = 0; i < time->range_count && i < page->top; i++) {
        const struct wg_range_total *range = &time->ranges[i];
        wg_page_line(page, 0, 0);
        wg_page_clip(page, WG_STYLE_PLAIN, range->name);
        wg_page_tab(page, FIGURES_COLUMN);
        wg_page_put(page, WG_STYLE_PLAIN, "%9" PRIu64 " %9s %8s", range->launches,
                    wg_quantity_time(range->kernel_us).text, wg_quantity_time(range->copy_us).text);
    }
    wg_page_more(page, time->range_count, "range");
}
