/* The modules, kernels and launch shapes of the process. Thread-safe. What it returns lasts as long
 * as the process; NULL means that memory or a limit ran out. */
#pragma once

#include <stdatomic.h>

#include "collector/guest/cubin_scan.h"
#include "collector/guest/driver.h"

enum wg_patch_state { WG_UNPATCHED, WG_PATCHED_FOR_NOW, WG_PATCHED_FOR_GOOD, WG_NEVER_PATCH };

struct wg_module {
    struct wg_module *next;
    CUcontext context;
    CUmodule handle; /* NULL until it is known. */
    uint64_t id;
    struct wg_bytes cubin; /* Empty some time after it is unloaded. */
    uint64_t cubin_key;    /* 0 until it is asked for. */
    bool is_spooled;
    _Atomic enum wg_patch_state patch_state;
};

struct wg_code {
    struct wg_spool_code record;
    char *name;
    size_t size_bytes;
    struct wg_module *module; /* Where it was last seen, or NULL. */
    uint32_t argument_count, argument_bytes;
    uint32_t (*layout)[2]; /* Offset and size. */
    bool is_spooled;
    struct wg_shape *_Atomic latest_shape;
    atomic_int name_verdict; /* The name filter's: 0 before it was asked, then 1 or -1. */
    atomic_bool waits;       /* It was seen waiting for something else. */
};

struct wg_shape {
    struct wg_spool_shape record;
    struct wg_code *code;
    uint32_t dynamic_shared_bytes;
    atomic_uint launches, node_launches;
    atomic_uint queued_nodes; /* Under CUPTI, which reports the others only once they have run. */
    atomic_bool is_spooled;
    struct wg_count_schedule *counting; /* Kept by cupti/launches.c. */
    struct wg_shape_choice {            /* Kept by snapshot/choice.c. */
        struct wg_kernel_grids *kernel;
        struct wg_series *series; /* NULL while it shares the kernel's. */
        uint64_t launches;
        double total_ns;
    } choice;
};

/* A kernel as it is loaded in one context. */
struct wg_binding {
    struct wg_code *code;
    struct wg_module *module; /* Or NULL. */
    CUfunction function;
    CUkernel kernel; /* If the program launches it by such a handle. */
    int device;
};

void wg_registry_load(CUcontext context, uint64_t id, CUmodule handle, struct wg_bytes cubin);
void wg_registry_unload(CUcontext context, uint64_t id);
void wg_registry_drop_context(CUcontext context);

/* CUPTI reports no handle with a cubin. This names the one that the thread has just loaded. */
void wg_registry_name_loaded(CUmodule handle);

struct wg_module *wg_registry_module(CUmodule handle);
uint64_t wg_registry_cubin_key(struct wg_module *module);

/* Takes a CUfunction or a CUkernel. Calls the driver, so only API callbacks may use it. */
bool wg_registry_bind(CUcontext context, void *handle, struct wg_binding *binding);

struct wg_code *wg_registry_code(uint64_t key); /* NULL until it has been bound. */

/* For graph nodes, which CUPTI reports by name alone. */
struct wg_code *wg_registry_find_code(const char *name, const struct wg_spool_device *device);

struct wg_shape *wg_registry_shape(struct wg_code *code, const uint32_t grid[3],
                                   const uint32_t block[3], uint32_t dynamic_shared_bytes);

/* Writes a shape to the spool the first time, with its code, cubin and device. */
void wg_registry_spool(struct wg_shape *shape, const struct wg_spool_device *device,
                       const char *range);
