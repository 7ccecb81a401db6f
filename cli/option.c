#include "cli/option.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "collector/spool/pattern.h"

#define DIGITS "0123456789"

struct wg_error *wg_option_whole(const char *option, const char *text, uint64_t lowest,
                                 uint64_t highest, uint64_t *number)
{
    errno = 0;
    *number = strtoull(text, NULL, 10);
    if (*text && !text[strspn(text, DIGITS)] && !errno && *number >= lowest && *number <= highest)
        return NULL;
    return wg_error_create("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                           option, lowest, highest, text);
}

struct wg_error *wg_option_decimal(const char *option, const char *text, const char *unit,
                                   double lowest, double highest, double *number)
{
    char *end;
    *number = strtod(text, &end);
    bool is_plain = end > text && end == text + strspn(text, DIGITS ".");
    if (is_plain && (!*end || strcmp(end, unit) == 0) && *number >= lowest && *number <= highest)
        return NULL;
    return wg_error_create("%s takes a number from %.15g%s to %.15g%s, not '%s'", option, lowest,
                           unit, highest, unit, text);
}

struct wg_error *wg_option_choice(const char *option, const char *text, const char *choices,
                                  uint32_t *index)
{
    WG_AUTO_FREE char *list = wg_format("%s", choices);
    *index = 0;
    for (char *rest = list, *choice; (choice = strsep(&rest, "|")); ++*index)
        if (strcasecmp(choice, text) == 0)
            return NULL;
    return wg_error_create("%s takes %s, not '%s'", option, choices, text);
}

struct wg_error *wg_option_pattern(const char *option, const char *text,
                                   char pattern[WG_FILTER_BYTES])
{
    if (!text[0] || strlen(text) >= WG_FILTER_BYTES)
        return wg_error_create("%s takes 1 to %d characters", option, WG_FILTER_BYTES - 1);
    snprintf(pattern, WG_FILTER_BYTES, "%s", text);
    const char *expression = wg_pattern_regex(text);
    if (!expression)
        return NULL;
    regex_t regex;
    int status = regcomp(&regex, expression, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        regfree(&regex);
        return NULL;
    }
    char cause[128];
    regerror(status, &regex, cause, sizeof cause);
    return wg_error_create("%s %s: %s", option, text, cause);
}

/* An expression that matches what the pattern does. The caller frees it. */
static char *as_expression(const char *pattern)
{
    if (wg_pattern_regex(pattern))
        return wg_format("%s", wg_pattern_regex(pattern));
    WG_AUTO_FREE char *escaped = wg_allocate(strlen(pattern) + 1, 2);
    for (char *end = escaped; *pattern; *end++ = *pattern++)
        if (strchr(".[\\()*+?{|^$", *pattern))
            *end++ = '\\';
    return wg_format("^%s$", escaped);
}

struct wg_error *wg_option_further_pattern(const char *option, const char *text,
                                           char pattern[WG_FILTER_BYTES])
{
    WG_AUTO_FREE char *earlier = *pattern ? as_expression(pattern) : NULL;
    WG_TRY(wg_option_pattern(option, text, pattern));
    if (!earlier)
        return NULL;
    WG_AUTO_FREE char *added = as_expression(text);
    if (snprintf(pattern, WG_FILTER_BYTES, WG_REGEX_PREFIX "%s|%s", earlier, added) >=
        WG_FILTER_BYTES)
        return wg_error_create("the values of %s are too long together; use one regex:EXPR",
                               option);
    return NULL;
}

struct wg_error *wg_option_unknown(void)
{
    return wg_error_create("%s", "");
}
