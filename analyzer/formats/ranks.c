#include "analyzer/formats/ranks.h"

#include <math.h>

#include "base/memory.h"

struct wg_rank_time *wg_ranks_total(const struct wg_report *report, size_t *count)
{
    struct wg_rank_time *ranks = NULL;
    size_t entries = 0;
    const struct wg_profile *profile = report->profile;
    for (size_t i = 0; i < profile->class_count; i++)
        for (size_t j = 0; j < profile->classes[i].rank_count; j++)
            *WG_APPEND(ranks, entries) = profile->classes[i].ranks[j];
    *count = 0;
    if (entries == 0)
        return NULL;
    qsort(ranks, entries, sizeof *ranks, wg_rank_time_compare);
    size_t last = 0;
    for (size_t i = 1; i < entries; i++) {
        if (ranks[i].rank != ranks[last].rank) {
            ranks[++last] = ranks[i];
        } else {
            ranks[last].launches += ranks[i].launches;
            ranks[last].total_ns += ranks[i].total_ns;
        }
    }
    *count = last + 1;
    return ranks;
}

struct wg_balance wg_ranks_balance(const struct wg_rank_time *ranks, size_t count)
{
    if (count < 2)
        return (struct wg_balance){.imbalance = NAN};
    struct wg_balance balance = {.fastest = ranks[0], .slowest = ranks[0]};
    for (size_t i = 0; i < count; i++) {
        balance.mean_ns += ranks[i].total_ns / count;
        if (ranks[i].total_ns < balance.fastest.total_ns)
            balance.fastest = ranks[i];
        if (ranks[i].total_ns > balance.slowest.total_ns)
            balance.slowest = ranks[i];
    }
    balance.imbalance = balance.slowest.total_ns / balance.mean_ns - 1;
    return balance;
}
