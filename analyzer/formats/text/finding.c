#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analyzer/formats/source.h"
#include "analyzer/formats/text/sections.h"
#include "base/memory.h"

enum { GUTTER = 6, BODY = GUTTER + 2, LONGEST_PATH_BYTES = 64, MOST_PLACES = 6 };

/* An overlong path keeps its last directories. The caller frees the result. */
static char *frame_name(const struct wg_page *page, const struct wg_frame *frame)
{
    const char *whole = wg_source_relative(frame->file, page->root), *path = whole;
    while (strlen(path) > LONGEST_PATH_BYTES && strchr(path + 1, '/'))
        path = strchr(path + 1, '/');
    return wg_format("%s%s:%" PRIu32, path == whole ? "" : "...", path, frame->line);
}

static char *place_name(const struct wg_page *page, const char *kernel,
                        const struct wg_location *location)
{
    if (location->at.file)
        return frame_name(page, &location->at);
    uint64_t distance =
        location->offset < 0 ? -(uint64_t)location->offset : (uint64_t)location->offset;
    return wg_format("%s%c0x%" PRIx64, kernel, location->offset < 0 ? '-' : '+', distance);
}

void wg_text_headline(struct wg_page *page, const struct wg_task_item *item, enum wg_style style,
                      const char *severity)
{
    const struct wg_finding *finding = item->finding;
    WG_AUTO_FREE char *place = finding->location_count > 0
                                   ? place_name(page, item->kernel->label, finding->locations)
                                   : wg_format("%s", item->kernel->label);
    wg_page_line(page, 0, BODY);
    wg_page_put(page, WG_STYLE_BOLD, "%s: ", place);
    wg_page_put(page, style, "%s: ", severity);
    wg_page_put(page, WG_STYLE_PLAIN, "%s ", finding->description);
    wg_page_put(page, style, "[%s]", finding->pattern);
}

static void write_source(struct wg_page *page, const struct wg_frame *frame)
{
    if (!frame->text)
        return;
    WG_AUTO_FREE char *line = wg_source_line(frame->text, strlen(frame->text));
    wg_page_line(page, 0, 0);
    wg_page_put(page, WG_STYLE_DIM, "%*" PRIu32 " | ", GUTTER - 1, frame->line);
    wg_page_clip(page, WG_STYLE_PLAIN, line + strspn(line, " "));
}

void wg_text_remark(struct wg_page *page)
{
    wg_page_line(page, GUTTER, BODY);
    wg_page_put(page, WG_STYLE_DIM, "= ");
}

static void write_callers(struct wg_page *page, const struct wg_location *location)
{
    for (size_t i = 0, shown = 0; i < location->caller_count && shown < MOST_PLACES; i++) {
        if (!location->callers[i].file)
            continue;
        if (shown++ == 0)
            wg_text_remark(page);
        WG_AUTO_FREE char *name = frame_name(page, &location->callers[i]);
        wg_page_put(page, WG_STYLE_PLAIN, "%s %s", shown == 1 ? "inlined at" : ", from", name);
    }
}

static void write_other_places(struct wg_page *page, const struct wg_location *locations,
                               size_t count)
{
    if (count > 1)
        wg_text_remark(page);
    for (size_t i = 1; i < count && i <= MOST_PLACES; i++) {
        WG_AUTO_FREE char *name = place_name(page, "", &locations[i]);
        wg_page_put(page, WG_STYLE_PLAIN, "%s%s%s ", i == 1 ? "also at " : "", name,
                    i + 1 < count ? "," : "");
    }
    if (count > MOST_PLACES + 1)
        wg_page_put(page, WG_STYLE_PLAIN, "and %zu more", count - MOST_PLACES - 1);
}

