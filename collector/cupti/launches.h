/* What the first pass does around a launch call. */
#pragma once

#include "collector/cupti/api.h"
#include "collector/spool/config.h"

void wg_launches_start(const struct wg_collector_config *config);
void wg_launch_enter(uint32_t id, const CUpti_CallbackData *api);
void wg_launch_leave(const CUpti_CallbackData *api);

/* With --kill, tells the warpgauge command once the last wanted launch is in the spool. */
void wg_launches_report_if_done(CUcontext context);
