/* Figures for people: about three digits and a unit, or "-" if unknown. */
#pragma once

#include <stdint.h>

/* Returned by value, so that a call can stand among the arguments of a printf. */
struct wg_quantity {
    char text[40];
};

struct wg_quantity wg_quantity_time(double microseconds);
struct wg_quantity wg_quantity_bytes(double bytes);
struct wg_quantity wg_quantity_count(double count);
struct wg_quantity wg_quantity_share(double share);  /* 0.25 is "25%". */
struct wg_quantity wg_quantity_change(double share); /* With its sign: "+25%". */
struct wg_quantity wg_quantity_shape(const uint32_t extents[3]);

/* The ending of a regular noun after `count`. */
static inline const char *wg_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
