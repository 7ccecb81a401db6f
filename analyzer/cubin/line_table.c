#include "analyzer/cubin/line_table.h"

#include <elfutils/libdw.h>
#include <string.h>

#include "analyzer/cubin/paths.h"
#include "base/compare.h"
#include "base/memory.h"

enum { MAX_FILES = 4096, MAX_PATH_BYTES = 4096, MAX_JOINED_BYTES = 1 << 29 };

#define NONE UINT32_MAX

struct wg_line_row {
    uint64_t address;
    uint32_t file; /* NONE where a function ends. */
    uint32_t line;
    uint32_t caller; /* An earlier row, or NONE. */
};

static size_t longest_string(const char *bytes, size_t size)
{
    size_t longest = 0;
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strnlen(bytes + at, size - at);
        longest = length > longest ? length : longest;
    }
    return longest;
}

/* libdw joins a directory to every file name, so a small table could ask for any amount of memory.
 */
static struct wg_error *check_headers(const char *bytes, size_t size)
{
    enum { SHORTEST_FILE_ENTRY = 5 };
    struct __attribute__((packed)) {
        uint32_t length;
        uint16_t version;
        uint32_t header_length;
    } unit;
    uint64_t joined = 0;
    for (size_t at = 0; at + sizeof unit <= size; at += sizeof unit.length + (size_t)unit.length) {
        memcpy(&unit, bytes + at, sizeof unit);
        if (unit.length > size - at - sizeof unit.length ||
            unit.header_length > size - at - sizeof unit)
            return wg_error_create("it is truncated");
        if (unit.version < 2 || unit.version > 4)
            return wg_error_create("it has DWARF version %u, not 2 to 4", unit.version);
        joined += longest_string(bytes + at + sizeof unit, unit.header_length) *
                  (unit.length / SHORTEST_FILE_ENTRY);
    }
    return joined > MAX_JOINED_BYTES ? wg_error_create("its file names are too long") : NULL;
}

static uint32_t intern_file(struct wg_line_table *table, Dwarf_Files *files, size_t index)
{
    Dwarf_Word mtime_s, size;
    const char *path = dwarf_filesrc(files, index, &mtime_s, &size);
    if (!path || strnlen(path, MAX_PATH_BYTES) == MAX_PATH_BYTES)
        return NONE;
    WG_AUTO_FREE char *tidy = wg_path_tidy(path);
    for (size_t i = 0; i < table->file_count; i++)
        if (strcmp(table->files[i].path, tidy) == 0)
            return i;
    *WG_APPEND(table->files, table->file_count) =
        (struct wg_source_file){wg_format("%s", tidy), size, mtime_s, wg_path_is_toolkit(path)};
    return table->file_count - 1;
}

/* The compiler counts a caller from the start of its function's rows, where libdw counts from the
 * start of the table. Returns that count, or NONE. */
static uint32_t caller_ordinal(Dwarf_Lines *lines, Dwarf_Line *line)
{
    const char *caller = (const char *)dwarf_linecontext(lines, line);
    const char *first = (const char *)dwarf_onesrcline(lines, 0);
    const char *second = (const char *)dwarf_onesrcline(lines, 1);
    return caller && second ? (uint32_t)((caller - first) / (second - first)) : NONE;
}

static void add_rows(struct wg_line_table *table, Dwarf_Lines *lines, size_t line_count,
                     const uint32_t *file_ids, size_t file_count)
{
    size_t function_start = table->row_count;
    for (size_t i = 0; i < line_count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Files *files;
        struct wg_line_row row = {.file = NONE, .caller = NONE};
        size_t file;
        int number = 0;
        bool is_end = false;
        dwarf_lineaddr(line, &row.address);
        dwarf_lineno(line, &number);
        dwarf_lineendsequence(line, &is_end);
        if (!is_end && dwarf_line_file(line, &files, &file) == 0 && file < file_count)
            row.file = file_ids[file];
        row.line = number > 0 ? (uint32_t)number : 0;
        uint32_t ordinal = caller_ordinal(lines, line);
        if (ordinal < table->row_count - function_start)
            row.caller = function_start + ordinal;
        *WG_APPEND(table->rows, table->row_count) = row;
        if (is_end)
            function_start = table->row_count;
    }
}

