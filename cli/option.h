/* The values of command-line options, read and refused in the same way by every command. `option`
 * is the name to complain about, such as "--runs". Every error is one of usage. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "collector/spool/config.h"

/* Decimal digits and nothing else. */
struct wg_error *wg_option_whole(const char *option, const char *text, uint64_t lowest,
                                 uint64_t highest, uint64_t *number);

/* Decimal digits with at most one point, and then perhaps `unit`, such as "%". */
struct wg_error *wg_option_decimal(const char *option, const char *text, const char *unit,
                                   double lowest, double highest, double *number);

/* Gives the position of `text` in `choices`, which is "a|b|c". */
struct wg_error *wg_option_choice(const char *option, const char *text, const char *choices,
                                  uint32_t *index);

/* Checks `text`, a NAME or regex:EXPR, and copies it to `pattern`. */
struct wg_error *wg_option_pattern(const char *option, const char *text,
                                   char pattern[WG_FILTER_BYTES]);

/* Widens `pattern`, which may be empty, so that it also matches what `text` does. */
struct wg_error *wg_option_further_pattern(const char *option, const char *text,
                                           char pattern[WG_FILTER_BYTES]);

/* For an option that getopt has refused. It has said why, so the message is empty. */
struct wg_error *wg_option_unknown(void);
