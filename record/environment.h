/* The environment of the processes that warpgauge starts. */
#pragma once

/* Its own, changed by a NULL-terminated list: NAME=VALUE sets a variable, and NAME alone removes
 * it. The caller frees the array, which points to the strings. */
char **wg_environment_with(char *const *changes);