static struct wg_error *add_units(struct wg_line_table *table, Dwarf *dwarf)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Files *files;
    Dwarf_Lines *lines;
    size_t file_count, line_count, named = 0;
    for (Dwarf_Off offset = 0;;) {
        int status = dwarf_next_lines(dwarf, offset, &offset, &unit, &files, &file_count, &lines,
                                      &line_count);
        if (status != 0)
            return status < 0 ? wg_error_create("%s", dwarf_errmsg(-1)) : NULL;
        named += file_count;
        if (table->file_count + file_count > MAX_FILES || named > 16 * (size_t)MAX_FILES)
            return wg_error_create("it names more than %d files", MAX_FILES);
        WG_AUTO_FREE uint32_t *file_ids = wg_allocate(file_count, sizeof *file_ids);
        for (size_t i = 0; i < file_count; i++)
            file_ids[i] = i ? intern_file(table, files, i) : NONE;
        add_rows(table, lines, line_count, file_ids, file_count);
    }
}

static int compare_rows(const void *left, const void *right, void *rows)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct wg_line_row *row = rows;
    if (row[a].address != row[b].address)
        return row[a].address < row[b].address ? -1 : 1;
    return WG_COMPARE(a, b);
}

/* Each unit comes sorted, but a linked cubin has several. Rows of one address keep their order. */
static void sort_rows(struct wg_line_table *table)
{
    size_t count = table->row_count;
    WG_AUTO_FREE uint32_t *order = wg_allocate(count, sizeof *order);
    WG_AUTO_FREE uint32_t *new_index = wg_allocate(count, sizeof *new_index);
    WG_AUTO_FREE struct wg_line_row *rows = wg_duplicate(table->rows, count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_rows, rows);
    for (size_t i = 0; i < count; i++)
        new_index[order[i]] = i;
    for (size_t i = 0; i < count; i++) {
        table->rows[i] = rows[order[i]];
        if (table->rows[i].caller != NONE)
            table->rows[i].caller = new_index[table->rows[i].caller];
    }
}

struct wg_error *wg_line_table_read(Elf *elf, const Elf_Data *section, struct wg_line_table **table)
{
    if (section->d_size > WG_LINE_TABLE_MAX_BYTES)
        return wg_error_create("it is larger than %d MiB", WG_LINE_TABLE_MAX_BYTES >> 20);
    WG_TRY(check_headers(section->d_buf, section->d_size));
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return wg_error_create("%s", dwarf_errmsg(-1));
    struct wg_line_table *read = wg_allocate(1, sizeof *read);
    struct wg_error *error = add_units(read, dwarf);
    dwarf_end(dwarf);
    if (error) {
        wg_line_table_destroy(read);
        return error;
    }
    sort_rows(read);
    *table = read;
    return NULL;
}

void wg_source_files_destroy(struct wg_source_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(files[i].path);
    free(files);
}

void wg_line_table_destroy(struct wg_line_table *table)
{
    if (!table)
        return;
    wg_source_files_destroy(table->files, table->file_count);
    free(table->rows);
    free(table);
}

size_t wg_line_table_find(const struct wg_line_table *table, uint64_t address,
                          struct wg_position *chain, size_t capacity)
{
    size_t low = 0, high = table->row_count, count = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->rows[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    /* Of several rows at one address, the last is the innermost. */
    uint32_t at = low ? low - 1 : NONE;
    for (size_t depth = 0; at != NONE && depth < capacity; depth++) {
        const struct wg_line_row *row = &table->rows[at];
        if (row->file != NONE && row->line > 0)
            chain[count++] = (struct wg_position){&table->files[row->file], row->line};
        at = row->caller;
    }
    return count;
}
