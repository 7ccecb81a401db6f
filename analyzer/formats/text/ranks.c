#include "analyzer/formats/ranks.h"

#include <inttypes.h>

#include "analyzer/formats/text/sections.h"
#include "base/compare.h"
#include "base/memory.h"

static int compare_times(const void *left, const void *right)
{
    const struct wg_rank_time *a = left, *b = right;
    if (a->total_ns != b->total_ns)
        return a->total_ns > b->total_ns ? -1 : 1;
    return WG_COMPARE(a->rank, b->rank);
}

void wg_text_ranks(struct wg_page *page, const struct wg_report *report)
{
    size_t count;
    WG_AUTO_FREE struct wg_rank_time *ranks = wg_ranks_total(report, &count);
    if (count < 2)
        return;
    struct wg_balance balance = wg_ranks_balance(ranks, count);
    qsort(ranks, count, sizeof *ranks, compare_times);
    wg_page_heading(page, "Ranks, slowest first");
    wg_page_put(page, WG_STYLE_PLAIN, "Imbalance: the slowest rank is %s above the mean of %s.",
                wg_quantity_share(balance.imbalance).text,
                wg_quantity_time(balance.mean_ns / 1000).text);
    wg_page_line(page, 0, 0);
    wg_page_put(page, WG_STYLE_DIM, "%6s %10s %10s %9s", "rank", "launches", "GPU time", "to mean");
    for (size_t i = 0; i < count && i < page->top; i++) {
        wg_page_line(page, 0, 0);
        wg_page_put(page, WG_STYLE_PLAIN, "%6d %10" PRIu64 " %10s %9s", ranks[i].rank,
                    ranks[i].launches, wg_quantity_time(ranks[i].total_ns / 1000).text,
                    wg_quantity_change(ranks[i].total_ns / balance.mean_ns - 1).text);
    }
    wg_page_more(page, count, "rank");
}
