/* The p-norm, by which the model combines resources that work side by side. */
#pragma once

#include <math.h>
#include <stddef.h>

/* The largest, or somewhat more when others come close: resources never overlap perfectly. */
static inline double wg_p_norm(const double *values, size_t count, double sharpness)
{
    double largest = 0, sum = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, values[i]);
    for (size_t i = 0; i < count; i++)
        if (values[i] > 0.05 * largest)
            sum += values[i] < largest ? pow(values[i] / largest, sharpness) : 1;
    return sum > 1 ? largest * pow(sum, 1 / sharpness) : largest;
}

#define WG_P_NORM(sharpness, ...)                                                                  \
    wg_p_norm((double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / sizeof(double), (sharpness))
