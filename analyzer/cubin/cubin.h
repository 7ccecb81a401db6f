/* Reads a cubin: the machine code of its functions, and where in the source each instruction came
 * from. The bytes may be a stranger's. Nothing here opens a file, and an open image may be shared
 * between threads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct wg_function {
    char *name;                /* Mangled. */
    const unsigned char *code; /* Inside the bytes that were opened. */
    size_t code_bytes;
    uint64_t address;        /* Of its first instruction in the line table. */
    bool is_separate_callee; /* No kernel, and not compiled into one either. */
};

struct wg_source_file {
    char *path;             /* With its directory, as wg_source.path must have it. */
    uint64_t size, mtime_s; /* When it was compiled; 0 if not recorded. */
    bool is_toolkit;        /* Part of CUDA, the system or a kernel language, not the user's. */
};

struct wg_position {
    const struct wg_source_file *file;
    uint32_t line;
};

struct wg_image {
    uint32_t architecture;         /* 90 for sm_90. */
    bool is_debug_build;           /* Compiled with -G. */
    struct wg_function *functions; /* By name. */
    size_t function_count;
    struct wg_line_table *lines; /* NULL without line information. */
    char *lines_problem;         /* Why a line table that is there was not read, or NULL. */
};

/* On success the caller owns *image, which must not outlive `bytes`. */
struct wg_error *wg_image_open(const unsigned char *bytes, size_t size, struct wg_image **image);
void wg_image_close(struct wg_image *image); /* Accepts NULL. */

/* By mangled name; NULL if there is none. */
const struct wg_function *wg_image_function(const struct wg_image *image, const char *name);

/* Fills `chain` with the position of the instruction at `offset`, followed by the places where it
 * was inlined, from the inside out. Returns how many: 0 if the position is not known. */
size_t wg_image_positions(const struct wg_image *image, const struct wg_function *function,
                          int64_t offset, struct wg_position *chain, size_t capacity);

/* The files that a cubin's line table names, each once; none without a line table. On success the
 * caller releases *files with wg_source_files_destroy. */
struct wg_error *wg_cubin_source_files(const unsigned char *bytes, size_t size,
                                       struct wg_source_file **files, size_t *count);
void wg_source_files_destroy(struct wg_source_file *files, size_t count);
