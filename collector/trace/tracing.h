/* One launch call, of a kernel or of a graph, in which some classes are traced. Each function acts
 * on the calling thread's current call. */
#pragma once

#include "collector/guest/calls.h"
#include "collector/spool/config.h"
#include "collector/trace/api.h"

/* Seconds to wait for earlier work that may never end. */
#define WG_TRACE_PATIENCE_S 2.0

/* Traces the launch last added to the history, if that can be done. `occurrence` is as in
 * wg_trace_buffers.
 */
void wg_tracing_add(CUcontext context, const struct wg_planned_launch *target,
                    const struct wg_binding *binding, const struct wg_shape *shape,
                    int32_t occurrence);

/* Hands the buffers to the device, just before the launch. */
void wg_tracing_arm(CUcontext context);

bool wg_tracing_is_on(void);
void wg_tracing_finish(CUcontext context, CUresult launch_result);
