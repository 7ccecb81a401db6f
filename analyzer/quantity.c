#include "analyzer/quantity.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct wg_quantity unknown = {"-"};

/* `units` rise by factors of 1,000 and end with NULL. Whole numbers of the first stay whole. */
static struct wg_quantity scaled(double value, const char *const *units, int most_decimals)
{
    if (!isfinite(value))
        return unknown;
    for (; fabs(value) >= 999.5 && units[1]; units++) {
        value /= 1000;
        most_decimals = 2;
    }
    int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    struct wg_quantity quantity;
    snprintf(quantity.text, sizeof quantity.text, "%.*f%s",
             decimals < most_decimals ? decimals : most_decimals, value, *units);
    return quantity;
}

struct wg_quantity wg_quantity_time(double microseconds)
{
    return scaled(microseconds, (const char *const[]){" us", " ms", " s", NULL}, 1);
}

struct wg_quantity wg_quantity_bytes(double bytes)
{
    return scaled(bytes, (const char *const[]){" B", " kB", " MB", " GB", " TB", NULL}, 0);
}

struct wg_quantity wg_quantity_count(double count)
{
    return scaled(count, (const char *const[]){"", "k", "M", "G", "T", NULL}, 0);
}

static struct wg_quantity percent(double share, const char *sign)
{
    if (!isfinite(share))
        return unknown;
    struct wg_quantity quantity;
    /* Only the whole may read as 100%. */
    double size = fabs(share);
    int decimals = size < 0.0995 || (size >= 0.995 && size < 0.9995);
    snprintf(quantity.text, sizeof quantity.text, "%s%.*f%%", share <= -0.0005 ? "-" : sign,
             decimals, 100 * size);
    return quantity;
}

struct wg_quantity wg_quantity_share(double share)
{
    return percent(share, "");
}

struct wg_quantity wg_quantity_change(double share)
{
    return percent(share, "+");
}

struct wg_quantity wg_quantity_shape(const uint32_t extents[3])
{
    struct wg_quantity quantity;
    int used = extents[2] > 1 ? 3 : extents[1] > 1 ? 2 : 1;
    for (int axis = 0, length = 0; axis < used; axis++)
        length += snprintf(quantity.text + length, sizeof quantity.text - (size_t)length,
                           "%s%" PRIu32, axis ? "x" : "", extents[axis]);
    return quantity;
}
