/* The spool: what a collector appends to one file per process. It is a header and then records,
 * each padded to 8 bytes, so any prefix can be read. Both ends come from the same build. */
#pragma once

#include <stdint.h>

#include "base/device.h"

#define WG_SPOOL_MAGIC "WGSPOOL"
enum { WG_SPOOL_VERSION = 2, WG_SPOOL_ALIGNMENT = 8 };
enum { WG_MAX_ARGUMENT_BYTES = 4096, WG_MAX_ARGUMENTS = 256, WG_MAX_PREDECESSORS = 24 };
/* A trace has all the allocations if they are few, and otherwise those that it may touch. */
enum { WG_FEW_REGIONS = 256, WG_MAX_REGIONS = 2048 };

struct wg_spool_header {
    char magic[8];
    uint32_t version, pid;
    int32_t rank;
    uint16_t had_cupti;      /* The program had loaded CUPTI by itself. */
    uint16_t met_size_limit; /* Set later, if RLIMIT_FSIZE is what ends the file. */
};

#define WG_SIZE_LIMIT "the limit on the size of files ('ulimit -f')"

enum wg_record_type {
    WG_RECORD_END,     /* No body. The process left through exit(). */
    WG_RECORD_LOST,    /* No body. Launches went unrecorded. */
    WG_RECORD_NOTE,    /* wg_spool_note, text. */
    WG_RECORD_FAILURE, /* Text: why this process was not recorded. */

    WG_RECORD_DEVICE,    /* wg_spool_device. */
    WG_RECORD_CUBIN,     /* Its 64-bit key, bytes. */
    WG_RECORD_CODE,      /* wg_spool_code, name. */
    WG_RECORD_SHAPE,     /* wg_spool_shape, the NVTX range of its first launch. */
    WG_RECORD_CALL,      /* wg_spool_call. */
    WG_RECORD_TIMING,    /* wg_spool_timing. */
    WG_RECORD_NODE,      /* wg_spool_node. */
    WG_RECORD_COUNTS,    /* wg_spool_counts, wg_count[]. */
    WG_RECORD_MIGRATION, /* wg_spool_interval. */

    /* The parts of one trace, and the record that closes it. See sampling.h. */
    WG_RECORD_SITES,         /* wg_raw_site[]. */
    WG_RECORD_BLOCKS,        /* wg_sampled_block[]. */
    WG_RECORD_WARP_TOTALS,   /* uint32_t[]. */
    WG_RECORD_REQUESTS,      /* wg_raw_request[]. */
    WG_RECORD_LISTS,         /* wg_lane_offsets[]. */
    WG_RECORD_LINE_ACCESSES, /* wg_line_access[], with slots for sites. */
    WG_RECORD_REGION,        /* wg_spool_region, name. */
    WG_RECORD_WORK,          /* wg_spool_work, layout, bytes. The traced launch comes first. */
    WG_RECORD_TRACE,         /* wg_spool_trace. */

    WG_RECORD_FAULT,  /* Text: the error with which a kernel ended all work of its context. */
    WG_RECORD_CAVEAT, /* Text: a sentence on the trace that is being written. Also one of its parts.
                       */

    /* wg_spool_snapshot. The regions and the work that follow it go with its trace. */
    WG_RECORD_SNAPSHOT,
    /* Its 64-bit ticket. The work that follows is that before a later launch on the same arrays,
     * which is nearer to the steady state. */
    WG_RECORD_LATER_HISTORY,
    WG_RECORD_UNREPLAYED, /* wg_spool_note, and a clause on why no snapshot was taken. */
    WG_RECORD_VERDICT,    /* wg_spool_verdict, and a clause on what went wrong. */
    WG_RECORD_SYMBOLS,    /* A 64-bit hash of what the host has put in module variables so far. */
    WG_RECORD_PAUSE,      /* wg_spool_interval in which the collector held the program up. */
    WG_RECORD_FILTERED_NAME, /* Text: a kernel's name that -k was tested on. */

    /* See host_format.h. */
    WG_RECORD_LABEL,     /* Its 64-bit id, text. */
    WG_RECORD_OBJECT,    /* wg_spool_object. */
    WG_RECORD_STACK,     /* Its 64-bit id, wg_spool_return[] from the innermost. */
    WG_RECORD_HOST_CALL, /* wg_spool_host_call. */
    WG_RECORD_TRANSFER,  /* wg_spool_transfer. */
    WG_RECORD_WAIT,      /* wg_spool_wait. */
    WG_RECORD_BREAK,     /* The 64-bit correlation id of a call from which on work is left out. */
    WG_RECORD_NARROWING, /* 64 bits of enum wg_narrowing. */
    WG_RECORD_LOAD,      /* The 64-bit correlation id of a call that loads a module. */
    WG_RECORD_TYPE_COUNT,
};

