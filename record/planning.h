/* Decides which classes are to have a trace, and what a second run would still have to add. */
#pragma once

#include "db/writer.h"
#include "record/classes.h"
#include "record/import.h"

/* For each class, whether it is among the `max_traced` that take most time. The caller frees it. */
bool *wg_choose_traced(const struct wg_launch_class *classes, size_t count, size_t max_traced);

/* Writes a target for each chosen class, which trials need too, and for each one without a trace a
 * note that says why. */
struct wg_shortfall wg_write_plan(struct wg_writer *writer, const struct wg_run *run,
                                  const struct wg_launch_class *classes, const bool *chosen,
                                  size_t count, bool has_replayed);
