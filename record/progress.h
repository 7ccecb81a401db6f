/* One line on stderr that says what a long wait is for. Only for a terminal, and one thread. */
#pragma once

/* Call again and again while waiting. The line appears once the wait has lasted a second. */
void wg_progress_show(const char *activity);

/* Ends the wait, and takes the line away. */
void wg_progress_clear(void);
