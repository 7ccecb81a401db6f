/* Applying the patch, and what it needs in each context. */
#pragma once

#include "collector/guest/registry.h"
#include "collector/trace/api.h"
#include "collector/trace/buffers.h"

/* Call for each module that is loaded or unloaded. It keeps the registry up to date. */
void wg_patching_follow_module(const Sanitizer_ResourceModuleData *module, bool is_loaded);
void wg_patching_drop_context(CUcontext context);

/* Each includes those before it. Where an access has a generic address, patches for more than one
 * space make the kernel fault in about every other run, so such code gets WG_REACH_GLOBAL. */
enum wg_patch_reach { WG_REACH_GLOBAL, WG_REACH_LOCAL, WG_REACH_SHARED };

/* For a module that stays patched, and so must suit all its kernels. */
enum wg_patch_reach wg_lasting_reach(const struct wg_module *module);

/* These need a closed gate. */
SanitizerResult wg_patch(const struct wg_module *module, enum wg_patch_reach reach);
void wg_unpatch(const struct wg_module *module);

/* The callback data on the device. It stays put, as graphs keep the pointer, and is empty
 * between traced launches. NULL before the context's first patch. */
struct wg_callback_data *wg_patching_callback_data(CUcontext context);

/* Every launch from a patched module needs this, or it crashes. */
void wg_patching_set_callback_data(const Sanitizer_LaunchData *launch, bool may_be_traced);
