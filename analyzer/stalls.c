#include "analyzer/stalls.h"

#include <string.h>

#include "analyzer/findings/locations.h"
#include "base/compare.h"
#include "base/memory.h"

const char *wg_stall_name(enum wg_stall_cause cause)
{
    static const char *const names[WG_STALL_CAUSES] = {
        [WG_STALL_DRAM] = "dram",
        [WG_STALL_L2] = "l2",
        [WG_STALL_L1] = "l1",
        [WG_STALL_SHARED] = "shared",
        [WG_STALL_CONSTANT] = "constant",
        [WG_STALL_QUEUE] = "queue",
        [WG_STALL_BARRIER] = "barrier",
        [WG_STALL_DEPENDENCY] = "dependency",
        [WG_STALL_ISSUE] = "issue",
    };
    return names[cause];
}

static bool is_same_line(const struct wg_frame *a, const struct wg_frame *b)
{
    return a->file && b->file && a->line == b->line && strcmp(a->file, b->file) == 0;
}

static void add_stall(const struct wg_stall *stall, struct wg_frame at,
                      struct wg_kernel_report *kernel)
{
    for (struct wg_line_stall *known = kernel->stalls; known < kernel->stalls + kernel->stall_count;
         known++) {
        if (known->cause == stall->cause && is_same_line(&known->location.at, &at)) {
            known->share += stall->share;
            wg_frame_clear(&at);
            return;
        }
    }
    *WG_APPEND(kernel->stalls, kernel->stall_count) =
        (struct wg_line_stall){{at, .offset = stall->offset}, stall->cause, stall->share};
}

static int compare_shares(const void *left, const void *right)
{
    const struct wg_line_stall *a = left, *b = right;
    int order = WG_COMPARE(b->share, a->share);
    order = order ? order : WG_COMPARE(a->location.offset, b->location.offset);
    return order ? order : WG_COMPARE(a->cause, b->cause);
}

void wg_locate_stalls(const struct wg_kernel_analysis *analysis, struct wg_kernel_report *kernel)
{
    const struct wg_prediction *prediction = &kernel->prediction;
    for (size_t i = 0; i < prediction->stall_count; i++)
        add_stall(&prediction->stalls[i],
                  wg_instruction_frame(analysis, prediction->stalls[i].offset), kernel);
    if (kernel->stalls)
        qsort(kernel->stalls, kernel->stall_count, sizeof *kernel->stalls, compare_shares);
}
