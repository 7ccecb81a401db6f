/* What one kernel's warps wait for. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/formats/source.h"
#include "analyzer/formats/text/sections.h"
#include "analyzer/stalls.h"
#include "base/memory.h"

static const double LEAST_SHARE = 0.03;

/* Largest first. */
static void write_causes(struct wg_page *page, const struct wg_prediction *prediction)
{
    double shares[WG_STALL_CAUSES];
    memcpy(shares, prediction->stall_shares, sizeof shares);
    wg_page_topic(page, "waits");
    for (;;) {
        enum wg_stall_cause largest = 0;
        for (enum wg_stall_cause cause = 0; cause < WG_STALL_CAUSES; cause++)
            largest = shares[cause] > shares[largest] ? cause : largest;
        if (!(shares[largest] >= LEAST_SHARE))
            return;
        wg_page_put(page, WG_STYLE_PLAIN, "%s=%.0f%% ", wg_stall_name(largest),
                    100 * shares[largest]);
        shares[largest] = 0;
    }
}

static void write_line(struct wg_page *page, const struct wg_line_stall *stall)
{
    const struct wg_frame *at = &stall->location.at;
    WG_AUTO_FREE char *text = at->text ? wg_source_line(at->text, strlen(at->text)) : NULL;
    WG_AUTO_FREE char *place =
        at->file ? wg_format("%s:%" PRIu32 ": %s", wg_source_relative(at->file, page->root),
                             at->line, text ? text + strspn(text, " ") : "")
                 : wg_format("offset 0x%" PRIx64, (uint64_t)stall->location.offset);
    wg_page_topic(page, "");
    wg_page_put(page, WG_STYLE_PLAIN, "%2.0f%% %s at ", 100 * stall->share,
                wg_stall_name(stall->cause));
    wg_page_clip(page, WG_STYLE_PLAIN, place);
}

void wg_text_stalls(struct wg_page *page, const struct wg_kernel_report *kernel)
{
    enum { LINES_SHOWN = 3 };
    if (kernel->stall_count == 0)
        return;
    write_causes(page, &kernel->prediction);
    for (size_t i = 0; i < kernel->stall_count && kernel->stalls[i].share >= LEAST_SHARE &&
                       (i < LINES_SHOWN || page->top == SIZE_MAX);
         i++)
        write_line(page, &kernel->stalls[i]);
}
