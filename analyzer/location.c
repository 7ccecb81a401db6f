#include "analyzer/location.h"

#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

enum { MAX_TEXT_BYTES = 1000 };

const struct wg_source *wg_source_find(const struct wg_profile *profile, const char *path)
{
    for (size_t i = 0; path && i < profile->source_count; i++)
        if (profile->sources[i].text && strcmp(profile->sources[i].path, path) == 0)
            return &profile->sources[i];
    return NULL;
}

static char *source_text(const struct wg_source *source, uint32_t wanted)
{
    const char *at = source->text, *end = at + source->size;
    if (strncmp(at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    for (uint32_t line = 1; line < wanted && at < end; line++) {
        const char *line_end = memchr(at, '\n', end - at);
        at = line_end ? line_end + 1 : end;
    }
    return at < end ? wg_format("%.*s", (int)MIN(strcspn(at, "\r\n"), MAX_TEXT_BYTES), at) : NULL;
}

struct wg_frame wg_frame_create(const struct wg_profile *profile, const char *file, uint32_t line)
{
    const struct wg_source *source = wg_source_find(profile, file);
    if (!file)
        return (struct wg_frame){0};
    return (struct wg_frame){wg_format("%s", file), line,
                             source ? source_text(source, line) : NULL};
}

void wg_frame_clear(struct wg_frame *frame)
{
    free(frame->file);
    free(frame->text);
}

void wg_location_clear(struct wg_location *location)
{
    wg_frame_clear(&location->at);
    for (size_t k = 0; k < location->caller_count; k++)
        wg_frame_clear(&location->callers[k]);
    free(location->callers);
}

void wg_locations_destroy(struct wg_location *locations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wg_location_clear(&locations[i]);
    free(locations);
}
