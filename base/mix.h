/* A hash of integers, for random numbers that repeat. */
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define WG_HOST_DEVICE __host__ __device__
#else
#define WG_HOST_DEVICE
#endif

/* A cheap hash whose high bits are well mixed. */
WG_HOST_DEVICE static inline uint32_t wg_mix32(uint32_t x)
{
    x *= 0x9e3779b1U;
    x = (x ^ x >> 15) * 0x85ebca77U;
    return (x ^ x >> 13) * 0xc2b2ae3dU;
}
