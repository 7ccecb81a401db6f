#include "db/columns.h"

#include <string.h>

#include "base/memory.h"
#include "db/limits.h"

enum { MORE = 0x80, DIGIT_BITS = 7 };

static void put_varint(struct wg_column *column, uint64_t value)
{
    for (; value >= MORE; value >>= DIGIT_BITS)
        *WG_APPEND(column->bytes, column->size) = value | MORE;
    *WG_APPEND(column->bytes, column->size) = value;
}

static uint64_t take_varint(struct wg_columns *columns, struct wg_column *column)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && column->position < column->size; shift += DIGIT_BITS) {
        unsigned char digit = column->bytes[column->position++];
        value |= (uint64_t)(digit & ~MORE) << shift;
        if (!(digit & MORE))
            return value;
    }
    wg_columns_require(columns, false, "its data ends early");
    return 0;
}

void wg_columns_require(struct wg_columns *columns, bool holds, const char *problem)
{
    if (!holds && !columns->problem)
        columns->problem = problem;
}

/* The sign goes in the lowest bit, so that small distances are short either way. */
uint64_t wg_columns_value(struct wg_columns *columns, int column, uint64_t value,
                          uint64_t predicted)
{
    if (!columns->is_unpacking) {
        uint64_t distance = value - predicted;
        put_varint(&columns->column[column], distance << 1 ^ -(distance >> 63));
        return value;
    }
    uint64_t folded = columns->problem ? 0 : take_varint(columns, &columns->column[column]);
    return predicted + (folded >> 1 ^ -(folded & 1));
}

void *wg_columns_array(struct wg_columns *columns, void *items, size_t *count, size_t item_size,
                       size_t limit)
{
    uint64_t length = wg_columns_value(columns, 0, *count, 0);
    wg_columns_require(columns, length <= limit, "it holds more than the limit allows");
    if (!columns->is_unpacking)
        return items;
    *count = columns->problem ? 0 : length;
    return *count ? wg_allocate(*count, item_size) : NULL;
}

static struct wg_error *problem_of(const struct wg_columns *columns)
{
    return columns->problem ? wg_error_create("%s", columns->problem) : NULL;
}

struct wg_error *wg_columns_pack(wg_describe_fn *describe, void *traced, struct wg_blob *packed)
{
    struct wg_columns columns = {0};
    describe(&columns, traced);
    struct wg_column sizes = {0};
    size_t total = 0;
    for (int i = 0; i < WG_COLUMNS; i++) {
        put_varint(&sizes, columns.column[i].size);
        total += columns.column[i].size;
    }
    total += sizes.size;
    WG_AUTO_FREE unsigned char *plain = wg_allocate(total, 1);
    unsigned char *end = mempcpy(plain, sizes.bytes, sizes.size);
    free(sizes.bytes);
    for (int i = 0; i < WG_COLUMNS; i++) {
        if (columns.column[i].bytes)
            end = mempcpy(end, columns.column[i].bytes, columns.column[i].size);
        free(columns.column[i].bytes);
    }
    wg_columns_require(&columns, total <= WG_LIMIT_UNPACKED_BYTES, "it is too large");
    *packed = columns.problem ? (struct wg_blob){0} : wg_blob_compress(plain, total);
    return problem_of(&columns);
}

struct wg_error *wg_columns_unpack(wg_describe_fn *describe, void *traced, struct wg_blob packed)
{
    struct wg_blob plain;
    WG_TRY(wg_blob_expand(packed, WG_LIMIT_UNPACKED_BYTES, &plain));
    struct wg_columns columns = {.is_unpacking = true};
    struct wg_column all = {plain.bytes, plain.size, 0};
    for (int i = 0; i < WG_COLUMNS; i++)
        columns.column[i].size = take_varint(&columns, &all);
    for (int i = 0; i < WG_COLUMNS && !columns.problem; i++) {
        struct wg_column *column = &columns.column[i];
        wg_columns_require(&columns, column->size <= all.size - all.position,
                           "its data ends early");
        column->bytes = all.bytes + all.position;
        all.position += column->size;
    }
    if (!columns.problem)
        describe(&columns, traced);
    free(plain.bytes);
    return problem_of(&columns);
}
