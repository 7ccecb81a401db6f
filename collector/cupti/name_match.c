#include "collector/cupti/name_match.h"

#include <stdlib.h>

#include "collector/spool/pattern.h"

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* Cuts "void ns::scale<float>(float*)" down to "ns::scale", in place. */
static char *qualified_function(char *name)
{
    char *start = name, *out = name;
    int depth = 0;
    for (const char *in = name; *in; in++) {
        depth += *in == '<' || *in == '(';
        if (depth == 0 && *in == ' ')
            start = out; /* What came before was the return type. */
        else if (depth == 0)
            *out++ = *in;
        depth -= *in == '>' || *in == ')';
    }
    *out = '\0';
    return start;
}

static bool function_matches(const char *pattern, char *demangled)
{
    const char *qualified = qualified_function(demangled);
    const char *last_colon = strrchr(qualified, ':');
    return wg_pattern_matches(pattern, qualified) ||
           (last_colon && wg_pattern_matches(pattern, last_colon + 1));
}

/* NULL where the name is to be taken as it is. */
static char *demangle(enum wg_name_base base, const char *mangled)
{
    bool demangles = base != WG_NAME_MANGLED && strncmp(mangled, "_Z", 2) == 0;
    return demangles ? __cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
}

char *wg_name_in_base(enum wg_name_base base, const char *mangled)
{
    char *demangled = demangle(base, mangled);
    if (!demangled || base == WG_NAME_DEMANGLED)
        return demangled ? demangled : strdup(mangled);
    char *name = strdup(qualified_function(demangled));
    free(demangled);
    return name;
}

bool wg_name_matches(const char *pattern, enum wg_name_base base, const char *mangled)
{
    if (!pattern[0] || strcmp(pattern, mangled) == 0)
        return true;
    char *demangled = demangle(base, mangled);
    if (!demangled)
        return wg_pattern_matches(pattern, mangled);
    bool matches = base == WG_NAME_DEMANGLED ? wg_pattern_matches(pattern, demangled)
                                             : function_matches(pattern, demangled);
    free(demangled);
    return matches;
}
