#include "isa/spin.h"

#include "isa/operands.h"
#include "isa/sass.h"

enum { LONGEST_SPIN = 32 };

struct registers {
    bool has[WG_REGISTERS];
};

static void add_sources(struct registers *set, const struct wg_operands *operands)
{
    for (size_t i = 0; i < WG_SOURCES; i++)
        set->has[operands->sources[i]] = true;
}

/* Takes what an instruction writes out of the set. Returns whether any of it was in there. */
static bool take_results(struct registers *set, const struct wg_operands *operands)
{
    bool was_in = false;
    for (unsigned i = operands->result;
         i < operands->result + operands->result_count && i < WG_ZERO_REGISTER; i++) {
        was_in |= set->has[i];
        set->has[i] = false;
    }
    return was_in;
}

/* Whether the address and the operands of an access are the same in every trip: they come from no
 * register that one trip leaves to the next, nor, for an atomic, from a load in the loop. */
static bool is_invariant(const struct wg_operands *loop, size_t count, size_t access)
{
    struct registers needed = {0};
    add_sources(&needed, &loop[access]);
    for (size_t i = access; i-- > 0;) {
        if (!take_results(&needed, &loop[i]))
            continue;
        if (loop[access].effect == WG_EFFECT_ATOMIC && loop[i].effect == WG_EFFECT_LOAD)
            return false;
        add_sources(&needed, &loop[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (take_results(&needed, &loop[i]))
            return false;
    return true;
}

bool wg_is_spin_wait(const unsigned char *loop, size_t count, uint32_t architecture)
{
    if (count > LONGEST_SPIN)
        return false;
    struct wg_operands operands[LONGEST_SPIN];
    for (size_t i = 0; i < count; i++)
        operands[i] = wg_operands_decode(loop + i * WG_INSTRUCTION_BYTES);
    bool polls = false;
    for (size_t i = 0; i < count; i++) {
        struct wg_instruction instruction =
            wg_instruction_decode(loop + i * WG_INSTRUCTION_BYTES, architecture);
        bool asks = (instruction.bypasses_l1 || instruction.is_polling_atomic) &&
                    is_invariant(operands, count, i);
        /* Any other write is progress, as in a loop that retries a compare-and-swap. */
        if (!asks && instruction.access_bytes && instruction.access != WG_ACCESS_LOAD)
            return false;
        polls |= asks;
    }
    return polls;
}