void wg_text_places(struct wg_page *page, const char *kernel, const struct wg_location *locations,
                    size_t count)
{
    if (count == 0 || (!locations->at.file && !*kernel))
        return;
    WG_AUTO_FREE char *place = place_name(page, kernel, locations);
    wg_page_line(page, 0, BODY);
    wg_page_put(page, WG_STYLE_BOLD, "%s:", place);
    write_source(page, &locations->at);
    write_other_places(page, locations, count);
}

static void write_cost(struct wg_page *page, const struct wg_finding *finding)
{
    const double least_shown_share = 0.001;
    bool counts_passes = strcmp(finding->pattern, "bank-conflict") == 0;
    bool has_excess = (finding->is_coalescing || counts_passes) && finding->requests > 0 &&
                      finding->sectors > finding->ideal_sectors;
    bool has_price = isfinite(finding->saved_us) && !finding->repeats_cure;
    if (!has_excess && !has_price)
        return;
    wg_text_remark(page);
    if (has_excess)
        wg_page_put(page, WG_STYLE_PLAIN, "%.3g %s a request where %.3g would do%s",
                    finding->sectors / finding->requests, counts_passes ? "passes" : "sectors",
                    finding->ideal_sectors / finding->requests, has_price ? "; " : "");
    if (!has_price)
        return;
    if (fabs(finding->saved_share) < least_shown_share)
        wg_page_put(page, WG_STYLE_PLAIN, "its cure alone saves next to nothing");
    else
        wg_page_put(page, WG_STYLE_PLAIN, "its cure alone %s %s",
                    finding->saved_us < 0      ? "costs"
                    : finding->saving_is_bound ? "saves at most"
                                               : "saves",
                    wg_quantity_share(fabs(finding->saved_share)).text);
    if (!finding->saving_is_bound)
        wg_page_put(page, WG_STYLE_PLAIN, " (%s)", wg_evidence_name(wg_finding_evidence(finding)));
}

/* Of a harmless finding, only the first sentence, which says why to leave it. */
static void write_advice(struct wg_page *page, const struct wg_finding *finding)
{
    const char *advice = finding->repeats_cure ? "The same change cures it." : finding->advice;
    if (!advice)
        return;
    const char *stop = finding->verdict == WG_VERDICT_HARMLESS ? strstr(advice, ". ") : NULL;
    wg_text_remark(page);
    wg_page_put(page, finding->verdict == WG_VERDICT_FIX ? WG_STYLE_GOOD : WG_STYLE_PLAIN, "%.*s",
                (int)(stop ? (size_t)(stop + 1 - advice) : strlen(advice)), advice);
}

void wg_text_echoes(struct wg_page *page, const struct wg_finding *const *findings, size_t count,
                    size_t first)
{
    size_t echoes = 0;
    for (size_t i = first + 1; i < count; i++) {
        if (wg_finding_original(findings, i) == first && echoes++ == 0) {
            wg_text_remark(page);
            wg_page_put(page, WG_STYLE_PLAIN, "likewise %s", findings[i]->array_label);
        }
    }
    if (echoes > 1)
        wg_page_put(page, WG_STYLE_PLAIN, " and %zu more array%s", echoes - 1,
                    wg_plural(echoes - 1));
}

void wg_text_finding(struct wg_page *page, const struct wg_kernel_report *kernel,
                     const struct wg_finding *const *findings, size_t count, size_t index)
{
    const struct wg_finding *finding = findings[index];
    bool is_harmless = finding->verdict == WG_VERDICT_HARMLESS;
    wg_text_headline(page, &(struct wg_task_item){kernel, finding},
                     is_harmless ? WG_STYLE_NOTE : WG_STYLE_WARNING,
                     is_harmless ? "note" : "warning");
    if (finding->location_count > 0) {
        write_source(page, &finding->locations->at);
        write_callers(page, finding->locations);
        write_other_places(page, finding->locations, finding->location_count);
    }
    write_cost(page, finding);
    wg_text_echoes(page, findings, count, index);
    write_advice(page, finding);
    if (!finding->repeats_cure)
        wg_page_notes(page, BODY, &finding->notes);
}
