#include "model/timing/uncounted.h"

#include <math.h>

#include "base/memory.h"
#include "model/traffic/coalescing.h"

/* A loop runs as often as the busiest site directly in it. */
static void infer_counts(struct wg_listing *listing, const double *requests, size_t begin,
                         size_t end, double outer, unsigned depth)
{
    enum { DEEPEST = 8 };
    double own = 0;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = begin; i < end; i++) {
            size_t inner_end = listing->steps[i].loop_end;
            bool is_self = depth > 0 && i == begin;
            if (inner_end && inner_end <= end && !is_self && depth < DEEPEST) {
                if (pass)
                    infer_counts(listing, requests, i, inner_end, own, depth + 1);
                i = inner_end - 1;
            } else if (pass) {
                listing->steps[i].count = own;
            } else {
                own = fmax(own, requests[i]);
            }
        }
        own = depth == 0 ? outer : own;
    }
}

/* An access that no predicate guards tells how often the straight code around it ran. */
static void count_stretches(struct wg_listing *listing, const double *requests, size_t end)
{
    WG_AUTO_FREE bool *is_entry = wg_allocate(listing->count + 1, sizeof *is_entry);
    for (size_t i = 0; i < end; i++) {
        const struct wg_instruction *instruction = &listing->steps[i].instruction;
        is_entry[i + 1] |= instruction->unit == WG_UNIT_BRANCH || instruction->unit == WG_UNIT_EXIT;
        if (instruction->jump && i + 1 + instruction->jump < end)
            is_entry[i + 1 + instruction->jump] = true;
    }
    for (size_t begin = 0, next = 0; begin < end; begin = next) {
        double runs = 0;
        bool is_told = false;
        for (; next < end && (next == begin || !is_entry[next]); next++) {
            const struct wg_instruction *instruction = &listing->steps[next].instruction;
            is_told |= instruction->unit == WG_UNIT_MEMORY && !instruction->is_conditional &&
                       instruction->space != WG_SPACE_LOCAL;
            runs = fmax(runs, requests[next]);
        }
        for (size_t i = begin; is_told && i < next; i++)
            listing->steps[i].count = runs;
    }
}

static void estimate_counts(const struct wg_kernel *kernel, struct wg_listing *listing)
{
    const struct wg_trace *trace = kernel->trace;
    WG_AUTO_FREE double *requests = wg_allocate(listing->count, sizeof *requests);
    size_t end = 0;
    for (size_t i = 0; i < trace->site_count; i++) {
        struct wg_listing_step *step = wg_listing_at(listing, trace->sites[i].offset);
        if (step) {
            requests[step - listing->steps] += trace->sites[i].requests;
            end = step - listing->steps;
        }
    }
    /* What follows the exit after the last access is slow paths and padding. */
    for (; end < listing->count; end++) {
        const struct wg_instruction *instruction = &listing->steps[end].instruction;
        if (instruction->unit == WG_UNIT_EXIT && !instruction->is_conditional)
            break;
    }
    double warps =
        (double)wg_geometry_blocks(&kernel->geometry) * wg_geometry_warps(&kernel->geometry);
    infer_counts(listing, requests, 0, end, warps, 0);
    count_stretches(listing, requests, end);
    for (size_t i = 0; i < end; i++) {
        struct wg_listing_step *step = &listing->steps[i];
        if (step->instruction.unit == WG_UNIT_SHARED)
            step->wavefronts = requests[i] > 0 ? requests[i] : step->count;
    }
}

/* Bank conflicts come from the warp sample. */
static void sample_wavefronts(const struct wg_kernel *kernel, struct wg_listing *listing)
{
    const struct wg_trace *trace = kernel->trace;
    WG_AUTO_FREE struct {
        double wavefronts, requests;
    } *seen = wg_allocate(trace->site_count, sizeof *seen);
    for (size_t i = 0; i < trace->request_count; i++) {
        uint32_t site = trace->requests[i].site;
        if (trace->sites[site].space != WG_SPACE_SHARED)
            continue;
        struct wg_coalescing coalescing;
        wg_coalesce_request(trace, &trace->requests[i], &coalescing);
        seen[site].wavefronts +=
            kernel->change.no_bank_conflicts ? coalescing.ideal_wavefronts : coalescing.wavefronts;
        seen[site].requests++;
    }
    for (size_t i = 0; i < trace->site_count; i++) {
        struct wg_listing_step *step = wg_listing_at(listing, trace->sites[i].offset);
        if (step && seen[i].requests > 0)
            step->wavefronts = trace->sites[i].requests * seen[i].wavefronts / seen[i].requests;
    }
}

static bool has_shared_sites(const struct wg_trace *trace)
{
    for (size_t i = 0; i < trace->site_count; i++)
        if (trace->sites[i].space == WG_SPACE_SHARED)
            return true;
    return false;
}

/* Only the requests of traced instructions show how often a loop ran. */
static bool has_uncounted_loop(const struct wg_listing *listing, bool sees_shared)
{
    for (size_t head = 1; head < listing->count; head++) {
        bool is_silent = listing->steps[head].loop_end > 0 && listing->steps[head - 1].count > 0;
        for (size_t i = head; is_silent && i < listing->steps[head].loop_end; i++) {
            enum wg_unit unit = listing->steps[i].instruction.unit;
            is_silent = unit != WG_UNIT_MEMORY && (unit != WG_UNIT_SHARED || !sees_shared);
        }
        if (is_silent)
            return true;
    }
    return false;
}

bool wg_estimate_counts(const struct wg_kernel *kernel, struct wg_listing *listing)
{
    estimate_counts(kernel, listing);
    sample_wavefronts(kernel, listing);
    return !has_uncounted_loop(listing, has_shared_sites(kernel->trace));
}
