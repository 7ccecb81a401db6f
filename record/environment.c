#include "record/environment.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

static bool is_changed(const char *variable, char *const *changes)
{
    size_t length = strcspn(variable, "=");
    for (; *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(*changes, variable, length) == 0)
            return true;
    return false;
}

char **wg_environment_with(char *const *changes)
{
    char **all = NULL;
    size_t count = 0;
    for (char *const *change = changes; *change; change++)
        if (strchr(*change, '='))
            *WG_APPEND(all, count) = *change;
    for (char **old = environ; *old; old++)
        if (!is_changed(*old, changes))
            *WG_APPEND(all, count) = *old;
    *WG_APPEND(all, count) = NULL;
    return all;
}
