/* The configurations to choose from: every combination of the parameters' values. They are
 * numbered with the last parameter changing fastest, so 0 has the first value of each. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { WG_DOMAIN_MOST_PARAMETERS = 16, WG_DOMAIN_MOST_VALUES = 256, WG_DOMAIN_MOST_SIZE = 1000000 };

struct wg_tune_parameter {
    char *name;
    char **values;
    size_t value_count;
};

struct wg_domain {
    struct wg_tune_parameter parameters[WG_DOMAIN_MOST_PARAMETERS];
    size_t parameter_count;
};

/* Adds a parameter given as NAME=V1,V2,... to a domain that started zeroed. */
struct wg_error *wg_domain_add(struct wg_domain *domain, const char *text);
void wg_domain_clear(struct wg_domain *domain);

size_t wg_domain_size(const struct wg_domain *domain);

/* The position of a parameter's value in its list, and the value itself. */
size_t wg_domain_choice(const struct wg_domain *domain, size_t configuration, size_t parameter);
const char *wg_domain_value(const struct wg_domain *domain, size_t configuration, size_t parameter);

/* The configuration that differs only in taking value `choice` of `parameter`. */
size_t wg_domain_vary(const struct wg_domain *domain, size_t configuration, size_t parameter,
                      size_t choice);

/* Such as "block=64 pad=0". The caller frees it. */
char *wg_domain_describe(const struct wg_domain *domain, size_t configuration);

/* Fails if a parameter's {NAME} is nowhere in the NULL-terminated `command`. */
struct wg_error *wg_domain_check_command(const struct wg_domain *domain, char *const *command);

/* `command` with each {NAME} replaced. Other braces stay. Release it with wg_domain_free_command.
 */
char **wg_domain_command(const struct wg_domain *domain, size_t configuration,
                         char *const *command);
void wg_domain_free_command(char **command);