struct wg_spool_frame {
    uint32_t type, size; /* Of the body, without padding. */
};

struct wg_spool_note {
    uint64_t shape; /* 0 for a note on the whole process. */
};

struct wg_spool_device {
    uint64_t key; /* Equal for cards of one model. */
    struct wg_device device;
};

enum wg_code_trait {
    WG_CODE_MAY_WAIT = 1, /* It can see memory change under it, and so can spin. */
    WG_CODE_TEXTURES = 2,
    WG_CODE_BULK_COPIES = 4,
    WG_CODE_CALLS = 8,       /* A separately compiled function. */
    WG_CODE_MAY_LAUNCH = 16, /* Kernels, by dynamic parallelism. */
    WG_CODE_GENERIC = 32,    /* Some addresses may lie in any space. */
    WG_CODE_STRAIGHT = 64,   /* Its counts follow from its trace; see isa/straight.h. */
};

/* A kernel's machine code on one model of GPU. */
struct wg_spool_code {
    uint64_t key, device, cubin; /* cubin is 0 if it was not kept. */
    uint32_t traits, local_bytes;
};

/* Code with one launch geometry. Its key is the same in every run. Profiles store the key, and
 * the variants of calls, to find launches again: another way of hashing needs another format. */
struct wg_spool_shape {
    uint64_t key, code;
    uint32_t grid[3], block[3];
};

/* Profiles store these, so their values are part of the profile's format. */
enum wg_launch_flag {
    WG_LAUNCH_COUNTED = 1,       /* Instrumented, so its time means nothing. */
    WG_LAUNCH_AFTER_COUNTED = 2, /* Or after a replay: up to a tenth slow. */
    WG_LAUNCH_ENDED_ALONE = 4,   /* Seen to finish with no help from later work. */
    WG_LAUNCH_IN_GRAPH = 8,
    WG_LAUNCH_CONCURRENT_TIMER = 16,
    WG_LAUNCH_MIGRATED = 32,    /* Pages of managed memory moved meanwhile. */
    WG_LAUNCH_CONDITIONAL = 64, /* Inside a graph's conditional node, where it cannot be traced. */
    WG_LAUNCH_SNAPSHOT = 128, /* Its memory was copied just before, which changes what L2 holds. */
    WG_LAUNCH_REPEATED = 256, /* An earlier launch had its kernel, geometry and arguments. */
};

struct wg_spool_call {
    uint64_t shape;
    uint32_t correlation;
    uint32_t ordinal; /* Within the shape and process. Graph nodes are numbered apart. */
    uint32_t variant; /* Equal for launches whose arguments differ only in pointers. */
    uint32_t flags;
};

struct wg_spool_timing {
    uint64_t start_ns, end_ns;
    uint32_t correlation, stream;
    uint32_t shared_bytes, local_bytes, carveout_bytes;
    uint8_t registers, cluster[3];
};

struct wg_spool_node {
    struct wg_spool_call call;
    struct wg_spool_timing timing;
};

struct wg_spool_counts {
    uint64_t shape, ordinal; /* In a replay process, the ordinal is a ticket. */
};

struct wg_spool_interval {
    uint64_t start_ns, end_ns;
};

enum wg_memory_kind {
    WG_MEMORY_DEVICE,
    WG_MEMORY_MAPPED, /* By cuMemMap, so its neighbours may be parts of the same array. */
    WG_MEMORY_MANAGED,
    WG_MEMORY_HOST, /* Pinned. */
    WG_MEMORY_VARIABLE,
};

struct wg_spool_region {
    uint64_t address, size, ordinal;
    uint64_t kind; /* An enum wg_memory_kind. */
};

/* A launch that was handed to the replay. */
struct wg_spool_snapshot {
    uint64_t shape;
    uint32_t correlation, occurrence; /* Among the nodes of this shape in one launch of a graph. */
    uint32_t ticket;
    uint32_t has_everything; /* Following pointers did not find all the memory that it needs. */
};

enum wg_trust {
    WG_TRUST_NONE,
    WG_TRUST_WHOLE,
    WG_TRUST_UNORDERED, /* Where it left something else than the launch, so did two replays. */
    WG_TRUST_PART,      /* Too long to run in full. It changed only memory that the launch did. */
};

/* Whether a replay left what the program's own launch left. */
struct wg_spool_verdict {
    uint32_t ticket, trust;
};

/* A launch, or with no shape a copy or memset. Each argument has a 32-bit offset and size. */
struct wg_spool_work {
    uint64_t shape, address, size;
    uint32_t variant;
    uint16_t argument_count, argument_bytes;
};

struct wg_spool_trace {
    uint32_t id; /* Of the class, or in a replay process the ticket. */
    uint32_t warps_per_block;
    uint32_t sample_level, longest_warp_requests;
    uint32_t request_cap, sites_overflowed;
    uint64_t blocks_run; /* 0 for all of them. */
};
