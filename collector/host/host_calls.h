/* The driver calls that copy, set memory, wait, launch or load, and what their parameters say. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

#include "collector/host/uploads.h"

enum wg_host_role {
    WG_HOST_IGNORED,
    WG_HOST_TRANSFER,
    WG_HOST_WAIT,
    WG_HOST_GRAPH,
    WG_HOST_LAUNCH,
    WG_HOST_LOAD, /* Of a module, as compilers at run time do. cudart loads libraries instead. */
};

enum wg_host_role wg_host_call_role(uint32_t id);
const char *wg_host_call_name(uint32_t id); /* Without the suffixes of versions. */
bool wg_host_call_blocks(uint32_t id);      /* A transfer that takes no stream. */

struct wg_host_transfer {
    struct wg_upload copy; /* An address is 0 if it is not known. */
    bool may_upload;
    CUstream stream; /* Only of a call that may upload in one piece, and does not block. */
};

struct wg_host_transfer wg_host_call_transfer(uint32_t id, const void *parameters);
