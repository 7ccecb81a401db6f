/* Errors of the CUDA runtime, as warpgauge's errors. */
#pragma once

#include <cuda_runtime_api.h>

#include "base/error.h"

/* NULL for cudaSuccess. */
struct wg_error *wg_error_from_cuda(cudaError_t status, const char *doing);

#define WG_TRY_CUDA(call, doing) WG_TRY(wg_error_from_cuda((call), (doing)))
