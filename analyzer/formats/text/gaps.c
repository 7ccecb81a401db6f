/* What the report could not see, so that silence about a kernel is not taken for approval. */
#include "analyzer/formats/text/sections.h"
#include "base/memory.h"

enum { INDENT = 2, MOST_NAMED = 5 };

static bool is_only_timed(const struct wg_kernel_report *kernel)
{
    return kernel->coverage == WG_COVERAGE_TIMED;
}

static bool is_only_counted(const struct wg_kernel_report *kernel)
{
    return kernel->coverage == WG_COVERAGE_COUNTED;
}

static bool is_partly_seen(const struct wg_kernel_report *kernel)
{
    return !is_only_timed(kernel) && kernel->recorded->has_unseen_accesses;
}

static bool is_beyond_the_model(const struct wg_kernel_report *kernel)
{
    return kernel->coverage == WG_COVERAGE_TRACED &&
           (!kernel->is_predicted || kernel->prediction.unmodelled);
}

static bool is_mispredicted(const struct wg_kernel_report *kernel)
{
    return kernel->is_predicted && !kernel->is_model_trusted && !is_beyond_the_model(kernel);
}

static const struct gap {
    bool (*applies)(const struct wg_kernel_report *kernel);
    const char *meaning;
} gaps[] = {
    {is_only_timed, "Only timed, so nothing is known of the accesses"},
    {is_only_counted, "Counted but not traced, so no cure is priced"},
    {is_partly_seen, "Some accesses were not seen"},
    {is_beyond_the_model, "Not modelled in full, so no cure is priced"},
    {is_mispredicted, "The model is over 40% off, so only trials can price a cure"},
    {NULL, NULL},
};

static void write_gap(struct wg_page *page, const struct wg_report *report, const struct gap *gap)
{
    WG_CLEANUP(wg_notes_clear) struct wg_notes labels = {0}; /* Each once, whatever its shapes. */
    double share = 0;
    for (size_t i = 0; i < report->kernel_count; i++) {
        if (gap->applies(&report->kernels[i])) {
            wg_notes_add(&labels, "%s", report->kernels[i].label);
            share += report->kernels[i].program_share;
        }
    }
    if (labels.count == 0)
        return;
    wg_page_line(page, 0, INDENT);
    wg_page_put(page, WG_STYLE_WARNING, "%s: ", gap->meaning);
    for (size_t i = 0; i < labels.count && i < MOST_NAMED; i++)
        wg_page_put(page, WG_STYLE_PLAIN, "%s, ", labels.items[i]);
    if (labels.count > MOST_NAMED)
        wg_page_put(page, WG_STYLE_PLAIN, "and %zu more, ", labels.count - MOST_NAMED);
    wg_page_put(page, WG_STYLE_PLAIN, "with %s of kernel time.", wg_quantity_share(share).text);
}

bool wg_text_has_gaps(const struct wg_report *report)
{
    for (size_t i = 0; i < report->kernel_count; i++)
        for (const struct gap *gap = gaps; gap->applies; gap++)
            if (gap->applies(&report->kernels[i]))
                return true;
    return false;
}

void wg_text_gaps(struct wg_page *page, const struct wg_report *report)
{
    bool has_gap = wg_text_has_gaps(report);
    if (has_gap || report->notes.count > 0)
        wg_page_heading(page, has_gap ? "Not seen" : "Notes");
    for (const struct gap *gap = gaps; gap->applies; gap++)
        write_gap(page, report, gap);
    wg_page_notes(page, 0, &report->notes);
}
