/* The traces and counts that replays have given, on their way into the profile. */
#pragma once

#include "db/writer.h"
#include "record/classes.h"

/* Writes the counts of every class, and the traces of those that are `chosen` and have a replay.
 * A class whose trace turns out to be unusable loses its replay, and gets the reason. */
void wg_write_recordings(struct wg_writer *writer, const struct wg_run *run,
                         struct wg_launch_class *classes, const struct wg_class_row *rows,
                         const bool *chosen, size_t count);
