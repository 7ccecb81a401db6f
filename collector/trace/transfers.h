/* The collector's own copies to and from the GPU. Each returns when the bytes have moved. */
#pragma once

#include "collector/trace/api.h"

SanitizerResult wg_device_write(CUcontext context, void *device, const void *host, size_t size);
SanitizerResult wg_device_read(CUcontext context, void *host, void *device, size_t size);
SanitizerResult wg_device_zero(CUcontext context, void *device, size_t size);
