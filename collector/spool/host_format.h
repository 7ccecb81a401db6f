/* The spool's records on the host's side of a run: copies, memsets, waits, and where calls come
 * from. Labels, objects and stacks are numbered from 1 in each process, and 0 stands for none. */
#pragma once

#include "collector/spool/format.h"

enum { WG_MAX_STACK_FRAMES = 64 };

/* An executable or shared library. */
struct wg_spool_object {
    uint32_t id, path; /* A label. */
    int64_t mtime_s;
};

struct wg_spool_return {
    uint64_t address; /* As the object's own tables give it. */
    uint64_t object;
};

struct wg_spool_site {
    uint32_t stack;
    uint32_t api, range; /* Labels: the driver's function, and the innermost NVTX range. */
    uint32_t script;     /* A label: a Python file, with \x, \u and \U escapes beyond ASCII. */
    uint32_t script_line;
};

/* The program's call of a copy, memset, graph or launch. */
struct wg_spool_host_call {
    uint64_t destination, source; /* 0 if not known. */
    uint32_t correlation;
    struct wg_spool_site site;
    uint32_t is_launch; /* Of a kernel or a graph. */
    uint32_t is_unchanged;
};

/* The GPU's work on a copy or memset, which may be the collector's own or the driver's. */
struct wg_spool_transfer {
    struct wg_spool_interval interval;
    uint64_t bytes;
    uint32_t correlation, stream;
    uint32_t kind; /* An enum wg_operation_kind. */
    uint16_t is_pageable, is_in_graph;
};

struct wg_spool_wait {
    struct wg_spool_interval interval;
    struct wg_spool_site site;
    uint32_t reserved;
};

/* How the filters narrow the run. */
enum wg_narrowing {
    WG_NARROWED_BY_KERNEL = 1, /* Or by device. Other kernels may run at any time. */
    WG_NARROWED_BY_NUMBER = 2,
};
