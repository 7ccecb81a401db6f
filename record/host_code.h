/* The functions and lines at the addresses of an executable or shared library. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct wg_host_frame {
    char *function; /* Without return type and parameters; NULL if it is not known. */
    char *file;     /* NULL without debug information. */
    uint32_t line;
};

/* The function at one address and those that it was inlined into, from the innermost. There is at
 * least one. */
struct wg_host_frames {
    struct wg_host_frame *items;
    size_t count;
};

struct wg_host_code;

/* Nothing is known of a file that cannot be read, or that has been written since `mtime_s`. */
struct wg_host_code *wg_host_code_open(const char *path, int64_t mtime_s);
void wg_host_code_close(struct wg_host_code *code);

/* For the call that returns to this address. The result lasts as long as the code. */
const struct wg_host_frames *wg_host_code_caller(struct wg_host_code *code, uint64_t address);
