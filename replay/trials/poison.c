#include "replay/trials/session.h"

enum { MAX_ATTEMPTS = 8 };

void wg_poison_outputs(struct wg_trial_session *session)
{
    const struct wg_target *target = session->target;
    if (!target->code || target->flow->provenance.read.foreign || target->summary.reads_others)
        return;
    const struct wg_ptx_provenance *provenance = &target->flow->provenance;
    uint64_t read = wg_target_overlapping(target, provenance->read.pointers | provenance->escaped);
    for (uint32_t i = 0; i < target->pointer_count; i++)
        if (provenance->written.pointers & ~read & WG_BIT(i) && target->pointers[i].reach.begin)
            wg_memory_fill(&session->memory, target->pointers[i].reach, WG_FILLING_POISON);
}

static bool is_zeroed(const struct wg_memory *memory, size_t chunk, struct wg_address_range range)
{
    return wg_ranges_overlap(memory->regions[memory->region_of[chunk]].range, range);
}

static struct wg_chunk with_saved_source(const struct wg_memory *memory, size_t number)
{
    const struct wg_saved_range *region = &memory->regions[memory->region_of[number]];
    struct wg_chunk chunk = memory->chunks[number];
    chunk.source = region->saved + (chunk.address - region->range.begin);
    return chunk;
}

/* The zeros stay if the kernel wrote something, all of it within them, and nothing but what the
 * program had there. Its result then does not depend on them. */
static struct wg_error *try_zeros(struct wg_trial_session *session, struct wg_address_range range)
{
    struct wg_memory *memory = &session->memory;
    wg_memory_fill(memory, range, WG_FILLING_ZERO);
    WG_TRY(wg_memory_settle(memory));
    WG_TRY(wg_loaded_run(session, &session->original, &(double){0}));
    WG_AUTO_FREE struct wg_chunk *zeroed = NULL;
    size_t count = 0;
    bool wrote = false, strayed = false;
    for (size_t i = 0; i < memory->count; i++) {
        bool changed = memory->now[i] != memory->before[i];
        if (is_zeroed(memory, i, range))
            *WG_APPEND(zeroed, count) = with_saved_source(memory, i);
        wrote |= changed && is_zeroed(memory, i, range);
        strayed |= changed && memory->chunks[i].source;
    }
    WG_AUTO_FREE struct wg_difference *differences = wg_allocate(count + 1, sizeof *differences);
    WG_TRY(wg_chunk_list_set(&memory->scratch, zeroed, count));
    WG_TRY(wg_memory_compare(memory, &memory->scratch, differences));
    for (size_t i = 0; i < count; i++)
        strayed |= differences[i].nonzero > 0;
    WG_TRY(wg_memory_reset(memory));
    if (wrote && !strayed)
        return NULL;
    WG_TRY(wg_chunk_list_set(&memory->scratch, zeroed, count));
    WG_TRY(wg_memory_restore(memory, &memory->scratch));
    wg_memory_fill(memory, range, WG_FILLING_SAVED);
    return wg_memory_settle(memory);
}

struct wg_error *wg_zero_outputs(struct wg_trial_session *session)
{
    const struct wg_target *target = session->target;
    uint64_t written = target->code ? target->flow->provenance.written.pointers : UINT64_MAX;
    for (uint32_t i = 0, attempts = 0; i < target->pointer_count && attempts < MAX_ATTEMPTS; i++) {
        if (!(written & WG_BIT(i)) || !target->pointers[i].reach.begin)
            continue;
        written &= ~wg_target_overlapping(target, WG_BIT(i));
        attempts++;
        WG_TRY(try_zeros(session, target->pointers[i].reach));
    }
    return NULL;
}
