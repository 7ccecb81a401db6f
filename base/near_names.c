#include "base/near_names.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

enum { SHOWN = 3, COMPARED_BYTES = 256 };

/* The fewest edits that turn `wanted` into some part of `name`, ignoring case. */
static size_t edits_to_part(const char *wanted, const char *name)
{
    size_t length = strnlen(wanted, COMPARED_BYTES), edits[COMPARED_BYTES + 1], fewest = length;
    for (size_t i = 0; i <= length; i++)
        edits[i] = i;
    for (size_t at = 0; name[at] && at < COMPARED_BYTES; at++) {
        for (size_t i = 1, diagonal = 0; i <= length; i++) {
            bool differs =
                tolower((unsigned char)wanted[i - 1]) != tolower((unsigned char)name[at]);
            size_t here = MIN(diagonal + differs, MIN(edits[i], edits[i - 1]) + 1);
            diagonal = edits[i];
            edits[i] = here;
        }
        fewest = MIN(fewest, edits[length]);
    }
    return fewest;
}

char *wg_near_names(const char *wanted, const char *const *names, size_t count)
{
    WG_AUTO_FREE size_t *edits = wg_allocate(count, sizeof *edits);
    for (size_t i = 0; i < count; i++)
        edits[i] = edits_to_part(wanted, names[i]);
    WG_AUTO_FREE char *list = wg_format("%s", "");
    size_t shown = 0;
    for (; shown < SHOWN && count > 0; shown++) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            best = edits[i] < edits[best] ? i : best;
        if (edits[best] == SIZE_MAX)
            break;
        WG_AUTO_FREE char *earlier = list;
        list = wg_format("%s%s'%.*s'", earlier, shown ? ", " : "", COMPARED_BYTES, names[best]);
        for (size_t i = 0; i < count; i++)
            edits[i] = strcmp(names[i], names[best]) ? edits[i] : SIZE_MAX;
    }
    return wg_format("%s%s",
                     shown == 0   ? ""
                     : shown == 1 ? "; the closest is "
                                  : "; the closest are ",
                     list);
}
