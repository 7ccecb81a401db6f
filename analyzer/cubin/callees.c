#include "analyzer/cubin/callees.h"

#include "analyzer/cubin/opcodes.h"

enum { FUNCTION_ALIGNMENT = 128, MAX_SEARCHED_BYTES = 1 << 20, NEIGHBOURS = 16 };

static bool can_be(const struct wg_function *function, uint64_t offset, const struct wg_site *site)
{
    const struct wg_memory_operation *operation =
        wg_memory_operation_at(function->code, function->code_bytes, offset);
    return operation && operation->access == site->access &&
           (operation->space == WG_SPACE_NONE || operation->space == site->space);
}

/* How many of the sites around `site` lie in a function that is loaded at `base`; 0 if one of them
 * meets an instruction of another kind. */
static size_t count_fits(const struct wg_function *function, uint64_t base,
                         const struct wg_trace *trace, size_t site)
{
    size_t fits = 0;
    for (size_t i = site > NEIGHBOURS ? site - NEIGHBOURS : 0;
         i < trace->site_count && i <= site + NEIGHBOURS; i++) {
        uint64_t offset = (uint64_t)trace->sites[i].offset - base;
        if (offset >= function->code_bytes || trace->sites[i].space == WG_SPACE_NONE)
            continue;
        if (!can_be(function, offset, &trace->sites[i]))
            return 0;
        fits++;
    }
    return fits;
}

const struct wg_function *wg_find_callee(const struct wg_image *image, const struct wg_trace *trace,
                                         size_t site, int64_t *offset)
{
    const struct wg_function *best = NULL;
    uint64_t pc = (uint64_t)trace->sites[site].offset;
    size_t most_fits = 0, searched_bytes = 0;
    for (size_t i = 0; i < image->function_count; i++) {
        const struct wg_function *function = &image->functions[i];
        if (!function->is_separate_callee)
            continue;
        searched_bytes += function->code_bytes + FUNCTION_ALIGNMENT;
        if (searched_bytes > MAX_SEARCHED_BYTES)
            return NULL;
        for (uint64_t at = pc % FUNCTION_ALIGNMENT; at < function->code_bytes;
             at += FUNCTION_ALIGNMENT) {
            if (!can_be(function, at, &trace->sites[site]))
                continue;
            size_t fits = count_fits(function, pc - at, trace, site);
            if (fits > 0 && fits >= most_fits) {
                best = fits > most_fits ? function : NULL;
                most_fits = fits;
                *offset = (int64_t)at;
            }
        }
    }
    return best;
}
