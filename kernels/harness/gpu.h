/* The CUDA runtime as the workloads use it. Every failure exits with its cause. */
#ifndef WG_KERNELS_GPU_H
#define WG_KERNELS_GPU_H

#include "kernels/harness/basics.h"

/* Exits unless there is a GPU with that much memory free. Call it before allocating: it also
 * waits until what the problem before has freed no longer slows kernels. */
void wg_gpu_require(double bytes);

void *wg_gpu_allocate(size_t bytes); /* Zeroed. */
void wg_gpu_free(void *memory);      /* Accepts NULL. */
void wg_gpu_zero(void *memory, size_t bytes);

/* Copies in any direction, after the kernels launched so far. */
void wg_gpu_copy(void *to, const void *from, size_t bytes);

/* Waits for the kernels launched so far, and exits if one was refused or failed. */
void wg_gpu_finish(void);

/* Calls `step` `steps` times and returns the GPU's mean seconds for one. The first call loads the
 * kernels, so it is timed only when it is the only one. */
double wg_gpu_time_steps(void (*step)(void *state), void *state, int steps);

#endif
