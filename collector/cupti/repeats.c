#include "collector/cupti/repeats.h"

#include <stdatomic.h>

#include "base/hash.h"

enum { SLOTS = 1 << 17, MOST_PROBES = 8 };

static atomic_uint seen[SLOTS]; /* Odd fingerprints, or 0. */

bool wg_repeats_note(const struct wg_call *call)
{
    uint64_t arguments = (uint64_t)call->variant << 32 | call->pointers;
    uint64_t hash = wg_hash(call->shape->record.key, &arguments, sizeof arguments);
    uint32_t fingerprint = (uint32_t)hash | 1;
    for (uint32_t i = 0; i < MOST_PROBES; i++) {
        atomic_uint *slot = &seen[((hash >> 32) + i) % SLOTS];
        uint32_t held = atomic_load_explicit(slot, memory_order_relaxed);
        if (held == 0)
            atomic_store_explicit(slot, fingerprint, memory_order_relaxed);
        if (held == 0 || held == fingerprint)
            return held != 0;
    }
    return false;
}
