/* The Sanitizer API, as far as the trace pass calls it. */
#pragma once

#include <sanitizer_callbacks.h>
#include <sanitizer_memory.h>
#include <sanitizer_patching.h>

#include "collector/guest/vendor.h"

#define WG_SANITIZER_FUNCTIONS(X)                                                                  \
    X(sanitizerAddPatches)                                                                         \
    X(sanitizerAlloc)                                                                              \
    X(sanitizerEnableCallback)                                                                     \
    X(sanitizerEnableDomain)                                                                       \
    X(sanitizerFree)                                                                               \
    X(sanitizerGetFunctionPcAndSize)                                                               \
    X(sanitizerGetResultString)                                                                    \
    X(sanitizerGetStreamHandle)                                                                    \
    X(sanitizerMemcpyDeviceToHost)                                                                 \
    X(sanitizerMemcpyHostToDeviceAsync)                                                            \
    X(sanitizerMemset)                                                                             \
    X(sanitizerPatchInstructions)                                                                  \
    X(sanitizerPatchModule)                                                                        \
    X(sanitizerSetLaunchCallbackData)                                                              \
    X(sanitizerStreamSynchronize)                                                                  \
    X(sanitizerSubscribe)                                                                          \
    X(sanitizerUnpatchModule)

extern struct wg_sanitizer {
    WG_SANITIZER_FUNCTIONS(WG_VENDOR_MEMBER)
} wg_sanitizer;

bool wg_sanitizer_load(const char *library); /* As wg_vendor_load. */

static inline const char *wg_sanitizer_text(SanitizerResult result)
{
    const char *text = "an unknown error";
    wg_sanitizer.sanitizerGetResultString(result, &text);
    return text;
}
