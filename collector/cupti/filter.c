#include "collector/cupti/filter.h"

#include <dlfcn.h>
#include <string.h>

#include "collector/cupti/name_match.h"
#include "collector/guest/spool_writer.h"
#include "collector/nvtx/ranges.h"

enum { RECENT = 1 << 16, MAX_LAUNCHES = 20000000 };

static const struct wg_filter *filter;
static const struct wg_ranges *ranges; /* NULL if the NVTX library did not load. */
static atomic_bool is_profiling;
static atomic_ullong candidates;
static atomic_uint rejected[RECENT];

void wg_filter_start(const struct wg_collector_config *config)
{
    filter = &config->filter;
    is_profiling = !filter->waits_for_start;
    void *library = config->nvtx_library[0] ? dlopen(config->nvtx_library, RTLD_NOW) : NULL;
    ranges = library ? dlsym(library, "wg_nvtx_ranges") : NULL;
}

/* As in Nsight Compute, a program's own calls to stop count even without --profile-from-start. */
void wg_filter_set_profiling(bool is_on)
{
    is_profiling = is_on;
}

static bool is_in_any(const char (*expressions)[WG_FILTER_BYTES])
{
    for (int i = 0; ranges && i < WG_MAX_RANGE_FILTERS && expressions[i][0]; i++)
        if (ranges->matches(expressions[i]))
            return true;
    return false;
}

bool wg_filter_covers_call(void)
{
    bool is_included = !filter->included_ranges[0][0] || is_in_any(filter->included_ranges);
    return is_profiling && is_included && !is_in_any(filter->excluded_ranges);
}

bool wg_filter_in_scope(void)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    if (!is_profiling && !filter->waits_for_start && !atomic_flag_test_and_set(&has_told))
        wg_spool_note(0, "The program called cudaProfilerStop, and its launches were not recorded "
                         "until it called cudaProfilerStart.");
    return wg_filter_covers_call();
}

const char *wg_filter_range_name(void)
{
    return ranges ? ranges->innermost() : "";
}

static bool selects(struct wg_code *code, int device)
{
    if (code->name_verdict == 0) {
        int verdict = wg_name_matches(filter->kernel, filter->name_base, code->name) ? 1 : -1;
        if (atomic_exchange(&code->name_verdict, verdict) == 0 && filter->kernel[0])
            wg_spool_write(WG_RECORD_FILTERED_NAME, NULL, 0, code->name, strlen(code->name));
    }
    return code->name_verdict > 0 && (!filter->devices || filter->devices >> device & 1);
}

bool wg_filter_may_take(struct wg_code *code, int device)
{
    return selects(code, device) && candidates >= filter->skip && !wg_filter_is_spent();
}

bool wg_filter_takes(struct wg_code *code, int device)
{
    if (!selects(code, device))
        return false;
    uint64_t number = candidates++;
    if (number < filter->skip || (filter->count && number - filter->skip >= filter->count))
        return false;
    if (number - filter->skip == MAX_LAUNCHES) {
        wg_spool_note(0, "Only the first %d launches of a process are recorded.", MAX_LAUNCHES);
        wg_filter_lose_launch();
    }
    return number - filter->skip < MAX_LAUNCHES;
}

bool wg_filter_is_spent(void)
{
    uint64_t seen = candidates;
    return filter->count && seen >= filter->skip && seen - filter->skip >= filter->count;
}

void wg_filter_reject(uint32_t correlation)
{
    rejected[correlation % RECENT] = correlation;
}

bool wg_filter_may_have_taken(uint32_t correlation)
{
    return rejected[correlation % RECENT] != correlation;
}

void wg_filter_lose_launch(void)
{
    static atomic_flag is_marked = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_marked))
        wg_spool_write(WG_RECORD_LOST, NULL, 0, NULL, 0);
}
