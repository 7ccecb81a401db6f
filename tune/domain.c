#include "tune/domain.h"

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

static void clear_parameter(struct wg_tune_parameter *parameter)
{
    for (size_t i = 0; i < parameter->value_count; i++)
        free(parameter->values[i]);
    free(parameter->values);
    free(parameter->name);
}

static struct wg_error *add_values(struct wg_tune_parameter *parameter, const char *list)
{
    WG_AUTO_FREE char *copy = wg_format("%s", list);
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        if (!*value)
            return wg_error_create("%s has an empty value", parameter->name);
        if (parameter->value_count == WG_DOMAIN_MOST_VALUES)
            return wg_error_create("%s has more than %d values", parameter->name,
                                   WG_DOMAIN_MOST_VALUES);
        for (size_t i = 0; i < parameter->value_count; i++)
            if (strcmp(parameter->values[i], value) == 0)
                return wg_error_create("%s has the value %s twice", parameter->name, value);
        *WG_APPEND(parameter->values, parameter->value_count) = wg_format("%s", value);
    }
    return NULL;
}

static struct wg_error *check_room(const struct wg_domain *domain,
                                   const struct wg_tune_parameter *parameter)
{
    for (size_t i = 0; i < domain->parameter_count; i++)
        if (strcmp(domain->parameters[i].name, parameter->name) == 0)
            return wg_error_create("the parameter %s is given twice", parameter->name);
    if (domain->parameter_count == WG_DOMAIN_MOST_PARAMETERS)
        return wg_error_create("there are more than %d parameters", WG_DOMAIN_MOST_PARAMETERS);
    if (wg_domain_size(domain) * parameter->value_count > WG_DOMAIN_MOST_SIZE)
        return wg_error_create("there are more than %d configurations", WG_DOMAIN_MOST_SIZE);
    return NULL;
}

struct wg_error *wg_domain_add(struct wg_domain *domain, const char *text)
{
    size_t length = strspn(text, name_characters);
    if (length == 0 || text[length] != '=')
        return wg_error_create("'%s' is not of the form NAME=V1,V2,...", text);
    struct wg_tune_parameter parameter = {.name = wg_format("%.*s", (int)length, text)};
    struct wg_error *error = add_values(&parameter, text + length + 1);
    if (!error)
        error = check_room(domain, &parameter);
    if (error)
        clear_parameter(&parameter);
    else
        domain->parameters[domain->parameter_count++] = parameter;
    return error;
}

void wg_domain_clear(struct wg_domain *domain)
{
    while (domain->parameter_count)
        clear_parameter(&domain->parameters[--domain->parameter_count]);
}

static size_t combinations_from(const struct wg_domain *domain, size_t first)
{
    size_t count = 1;
    for (size_t i = first; i < domain->parameter_count; i++)
        count *= domain->parameters[i].value_count;
    return count;
}

size_t wg_domain_size(const struct wg_domain *domain)
{
    return combinations_from(domain, 0);
}

size_t wg_domain_choice(const struct wg_domain *domain, size_t configuration, size_t parameter)
{
    return configuration / combinations_from(domain, parameter + 1) %
           domain->parameters[parameter].value_count;
}

const char *wg_domain_value(const struct wg_domain *domain, size_t configuration, size_t parameter)
{
    return domain->parameters[parameter].values[wg_domain_choice(domain, configuration, parameter)];
}

size_t wg_domain_vary(const struct wg_domain *domain, size_t configuration, size_t parameter,
                      size_t choice)
{
    size_t step = combinations_from(domain, parameter + 1);
    return configuration - wg_domain_choice(domain, configuration, parameter) * step +
           choice * step;
}

char *wg_domain_describe(const struct wg_domain *domain, size_t configuration)
{
    char *text = wg_allocate(1, 1);
    for (size_t i = 0; i < domain->parameter_count; i++) {
        WG_AUTO_FREE char *before = text;
        text = wg_format("%s%s%s=%s", before, i ? " " : "", domain->parameters[i].name,
                         wg_domain_value(domain, configuration, i));
    }
    return text;
}

struct wg_error *wg_domain_check_command(const struct wg_domain *domain, char *const *command)
{
    for (size_t i = 0; i < domain->parameter_count; i++) {
        WG_AUTO_FREE char *placeholder = wg_format("{%s}", domain->parameters[i].name);
        bool is_used = false;
        for (char *const *word = command; *word; word++)
            is_used |= strstr(*word, placeholder) != NULL;
        if (!is_used)
            return wg_error_create("the command has no %s to take that parameter", placeholder);
    }
    return NULL;
}

/* The parameter whose placeholder starts at `brace`, or parameter_count. */
static size_t parameter_at(const struct wg_domain *domain, const char *brace)
{
    size_t i = 0;
    for (; i < domain->parameter_count; i++) {
        size_t length = strlen(domain->parameters[i].name);
        if (strncmp(brace + 1, domain->parameters[i].name, length) == 0 && brace[length + 1] == '}')
            break;
    }
    return i;
}

/* One pass from left to right, so that braces within a value are left alone. */
static char *substitute(const struct wg_domain *domain, size_t configuration, const char *word)
{
    WG_AUTO_FREE char *done = wg_allocate(1, 1);
    for (const char *brace = word; (brace = strchr(brace, '{')); brace++) {
        size_t i = parameter_at(domain, brace);
        if (i == domain->parameter_count)
            continue;
        WG_AUTO_FREE char *before = done;
        done = wg_format("%s%.*s%s", before, (int)(brace - word), word,
                         wg_domain_value(domain, configuration, i));
        word = brace + strlen(domain->parameters[i].name) + 2;
    }
    return wg_format("%s%s", done, word);
}

char **wg_domain_command(const struct wg_domain *domain, size_t configuration, char *const *command)
{
    char **words = NULL;
    size_t count = 0;
    for (; *command; command++)
        *WG_APPEND(words, count) = substitute(domain, configuration, *command);
    *WG_APPEND(words, count) = NULL;
    return words;
}

void wg_domain_free_command(char **command)
{
    for (char **word = command; *word; word++)
        free(*word);
    free(command);
}
