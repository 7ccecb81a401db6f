#include "analyzer/dataflow/loops.h"

#include <math.h>
#include <sys/param.h>

#include "analyzer/dataflow/carried.h"
#include "base/memory.h"
#include "isa/sass.h"

/* Of one warp: more would not show another kind of dependence. */
enum { MOST_REQUESTS = 512 };

struct wg_loop wg_loop_around(const struct wg_kernel *kernel, int64_t offset)
{
    if (offset < 0 || offset % WG_INSTRUCTION_BYTES != 0)
        return (struct wg_loop){0};
    for (int64_t end = offset + WG_INSTRUCTION_BYTES; (uint64_t)end <= kernel->code_bytes;
         end += WG_INSTRUCTION_BYTES) {
        struct wg_instruction last =
            wg_instruction_decode(kernel->code + end - WG_INSTRUCTION_BYTES, kernel->architecture);
        int64_t begin = end + last.jump * WG_INSTRUCTION_BYTES;
        if (last.unit == WG_UNIT_BRANCH && begin >= 0 && begin <= offset)
            return (struct wg_loop){begin, end};
    }
    return (struct wg_loop){0};
}

bool wg_loop_is_toolkits(const struct wg_recorded_kernel *recorded, struct wg_loop loop)
{
    size_t known = 0;
    for (int64_t offset = loop.begin; recorded->function && offset < loop.end;
         offset += WG_INSTRUCTION_BYTES) {
        struct wg_position innermost;
        if (wg_image_positions(recorded->image, recorded->function, offset, &innermost, 1) == 0)
            continue;
        if (!innermost.file->is_toolkit)
            return false;
        known++;
    }
    return known > 0;
}

size_t wg_busiest_looping_site(const struct wg_kernel_analysis *analysis)
{
    enum { FEWEST_STEPS = 2 };
    size_t busiest = WG_NO_LOOPING_SITE;
    double most = FEWEST_STEPS * (double)wg_geometry_blocks(analysis->geometry) *
                      wg_geometry_warps(analysis->geometry) -
                  1;
    for (size_t site = 0; site < analysis->trace->site_count; site++) {
        if (analysis->groups.of_site[site] &&
            (double)analysis->trace->sites[site].requests > most) {
            busiest = site;
            most = (double)analysis->trace->sites[site].requests;
        }
    }
    return busiest;
}

/* How often the typical warp runs a site each time that it enters the site's loop. */
static double steps_per_entry(const struct wg_kernel_analysis *analysis, size_t site,
                              struct wg_loop loop)
{
    const struct wg_trace *trace = analysis->trace;
    const struct wg_warp *warp = analysis->by_site.typical;
    double steps = 0, entries = 0;
    bool is_inside = false;
    for (uint32_t k = 0; warp && k < warp->request_count; k++) {
        size_t visited = trace->requests[warp->first_request + k].site;
        is_inside &= wg_loop_holds(loop, trace->sites[visited].offset);
        if (visited == site) {
            steps++;
            entries += !is_inside;
            is_inside = true;
        }
    }
    return entries > 1 ? steps / entries : INFINITY;
}

static size_t busiest_site_around(const struct wg_kernel_analysis *analysis, struct wg_loop inner)
{
    const struct wg_site *sites = analysis->trace->sites;
    size_t busiest = WG_NO_LOOPING_SITE;
    for (size_t site = 0; site < analysis->trace->site_count; site++)
        if (analysis->groups.of_site[site] && !wg_loop_holds(inner, sites[site].offset) &&
            (busiest == WG_NO_LOOPING_SITE || sites[site].requests > sites[busiest].requests) &&
            wg_loop_holds(wg_loop_around(analysis->kernel, sites[site].offset), inner.begin))
            busiest = site;
    return busiest;
}

size_t wg_long_looping_site(const struct wg_kernel_analysis *analysis, double steps, bool *is_outer)
{
    size_t site = wg_busiest_looping_site(analysis);
    *is_outer = false;
    while (site != WG_NO_LOOPING_SITE) {
        struct wg_loop loop = wg_loop_around(analysis->kernel, analysis->trace->sites[site].offset);
        if (!loop.end || steps_per_entry(analysis, site, loop) >= steps)
            break;
        site = busiest_site_around(analysis, loop);
        *is_outer = true;
    }
    return site;
}

struct access {
    uint64_t address;
    size_t site;
    bool writes;
};

