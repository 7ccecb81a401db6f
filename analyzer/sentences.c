#include "analyzer/sentences.h"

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
