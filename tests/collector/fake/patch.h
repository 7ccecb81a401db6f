#pragma once

#include "collector/trace/buffers.h"
#include "tests/collector/fake/fake.h"

/* Leaves in the buffers what the device patch would. */
void fake_run_patch(const struct fake_launch *launch, const struct wg_trace_buffers *buffers);
