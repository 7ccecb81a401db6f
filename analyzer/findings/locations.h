/* Where in the user's source the sites are. */
#pragma once

#include "analyzer/kernel_analysis.h"

/* Whether they are on one line, or one is inlined at the other's, or neither has a line. */
bool wg_sites_share_line(const struct wg_kernel_analysis *analysis, size_t site, size_t other);

/* Gives a finding its locations, worst first, and its totals. */
void wg_finding_locate(const struct wg_kernel_analysis *analysis, const size_t *sites,
                       size_t site_count, struct wg_finding *finding);

/* The user's line of any instruction. That of offset 0 is where the kernel is defined. */
struct wg_frame wg_frame_at(const struct wg_kernel_analysis *analysis, int64_t offset);

/* The same; but that of an access is the line that its findings would have, even in a callee. */
struct wg_frame wg_instruction_frame(const struct wg_kernel_analysis *analysis, int64_t offset);

/* Adds the line of an instruction that is no site to a finding's locations, busiest first. */
void wg_finding_locate_instruction(const struct wg_kernel_analysis *analysis, int64_t offset,
                                   double executions, struct wg_finding *finding);
