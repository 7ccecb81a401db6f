/* Places in the user's source. */
#pragma once

#include "db/profile.h"

struct wg_frame {
    char *file;    /* NULL without line information. */
    uint32_t line; /* 0 without it. */
    char *text;    /* That line of the source, without its line ending, or NULL. */
};

/* The instructions of one finding that share a source line, or one instruction without lines. */
struct wg_location {
    struct wg_frame at;       /* The innermost frame outside the toolkit's headers. */
    struct wg_frame *callers; /* Where in the user's code it was inlined, from the inside out. */
    size_t caller_count;
    int64_t offset; /* Of the first instruction, in the function. */
    double requests, sectors, ideal_sectors;
    double weight; /* Its excess sectors, where a store outweighs a load. */
};

/* NULL unless the profile has the file's text. */
const struct wg_source *wg_source_find(const struct wg_profile *profile, const char *path);

/* With the line's text if the profile has it. `file` may be NULL. */
struct wg_frame wg_frame_create(const struct wg_profile *profile, const char *file, uint32_t line);
void wg_frame_clear(struct wg_frame *frame);

void wg_location_clear(struct wg_location *location);
void wg_locations_destroy(struct wg_location *locations, size_t count);
