/* Growing an array where running out of memory must not end the process, as in a collector. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for one item after `count`, in the array whose pointer is at `array`. It must have
 * grown from NULL by this call alone, since its capacity is implied by its length. */
static inline bool wg_try_grow(void *array, size_t count, size_t size)
{
    void *items;
    memcpy(&items, array, sizeof items);
    if (count & (count - 1))
        return true;
    items = reallocarray(items, count ? 2 * count : 1, size);
    if (items)
        memcpy(array, &items, sizeof items);
    return items != NULL;
}

#define WG_TRY_GROW(items, count) wg_try_grow(&(items), (count), sizeof *(items))
