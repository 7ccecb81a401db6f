#include "analyzer/cubin/callees.h"

#include "isa/sass.h"

enum { FUNCTION_ALIGNMENT = 128, MAX_SEARCHED_BYTES = 1 << 20, NEIGHBOURS = 16 };

/* An asynchronous copy has a site in global and one in shared memory. */
static bool can_be(const struct wg_image *image, const struct wg_function *function,
                   uint64_t offset, const struct wg_site *site)
{
    struct wg_instruction instruction =
        wg_instruction_at(function->code, function->code_bytes, offset, image->architecture);
    return instruction.access_bytes && instruction.access == site->access &&
           (instruction.space == WG_SPACE_NONE || instruction.space == site->space ||
            site->access == WG_ACCESS_ASYNC);
}

/* How many of the sites around `site` lie in a function that is loaded at `base`; 0 if one of them
 * meets an instruction of another kind. */
static size_t count_fits(const struct wg_image *image, const struct wg_function *function,
                         uint64_t base, const struct wg_trace *trace, size_t site)
{
    size_t fits = 0;
    for (size_t i = site > NEIGHBOURS ? site - NEIGHBOURS : 0;
         i < trace->site_count && i <= site + NEIGHBOURS; i++) {
        uint64_t offset = (uint64_t)trace->sites[i].offset - base;
        if (offset >= function->code_bytes || trace->sites[i].space == WG_SPACE_NONE)
            continue;
        if (!can_be(image, function, offset, &trace->sites[i]))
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
            if (!can_be(image, function, at, &trace->sites[site]))
                continue;
            size_t fits = count_fits(image, function, pc - at, trace, site);
            if (fits > 0 && fits >= most_fits) {
                best = fits > most_fits ? function : NULL;
                most_fits = fits;
                *offset = (int64_t)at;
            }
        }
    }
    return best;
}