/* Those of one thread within the loop, in order. */
static struct access *list_accesses(const struct wg_kernel_analysis *analysis, struct wg_loop loop,
                                    size_t *count)
{
    const struct wg_trace *trace = analysis->trace;
    const struct wg_warp *warp = analysis->by_site.typical;
    struct access *accesses = NULL;
    uint32_t lane = WG_LANES;
    *count = 0;
    for (uint32_t k = 0; warp && k < warp->request_count && *count < MOST_REQUESTS; k++) {
        const struct wg_request *request = &trace->requests[warp->first_request + k];
        const struct wg_site *site = &trace->sites[request->site];
        if (!wg_loop_holds(loop, site->offset) || site->space == WG_SPACE_NONE ||
            site->access == WG_ACCESS_ATOMIC)
            continue;
        lane = lane < WG_LANES ? lane : WG_LANES - 1 - (uint32_t)__builtin_clz(request->mask);
        if (request->mask >> lane & 1)
            *WG_APPEND(accesses, *count) = (struct access){wg_request_address(trace, request, lane),
                                                           request->site, wg_site_writes(site)};
    }
    return accesses;
}

/* Whether the site of one access keeps returning to its address. */
static bool stays(const struct access *accesses, size_t count, size_t index)
{
    size_t same = 0, others = 0;
    for (size_t i = 0; i < count; i++) {
        if (accesses[i].site == accesses[index].site) {
            same += accesses[i].address == accesses[index].address;
            others += accesses[i].address != accesses[index].address;
        }
    }
    return same > 1 && (others == 0 || same > 3);
}

/* A step may load an element and then store it. Any other meeting of the two ties steps together.
 * `totals` marks the sites that keep a running total in memory. */
static enum wg_dependence check_addresses(const struct access *accesses, size_t count, bool *totals)
{
    enum wg_dependence dependence = WG_STEPS_INDEPENDENT;
    for (size_t i = 0; i < count; i++) {
        if (!accesses[i].writes)
            continue;
        if (stays(accesses, count, i)) {
            totals[accesses[i].site] = true;
            dependence = WG_STEPS_REDUCE;
            continue;
        }
        size_t loads_before = 0;
        for (size_t k = 0; k < count; k++) {
            if (accesses[k].writes || accesses[k].address != accesses[i].address)
                continue;
            if (k > i || ++loads_before > 1)
                return WG_STEPS_RECUR_IN_MEMORY;
        }
    }
    return dependence;
}

enum wg_dependence wg_loop_dependence(const struct wg_kernel_analysis *analysis, size_t site)
{
    const struct wg_trace *trace = analysis->trace;
    struct wg_loop loop = wg_loop_around(analysis->kernel, trace->sites[site].offset);
    size_t count;
    WG_AUTO_FREE struct access *accesses = list_accesses(analysis, loop, &count);
    if (count == 0 || wg_loop_is_toolkits(analysis->recorded, loop))
        return WG_STEPS_UNCHECKED;
    WG_AUTO_FREE bool *totals = wg_allocate(trace->site_count, sizeof *totals);
    enum wg_dependence in_memory = check_addresses(accesses, count, totals);
    WG_AUTO_FREE bool *keeps_total =
        wg_allocate((loop.end - loop.begin) / WG_INSTRUCTION_BYTES, sizeof *keeps_total);
    for (size_t i = 0; i < trace->site_count; i++)
        if (totals[i])
            keeps_total[(trace->sites[i].offset - loop.begin) / WG_INSTRUCTION_BYTES] = true;
    enum wg_dependence in_registers = wg_carried_dependence(analysis->kernel, loop, keeps_total);
    return MAX(in_memory, in_registers);
}

bool wg_kernel_steps_may_part(const struct wg_kernel_analysis *analysis, size_t site)
{
    enum { MOST_LOOPS = 16, COMPARABLE = 4 };
    const struct wg_site *sites = analysis->trace->sites;
    if (wg_loop_dependence(analysis, site) > WG_STEPS_REDUCE)
        return false;
    struct wg_loop own = wg_loop_around(analysis->kernel, sites[site].offset), last = own;
    for (size_t i = 0, loops = 0; i < analysis->trace->site_count && loops < MOST_LOOPS; i++) {
        if (sites[i].requests < sites[site].requests / COMPARABLE ||
            wg_loop_holds(own, sites[i].offset) || wg_loop_holds(last, sites[i].offset))
            continue;
        last = wg_loop_around(analysis->kernel, sites[i].offset);
        loops++;
        if (last.end && wg_loop_dependence(analysis, i) > WG_STEPS_UNCHECKED)
            return false;
    }
    return true;
}
