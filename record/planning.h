/* Decides which classes the trace pass is to trace. */
#pragma once

#include "db/writer.h"
#include "record/classes.h"

/* Writes a target for each such class, and for each other one a note that says why not. */
void wg_write_plan(struct wg_writer *writer, const struct wg_run *run,
                   const struct wg_launch_class *classes, size_t class_count, size_t max_traced);
