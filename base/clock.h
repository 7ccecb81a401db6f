/* Reading the system's clocks. */
#pragma once

#include <time.h>

/* Seconds since some fixed moment. */
static inline double wg_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
