/* Pointer provenance: which of a function's pointer parameters each address may come from. It
 * follows pointers that are members of structs and lambdas passed by value. */
#pragma once

#include "isa/ptx/values.h"

enum { WG_PTX_MAX_POINTERS = 64 };

/* Where an address may come from. All of it clear: the value is no address. */
struct wg_ptx_origin {
    uint64_t pointers; /* Bit i: pointer i of the parameters. */
    bool variable;     /* A variable of the module, in global memory. */
    bool on_chip;      /* Shared, local, constant or parameter memory. */
    bool foreign;      /* Anything else, such as a pointer that was loaded from memory. */
};

struct wg_ptx_provenance {
    const struct wg_ptx_values *values;
    uint32_t offsets[WG_PTX_MAX_POINTERS]; /* Of each pointer in the parameter block, rising. */
    uint32_t pointer_count;
    struct wg_ptx_origin *registers; /* By id. */
    struct wg_ptx_origin read, written;
    uint64_t escaped; /* Pointers that are stored to memory or passed to a function. */
    uint64_t passed;  /* Those of them that are passed to a function. */
};

/* `is_pointer` has a flag for each 8 bytes of the parameter block. Flags are added for the words
 * that the code itself uses as pointers. `values` must be without a launch. */
void wg_ptx_provenance_build(const struct wg_ptx_values *values, bool *is_pointer,
                             struct wg_ptx_provenance *provenance);

struct wg_ptx_origin wg_ptx_access_origin(const struct wg_ptx_provenance *provenance,
                                          const struct wg_ptx_statement *statement,
                                          const struct wg_ptx_access *access);

static inline bool wg_ptx_may_be_global(struct wg_ptx_origin origin)
{
    return origin.pointers || origin.variable || origin.foreign;
}

/* Whether the address comes from pointer parameters and nothing else. */
static inline bool wg_ptx_is_from_pointers(struct wg_ptx_origin origin)
{
    return origin.pointers && !origin.variable && !origin.on_chip && !origin.foreign;
}
