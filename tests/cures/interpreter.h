/* Runs PTX on the CPU, one thread after another: as much of it as kernels.cu needs. */
#pragma once

#include "isa/ptx/code.h"

struct machine {
    uint64_t base; /* The address of the first byte of memory. */
    uint8_t *memory;
    size_t bytes;
    uint64_t loads, stores; /* Counts of global accesses. */
    uint64_t *variable;     /* The module's one variable is here, if it has one. */
    size_t variable_bytes;
};

/* ld.global.nc sees memory as it was at the start, so that a wrong one shows. An access outside
 * the memory, or a misaligned one, is an error. */
struct wg_error *interpret(const char *ptx, const char *kernel, const uint32_t grid[3],
                           const uint32_t block[3], const uint8_t *arguments,
                           struct machine *machine);
