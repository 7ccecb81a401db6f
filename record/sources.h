/* Puts the user's source files into a profile, so that a report needs no other file. */
#pragma once

#include "base/map.h"
#include "base/notes.h"
#include "collector/spool/reader.h"
#include "db/writer.h"

enum wg_likeness { WG_SOURCE_GONE, WG_SOURCE_CHANGED, WG_SOURCE_RESTAMPED, WG_SOURCE_SAME };

struct wg_source_search {
    const char *folders; /* Separated by commas, or NULL. */
    struct wg_map *seen;
    struct wg_notes doubtful[WG_SOURCE_SAME]; /* Paths. */
};

struct wg_source_file;

void wg_write_source_once(struct wg_writer *writer, const struct wg_source_file *file,
                          struct wg_source_search *search);

/* Writes the files that the cubin's line table names. */
void wg_write_sources_of(struct wg_writer *writer, struct wg_span cubin,
                         struct wg_source_search *search);

/* Writes one note for each kind of trouble that the files gave, and clears the search. */
void wg_finish_sources(struct wg_writer *writer, struct wg_source_search *search);
