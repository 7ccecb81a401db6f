/* Says in words what to change. The caller frees each result. */
#pragma once

#include "analyzer/report.h"

/* The edit of the code and launch that a trial of this kernel stands for; NULL if there is none. */
char *wg_edit_advice(const struct wg_profile *profile, const struct wg_kernel_report *kernel,
                     const struct wg_trial *trial);

/* A few words that tell a trial from the kernel's others, such as "restrict + registers 64". */
char *wg_trial_name(const struct wg_kernel_report *kernel, const struct wg_trial_edit *edit);

/* Such as "Add __restrict__ and change the block shape in solve". */
char *wg_edit_title(uint32_t cures, const struct wg_kernel_report *kernel);

/* `arrays` is a list of their names. */
char *wg_layout_title(const struct wg_program_layout *layout, const char *arrays, bool is_plural);
char *wg_layout_advice(const struct wg_program_layout *layout, const char *arrays);
