#include "analyzer/sentences.h"

#include <string.h>

#include "base/memory.h"

void wg_sentence_add(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *sentence = wg_vformat(format, arguments);
    va_end(arguments);
    WG_AUTO_FREE char *before = *text;
    *text = before ? wg_format("%s %s", before, sentence) : wg_format("%s", sentence);
}

char *wg_sentence_list(const struct wg_notes *words)
{
    enum { MOST_NAMED = 12 };
    char *list = wg_format("%s", words->count ? words->items[0] : "");
    for (size_t i = 1; i < words->count; i++) {
        WG_AUTO_FREE char *before = list;
        if (i == MOST_NAMED && i + 1 < words->count)
            return wg_format("%s and %zu more", before, words->count - i);
        list = wg_format("%s%s%s", before, i + 1 < words->count ? ", " : " and ", words->items[i]);
    }
    return list;
}

/* The " of kernel" that all the names end in, or "". */
static const char *common_owner(const struct wg_notes *names)
{
    const char *first = names->count ? strstr(names->items[0], " of ") : NULL;
    for (size_t i = 1; first && i < names->count; i++) {
        const char *own = strstr(names->items[i], " of ");
        if (!own || strcmp(own, first) != 0)
            return "";
    }
    return first ? first : "";
}

char *wg_sentence_names(const struct wg_notes *names)
{
    WG_CLEANUP(wg_notes_clear) struct wg_notes quoted = {0};
    size_t owner_length = strlen(common_owner(names));
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        int length = (int)(strlen(name) - (i + 1 < names->count ? owner_length : 0));
        wg_notes_add(&quoted, strchr(name, ' ') ? "%.*s" : "'%.*s'", length, name);
    }
    return wg_sentence_list(&quoted);
}
