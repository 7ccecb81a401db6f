/* The driver calls that the collectors watch. CUPTI and the Sanitizer API number them alike, and
 * pass the same structs of parameters. */
#pragma once

#include "collector/guest/registry.h"
#include "collector/snapshot/manifest.h"

/* The launches come first, then the other calls that pass the gate, up to WG_API_CAPTURE_BEGIN. */
enum wg_api_kind {
    WG_API_OTHER,
    WG_API_LAUNCH,
    WG_API_COOPERATIVE_LAUNCH,
    WG_API_EXTENDED_LAUNCH,
    WG_API_GRAPH_LAUNCH,
    WG_API_GRAPH_INSTANTIATE,
    WG_API_GRAPH_UPDATE,
    WG_API_GRAPH_EDIT, /* Of one node of an executable graph. */
    WG_API_ALLOCATE,   /* Takes memory, or maps it. */
    WG_API_RELEASE,    /* Takes away memory or code that a snapshot could be reading. */
    WG_API_CAPTURE_BEGIN,
    WG_API_CAPTURE_END,
    WG_API_STREAM_BLOCKER, /* Makes a stream wait for something outside the context. */
    WG_API_STREAM_CREATE,
    WG_API_CONTEXT_SYNCHRONIZE,
    WG_API_PARTIAL_SYNCHRONIZE,
    WG_API_MODULE_LOAD,
    WG_API_KERNEL_LOOKUP, /* Only under a driver that cannot say what a handle stands for. */
    WG_API_PROFILER_START,
    WG_API_PROFILER_STOP,
    WG_API_GRAPH_CHANGE, /* An edit that is not followed. */
    WG_API_GRAPH_DESTROY,
    WG_API_TRANSFER, /* A copy or memset. */
    WG_API_BATCH,    /* Of copies. */
    WG_API_MEMORY_QUERY,
    WG_API_CONTEXT_CREATE,
    WG_API_IMAGE_LOAD, /* Of a library, or of a linker's input. */
};

enum { WG_API_IDS = 1024 };

enum wg_api_kind wg_api_kind(uint32_t id);

static inline bool wg_api_is_launch(enum wg_api_kind kind)
{
    return kind >= WG_API_LAUNCH && kind <= WG_API_EXTENDED_LAUNCH;
}

/* The trace pass learns of these from the Sanitizer API, or has no use for them. */
static inline bool wg_api_is_for_snapshots(enum wg_api_kind kind)
{
    return kind == WG_API_ALLOCATE || kind == WG_API_RELEASE || kind >= WG_API_GRAPH_CHANGE;
}

/* A launch that is about to happen, directly or as the node of a graph. */
struct wg_call {
    struct wg_binding binding;
    struct wg_shape *shape; /* NULL if it could not be told. */
    CUstream stream;        /* Never NULL: the default streams go by their explicit handles. */
    uint32_t variant;
    uint32_t pointers; /* A hash of the arguments that the variant leaves out. */
    uint32_t dynamic_shared_bytes;
    uint32_t cluster[3]; /* 0 unless the launch gives them. */
    bool is_cooperative;
    unsigned char arguments[WG_MAX_ARGUMENT_BYTES]; /* binding.code says how many. */
};

void wg_call_from_launch(uint32_t id, CUcontext context, const void *parameters,
                         struct wg_call *call);
void wg_call_from_node(CUcontext context, const CUDA_KERNEL_NODE_PARAMS *node,
                       struct wg_call *call);

/* Of an instantiation or update. */
CUgraph wg_api_graph(const void *parameters);

/* Of any call on graphs. That of an instantiation is valid at its exit. */
CUgraphExec wg_api_graph_exec(enum wg_api_kind kind, const void *parameters);

/* Whether an instantiation lets kernels launch the graph. */
bool wg_api_allows_device_launch(uint32_t id, const void *parameters);

/* What an edit makes of the node *node; NULL if that is no kernel. */
const CUDA_KERNEL_NODE_PARAMS *wg_api_edited_kernel(uint32_t id, const void *parameters,
                                                    CUgraphNode *node);

CUmodule wg_api_loaded_module(const void *parameters); /* Valid at exit. */
