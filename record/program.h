/* What it takes to run a profiled program again, and to tell whether it has changed. */
#pragma once

#include "db/profile.h"

/* The executable is the last word that names one, or a Python script, so that a launcher in front
 * of it makes no difference. It is NULL if there is none. Paths count from `folder`, or if that is
 * NULL from the current one. The caller releases the result with wg_program_forget. */
struct wg_program wg_program_describe(char *const *argv, const char *folder);
void wg_program_forget(struct wg_program *program); /* All but its argv. */

/* The words as a shell would take them. The caller frees the line. */
char *wg_command_line(char *const *argv);
