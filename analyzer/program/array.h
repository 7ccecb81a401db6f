/* Arrays across the program: which kernels use each, and the other layouts that suggest
 * themselves. */
#pragma once

#include <stddef.h>

#include "analyzer/accesses/arrays.h"
#include "base/trial.h"

#define WG_NO_LAYOUT SIZE_MAX

enum { WG_MOST_LAYOUTS = 64 }; /* A set of them is a uint64_t. */

/* How a kernel deals an array's elements to its threads. */
struct wg_mapping {
    uint64_t steps;  /* A hash of the launch and of its steps; 0 unless all accesses share them. */
    uint64_t places; /* A hash of where the first thread goes. */
    uint64_t first, last; /* The lowest and highest of those places. */
    int64_t lane_bytes;   /* From one thread to the next. */
};

/* One kernel's use of one array, in its traced launch. */
struct wg_array_use {
    char *name;              /* As in wg_finding.array. */
    char *parameter;         /* What the source calls it, or NULL. */
    int64_t argument_offset; /* Of its pointer in the parameters, or -1. */
    uint64_t allocation;     /* A key for the allocation or symbol that holds it. */
    /* Its address, and from there its pointer and the span that is touched. */
    uint64_t address, pointer, begin, end;
    bool is_read, is_written;
    /* The use in whose place other launches pass this array, as an index, or WG_NO_ARRAY. */
    size_t partner;
    double footprint_bytes, dram_read_bytes, dram_write_bytes;
    struct wg_mapping mapping;
    size_t array; /* Index in wg_report.arrays. */
};

struct wg_program_array {
    char *name;
    uint64_t start, end; /* In its allocation. */
    struct wg_array_user {
        size_t kernel, use; /* Indices in the report, and in that kernel's uses. */
    } * users;              /* Costliest first. */
    size_t user_count;
    size_t layout; /* Index in wg_report.layouts, or WG_NO_LAYOUT. */
};

/* One edit that gives some arrays another layout, in every kernel that uses them. */
struct wg_program_layout {
    struct wg_layout layout; /* Its cure and sizes. */
    bool has_rows;           /* Its records are a matrix's rows, so it is a transposition. */
};
