/* Finds a kernel's PTX in what a program gave the driver. */
#pragma once

#include "isa/ptx/module.h"

struct wg_ptx_containers {
    const void *cubin; /* The code that ran, as ELF. Built with -lineinfo, it holds its PTX. */
    size_t cubin_size;
    const void *image; /* A fatbin or PTX text, or NULL. */
    size_t image_size;
    uint32_t architecture; /* Of the GPU: 90 for sm_90. PTX for a later one is passed over. */
};

/* Parses the module that defines `kernel`, into *module, which the caller owns. That is NULL, with
 * no error, if the containers hold none. */
struct wg_error *wg_ptx_find(const struct wg_ptx_containers *containers, const char *kernel,
                             struct wg_ptx_module **module);

/* The bytes of a cubin's section, or NULL. */
const void *wg_cubin_section(const void *cubin, size_t cubin_size, const char *name, size_t *size);
