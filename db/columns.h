/* Numbers stored column by column, each as its distance from a prediction. One function describes a
 * structure for both directions: every call gives back the value, the one passed when packing and
 * the one read when unpacking. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "db/blob.h"

enum { WG_COLUMNS = 16 };

struct wg_columns {
    bool is_unpacking;
    const char *problem; /* The first one; after it everything reads as predicted. */
    struct wg_column {
        unsigned char *bytes;
        size_t size, position;
    } column[WG_COLUMNS];
};

uint64_t wg_columns_value(struct wg_columns *columns, int column, uint64_t value,
                          uint64_t predicted);

#define WG_VALUE(columns, column, field, predicted)                                                \
    ((field) = wg_columns_value((columns), (column), (field), (predicted)))

/* Handles an array's length. When unpacking, it allocates the array; an empty one stays NULL. */
void *wg_columns_array(struct wg_columns *columns, void *items, size_t *count, size_t item_size,
                       size_t limit);

#define WG_ARRAY(columns, items, count, limit)                                                     \
    ((items) = wg_columns_array((columns), (items), &(count), sizeof *(items), (limit)))

void wg_columns_require(struct wg_columns *columns, bool holds, const char *problem);

typedef void wg_describe_fn(struct wg_columns *columns, void *traced);

/* Packing leaves the value as it was. */
struct wg_error *wg_columns_pack(wg_describe_fn *describe, void *traced, struct wg_blob *packed);
struct wg_error *wg_columns_unpack(wg_describe_fn *describe, void *traced, struct wg_blob packed);
