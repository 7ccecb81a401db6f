/* A PTX module as a list of variables and functions. A function's body is parsed only on request
 * (code.h), so a module of thousands of kernels costs one pass of the lexer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"
#include "isa/ptx/arena.h"

enum { WG_PTX_MAX_BYTES = 512 << 20 };

enum wg_ptx_space {
    WG_PTX_GENERIC,
    WG_PTX_GLOBAL,
    WG_PTX_CONST,
    WG_PTX_SHARED,
    WG_PTX_LOCAL,
    WG_PTX_PARAM,
};

enum wg_ptx_item_kind { WG_PTX_VARIABLE, WG_PTX_FUNCTION, WG_PTX_KERNEL, WG_PTX_OTHER };

struct wg_ptx_item {
    enum wg_ptx_item_kind kind;
    const char *name;
    const char *begin, *end; /* In the module's text. */
    const char *after_name;
    const char *body;        /* The opening brace; NULL for a prototype or a variable. */
    enum wg_ptx_space space; /* Of a variable. */
    bool holds_addresses;    /* A variable whose initializer names other items. */
};

struct wg_ptx_file {
    uint32_t number;
    const char *path;
};

struct wg_ptx_module {
    char *text;
    const char *version, *target; /* "8.5", "sm_90a" */
    bool debug;                   /* Built with -G. */
    struct wg_ptx_item *items;
    size_t item_count;
    struct wg_ptx_file *files;
    size_t file_count;
    struct wg_map *names;
    struct wg_arena *arena;
};

/* NULs count as line ends, as a cubin stores them. On success the caller owns *module. */
struct wg_error *wg_ptx_module_parse(const void *text, size_t size, struct wg_ptx_module **module);
void wg_ptx_module_destroy(struct wg_ptx_module *module); /* Accepts NULL. */

/* The item of that name, a definition before a prototype, or NULL. */
const struct wg_ptx_item *wg_ptx_module_find(const struct wg_ptx_module *module, const char *name,
                                             size_t length);

/* One flag for each item: whether `root` names it, directly or through others. Free the result. */
bool *wg_ptx_module_reach(const struct wg_ptx_module *module, const struct wg_ptx_item *root);

const char *wg_ptx_module_file(const struct wg_ptx_module *module, uint32_t number); /* Or NULL. */

/* The space that a directive or modifier names, without its dot; generic if it names none. */
enum wg_ptx_space wg_ptx_space_named(const char *name, size_t length);
