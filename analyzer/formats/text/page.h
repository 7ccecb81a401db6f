/* Writes text that fits 80 columns and holds no control character but our own colours. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/notes.h"

enum { WG_PAGE_COLUMNS = 80 };

enum wg_style {
    WG_STYLE_PLAIN,
    WG_STYLE_BOLD,
    WG_STYLE_DIM,
    WG_STYLE_BAD,
    WG_STYLE_WARNING,
    WG_STYLE_NOTE,
    WG_STYLE_GOOD
};

struct wg_page {
    FILE *out;
    bool colour;
    size_t top;       /* How many entries a list shows. */
    const char *root; /* Paths are given from this directory. */
    int column;       /* Written so far on this line. */
    int blanks;       /* Owed before the next word, and dropped if it wraps. */
    int hang;         /* Where wrapped lines start. */
};

/* Ends the line, if one is open, and starts one at `indent` that wraps to `hang`. */
void wg_page_line(struct wg_page *page, int indent, int hang);
void wg_page_end_line(struct wg_page *page);
void wg_page_gap(struct wg_page *page);

/* Adds words to the line, wrapping between them. */
void wg_page_put(struct wg_page *page, enum wg_style style, const char *format, ...) WG_PRINTF(3);

/* Adds text to the line, cutting it short rather than wrapping it. */
void wg_page_clip(struct wg_page *page, enum wg_style style, const char *text);

/* Moves to `column`, on the next line if this one has reached it. */
void wg_page_tab(struct wg_page *page, int column);

void wg_page_heading(struct wg_page *page, const char *title);

/* Starts a line of a list that has a word in its left column and details in its right. */
void wg_page_topic(struct wg_page *page, const char *topic);

void wg_page_notes(struct wg_page *page, int indent, const struct wg_notes *notes);

/* Says how many entries a list of `count` left out, if any. `entry` is a singular noun. */
void wg_page_more(struct wg_page *page, size_t count, const char *entry);
