/* CUPTI, as far as the first pass calls it. */
#pragma once

#include <cupti.h>
#include <cupti_profiler_target.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>

#include "collector/guest/vendor.h"

#define WG_CUPTI_FUNCTIONS(X)                                                                      \
    X(cuptiActivityConfigureUnifiedMemoryCounter)                                                  \
    X(cuptiActivityDisable)                                                                        \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiDeviceGetChipName)                                                                      \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetResultString)                                                                        \
    X(cuptiGetTimestamp)                                                                           \
    X(cuptiProfilerInitialize)                                                                     \
    X(cuptiSassMetricsDisable)                                                                     \
    X(cuptiSassMetricsEnable)                                                                      \
    X(cuptiSassMetricsFlushData)                                                                   \
    X(cuptiSassMetricsGetDataProperties)                                                           \
    X(cuptiSassMetricsGetProperties)                                                               \
    X(cuptiSassMetricsSetConfig)                                                                   \
    X(cuptiSassMetricsUnsetConfig)                                                                 \
    X(cuptiSubscribe)

extern struct wg_cupti {
    WG_CUPTI_FUNCTIONS(WG_VENDOR_MEMBER)
} wg_cupti;

bool wg_cupti_load(const char *library); /* As wg_vendor_load. */

static inline const char *wg_cupti_text(CUptiResult result)
{
    const char *text = "an unknown error";
    wg_cupti.cuptiGetResultString(result, &text);
    return text;
}
