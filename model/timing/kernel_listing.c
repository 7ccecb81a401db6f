#include "model/timing/kernel_listing.h"

#include <math.h>

#include "isa/spin.h"
#include "model/timing/uncounted.h"

static void take_counts(const struct wg_kernel *kernel, struct wg_listing *listing)
{
    for (size_t i = 0; i < kernel->count_count; i++) {
        const struct wg_count *count = &kernel->counts[i];
        struct wg_listing_step *step = wg_listing_at(listing, count->offset);
        if (!step)
            continue;
        step->count = count->warps;
        step->wavefronts =
            kernel->change.no_bank_conflicts ? count->ideal_wavefronts : count->wavefronts;
        /* Shuffles take a turn too, and so does an access that no lane makes. */
        if (step->instruction.unit == WG_UNIT_SHARED)
            step->wavefronts += fmax(0, (double)count->warps - (double)count->ideal_wavefronts);
    }
}

static void take_address_passes(const struct wg_kernel *kernel, struct wg_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        listing->steps[i].address_passes = listing->steps[i].instruction.address_passes;
    for (size_t i = 0; i < kernel->divergence_count; i++) {
        struct wg_listing_step *step = wg_listing_at(listing, kernel->divergences[i].offset);
        if (step)
            step->address_passes = kernel->divergences[i].passes;
    }
}

static void mark_loops(struct wg_listing *listing, bool counted)
{
    for (size_t i = 0; i < listing->count; i++) {
        int64_t jump = listing->steps[i].instruction.jump;
        if (jump >= -1 || (uint64_t)-jump > i + 1)
            continue;
        struct wg_listing_step *head = &listing->steps[i + 1 + jump];
        /* A rare block that jumps back into the main line is no loop. */
        if (!counted || listing->steps[i].count > 0.3 * head->count)
            head->loop_end = i + 1;
    }
}

/* A site whose code is not at hand stands for a few instructions, and a load is awaited at once. */
static void add_stray_site(struct wg_listing *listing, const struct wg_site *site, uint32_t index)
{
    wg_listing_add(listing, WG_UNIT_INTEGER, site->requests, 4);
    wg_listing_add(listing, WG_UNIT_MULTIPLY, site->requests, 4);
    struct wg_listing_step *access = wg_listing_add(listing, WG_UNIT_MEMORY, site->requests, 1);
    access->site = access->witness = index;
    if (site->access == WG_ACCESS_STORE)
        return;
    access->instruction.result_scoreboard = 0;
    wg_listing_add(listing, WG_UNIT_OTHER, site->requests, 4)->instruction.awaited_scoreboards = 1;
}

static void add_shared_accesses(const struct wg_kernel *kernel, struct wg_listing *listing)
{
    for (size_t i = 0; i < kernel->trace->site_count; i++) {
        const struct wg_site *site = &kernel->trace->sites[i];
        if (site->space == WG_SPACE_GLOBAL && kernel->change.staged_sites[i])
            wg_listing_add(listing, WG_UNIT_SHARED, site->requests, 2)->wavefronts =
                site->requests * fmax(1, site->width_bytes / 4.0);
    }
}

/* Staged data is written to shared memory and read back, with a barrier between. */
static void add_staging(const struct wg_kernel *kernel, struct wg_listing *listing)
{
    size_t first = listing->count;
    add_shared_accesses(kernel, listing);
    if (listing->count == first)
        return;
    double warps =
        (double)wg_geometry_blocks(&kernel->geometry) * wg_geometry_warps(&kernel->geometry);
    wg_listing_add(listing, WG_UNIT_BARRIER, warps, 1);
    add_shared_accesses(kernel, listing);
}

static void attach_sites(const struct wg_kernel *kernel, struct wg_listing *listing)
{
    for (uint32_t i = 0; i < kernel->trace->site_count; i++) {
        const struct wg_site *site = &kernel->trace->sites[i];
        struct wg_listing_step *step = wg_listing_at(listing, site->offset);
        if (step && !wg_site_is_spill(site) && site->requests > 0.9 * step->count)
            step->witness = i;
        if (site->space != WG_SPACE_GLOBAL && site->space != WG_SPACE_LOCAL)
            continue;
        if (site->space == WG_SPACE_LOCAL && kernel->change.no_local_memory) {
            if (step)
                step->count = 0;
        } else if (step && step->site == WG_NO_SITE) {
            step->site = i;
            step->count = fmax(step->count, site->requests);
        } else {
            add_stray_site(listing, site, i);
        }
    }
}

