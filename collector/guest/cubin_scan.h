/* The little that a collector needs from a cubin. It cannot bring libelf into the program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct wg_bytes {
    const unsigned char *data;
    size_t size;
};

/* The machine code of a function; data is NULL if the cubin does not define it. */
struct wg_bytes wg_cubin_code(struct wg_bytes cubin, const char *name);

/* Where a kernel's parameter lies in its block, as cuFuncGetParamInfo says from CUDA 12.4 on. False
 * past the last one. */
bool wg_cubin_parameter(struct wg_bytes cubin, const char *name, size_t index, size_t *offset,
                        size_t *size);

/* Calls `visit` with the name of each __device__ and __constant__ variable. */
void wg_cubin_each_variable(struct wg_bytes cubin, void (*visit)(const char *name, void *context),
                            void *context);

/* Whether any function accesses memory by generic addresses; or any that is no kernel. */
bool wg_cubin_has_generic(struct wg_bytes cubin, bool only_callees);

/* A set of wg_code_trait. */
uint32_t wg_code_traits(struct wg_bytes code, uint32_t architecture);
