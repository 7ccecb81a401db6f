#include "cli/report/kernel_choice.h"

#include <string.h>

#include "base/memory.h"
#include "base/near_names.h"
#include "collector/spool/pattern.h"

static bool matches(const char *pattern, const struct wg_kernel_report *kernel)
{
    if (wg_pattern_regex(pattern))
        return wg_pattern_matches(pattern, kernel->name) ||
               wg_pattern_matches(pattern, kernel->label);
    /* `profile -k` also takes the mangled name. */
    return strstr(kernel->name, pattern) || strstr(kernel->label, pattern) ||
           !strcmp(kernel->recorded->name, pattern);
}

bool wg_kernel_is_chosen(const struct wg_notes *patterns, const struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (matches(patterns->items[i], kernel))
            return true;
    return patterns->count == 0;
}

/* NULL if the pattern matches a kernel. The caller frees the result. */
static char *describe_miss(const char *pattern, const struct wg_report *report)
{
    WG_AUTO_FREE const char **labels = wg_allocate(report->kernel_count, sizeof(const char *));
    for (size_t i = 0; i < report->kernel_count; i++) {
        if (matches(pattern, &report->kernels[i]))
            return NULL;
        labels[i] = report->kernels[i].label;
    }
    const char *expression = wg_pattern_regex(pattern);
    WG_AUTO_FREE char *near =
        wg_near_names(expression ? expression : pattern, labels, report->kernel_count);
    return wg_format("kernel in the profile matches '%s'%s", pattern, near);
}

struct wg_error *wg_kernel_choice_check(const struct wg_notes *patterns, struct wg_report *report)
{
    if (patterns->count == 0)
        return NULL;
    WG_AUTO_FREE char *list = wg_format("%s", "");
    size_t misses = 0;
    for (size_t i = 0; i < patterns->count; i++) {
        WG_AUTO_FREE char *miss = describe_miss(patterns->items[i], report), *earlier = list;
        list = wg_format("%s%s'%s'", earlier, i ? " or " : "", patterns->items[i]);
        if (miss && ++misses == patterns->count)
            return wg_error_create("no %s", miss);
        if (miss)
            wg_notes_add(&report->notes, "No %s.", miss);
    }
    wg_notes_add(
        &report->notes,
        "Only kernels that match %s are reported. Totals and shares are of the whole program.",
        list);
    return NULL;
}