/* A spin that mostly ends at once still counts, so this does not go by the marked loops. */
static bool ends_spin_wait(const struct wg_kernel *kernel, const struct wg_listing *listing,
                           size_t branch)
{
    int64_t jump = listing->steps[branch].instruction.jump;
    return jump < -1 && (uint64_t)-jump <= branch + 1 &&
           wg_is_spin_wait(kernel->code + (branch + 1 + jump) * WG_INSTRUCTION_BYTES, -jump,
                           kernel->architecture);
}

/* An unknown instruction may be an access, so a small share of them is telling already. */
static bool is_mostly_known(const struct wg_listing *listing)
{
    const double tolerated_share = 0.005;
    double all = 0, unknown = 0;
    for (size_t i = 0; i < listing->decoded; i++) {
        all += listing->steps[i].count;
        unknown +=
            listing->steps[i].instruction.unit == WG_UNIT_UNKNOWN ? listing->steps[i].count : 0;
    }
    return unknown <= tolerated_share * all;
}

/* Such as malloc and printf, which the driver supplies. Other callees show in the trace. */
static bool calls_unseen_code(const struct wg_kernel *kernel, const struct wg_listing *listing)
{
    const struct wg_trace *trace = kernel->trace;
    for (size_t i = 0; i < trace->site_count; i++)
        if (!wg_listing_at(listing, trace->sites[i].offset))
            return false;
    for (size_t i = 0; i < kernel->count_count; i++) {
        const struct wg_listing_step *step = wg_listing_at(listing, kernel->counts[i].offset);
        if (step && step->instruction.calls_elsewhere && kernel->counts[i].threads > 0)
            return true;
    }
    return false;
}

static const char *find_unmodelled(const struct wg_kernel *kernel, const struct wg_listing *listing)
{
    static const char *const names[WG_UNIT_COUNT] = {
        [WG_UNIT_SLEEP] = "spin-waits",
        [WG_UNIT_TENSOR] = "tensor cores",
        [WG_UNIT_TEXTURE] = "textures",
        [WG_UNIT_BULK] = "bulk copies",
    };
    if (!is_mostly_known(listing))
        return "unknown machine instructions";
    for (size_t i = 0; i < listing->decoded; i++) {
        const struct wg_listing_step *step = &listing->steps[i];
        if (step->count > 0 && names[step->instruction.unit])
            return names[step->instruction.unit];
        if (step->count > 0 && ends_spin_wait(kernel, listing, i))
            return names[WG_UNIT_SLEEP];
    }
    return calls_unseen_code(kernel, listing) ? "functions outside its own code" : NULL;
}

struct wg_listing wg_listing_create(const struct wg_kernel *kernel)
{
    struct wg_listing listing = {0};
    for (size_t at = 0; kernel->code && at + WG_INSTRUCTION_BYTES <= kernel->code_bytes;
         at += WG_INSTRUCTION_BYTES)
        wg_listing_add(&listing, WG_UNIT_OTHER, 0, 0)->instruction =
            wg_instruction_decode(kernel->code + at, kernel->architecture);
    listing.decoded = listing.count;
    take_counts(kernel, &listing);
    take_address_passes(kernel, &listing);
    mark_loops(&listing, kernel->count_count > 0);
    bool is_known = kernel->count_count > 0 || wg_estimate_counts(kernel, &listing);
    attach_sites(kernel, &listing);
    if (kernel->change.staged_sites)
        add_staging(kernel, &listing);
    listing.unmodelled =
        listing.decoded ? find_unmodelled(kernel, &listing) : "code that was not recorded";
    if (!listing.unmodelled && !is_known)
        listing.unmodelled = "loops that were not counted";
    return listing;
}
