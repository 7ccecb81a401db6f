/* Makes the user's bytes safe to show on a terminal. */
#pragma once

/* A copy of `text` that is safe to print: control characters, marks that reorder text and bytes
 * that are not UTF-8 become \xNN. The caller frees it. Needs a UTF-8 LC_CTYPE. */
char *wg_terminal_text(const char *text);
