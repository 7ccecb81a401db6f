/* A cubin's DWARF line table, with NVIDIA's extension for inlining. */
#pragma once

#include <libelf.h>

#include "analyzer/cubin/cubin.h"

enum { WG_LINE_TABLE_MAX_BYTES = 8 << 20 };

struct wg_line_table {
    struct wg_source_file *files;
    size_t file_count;
    struct wg_line_row *rows; /* By address. */
    size_t row_count;
};

/* Reads the table in `section`, whose relocations must have been applied. On success the caller
 * owns *table, which does not refer to `elf`. */
struct wg_error *wg_line_table_read(Elf *elf, const Elf_Data *section,
                                    struct wg_line_table **table);
void wg_line_table_destroy(struct wg_line_table *table); /* Accepts NULL. */

/* The source position of an address, and where it was inlined, as wg_image_positions gives them. */
size_t wg_line_table_find(const struct wg_line_table *table, uint64_t address,
                          struct wg_position *chain, size_t capacity);
