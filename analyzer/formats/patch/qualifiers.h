/* The replacements that add a trial's qualifiers and register limit to a kernel's definition. */
#pragma once

#include "analyzer/formats/patch/unified.h"
#include "analyzer/report.h"

struct wg_replacements {
    struct wg_replacement *items;
    size_t count;
};

/* Adds all of them and returns NULL; or adds none and returns why not, as a static clause. */
const char *wg_patch_definition(const struct wg_profile *profile,
                                const struct wg_kernel_report *kernel,
                                const struct wg_trial_edit *edit, struct wg_replacements *list);
