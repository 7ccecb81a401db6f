/* The launch that stands for a class. */
#pragma once

#include "record/classes.h"

/* Sets the class's representative, shape, replay and counts. Its times have been measured. */
void wg_choose_representative(const struct wg_run *run, const struct wg_replays *replays,
                              struct wg_launch_class *class);
