/* Stand-ins for NVIDIA's driver, CUPTI and Sanitizer API, with the habits measured on real ones.
 * Every kernel does what those of kernels.cu do. This is how the two tools hook into the driver. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/guest/cubin_scan.h"

enum { FAKE_STRIDE_BYTES = 32, FAKE_LOAD = 0x981, FAKE_STORE = 0x986 };

struct CUctx_st {
    int device;
};

struct CUmod_st {
    CUcontext context;
    uint32_t id;
    struct wg_bytes cubin;
    bool is_patched;
    uint64_t extra_rounds; /* Its one variable. */
};

struct CUfunc_st {
    CUmodule module;
    struct wg_bytes code;
    char name[64];
};

struct fake_launch {
    CUfunction function;
    uint32_t blocks, threads, correlation;
    uint64_t data, rounds; /* The arguments, the latter with the variable added. */
    uint64_t start_ns, end_ns;
    bool has_migrated, has_faulted;
};

struct fake_call {
    uint32_t id, correlation;
    CUcontext context;
    const void *parameters;
    CUresult result;
};

/* The first tool to subscribe is the only one to be told. */
struct fake_tool {
    void (*on_call)(struct fake_call *call, bool is_leaving);
    void (*on_module)(CUmodule module);
    void (*on_launch)(const struct fake_launch *launch);
};

bool fake_subscribe(const struct fake_tool *tool);

/* Within the driver. */
struct fake_call fake_enter(uint32_t id, const void *parameters);
CUresult fake_leave(struct fake_call call, CUresult result);
CUresult fake_take_context(void);
bool fake_is_pinned(uint64_t address);
void fake_await_host_function(void);
extern uint64_t fake_now_ns;
extern uint64_t
    fake_unmigrated_address; /* Its pages migrate in the first kernel that is given it. */

/* Of CUDA 13.2. */
CUresult cuLaunchHostFunc_v2(CUstream stream, CUhostFn function, void *argument, unsigned mode);

/* Whether $FAKE_TROUBLE names this one. */
bool fake_has_trouble(const char *trouble);

static inline unsigned fake_opcode(CUfunction function, size_t offset)
{
    return (function->code.data[offset] | function->code.data[offset + 1] << 8) & 0xfff;
}
