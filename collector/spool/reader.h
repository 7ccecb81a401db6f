/* Reading spool files. A file may end anywhere, and a wild program may have damaged it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "collector/spool/format.h"

struct wg_span {
    const unsigned char *bytes;
    size_t size;
};

#define WG_SPAN_COUNT(span, type) ((span).size / sizeof(type))

struct wg_record {
    enum wg_record_type type;
    const void *head;    /* The type's fixed part, whole and aligned. */
    struct wg_span tail; /* What follows it. */
};

struct wg_spool_reader {
    struct wg_spool_header header;
    struct wg_span rest;
};

/* `file` is aligned to 8 bytes. One that is too short for a header reads as empty. */
struct wg_error *wg_spool_reader_open(struct wg_span file, struct wg_spool_reader *reader);

/* False at the end, and at the first record that is cut short or makes no sense. */
bool wg_spool_reader_next(struct wg_spool_reader *reader, struct wg_record *record);

/* The tail as text. The caller frees it. */
char *wg_record_text(const struct wg_record *record);

/* The spool files of a folder whose names have this prefix, mapped into memory, by process id. */
struct wg_spool_files {
    struct wg_span *files;
    size_t count;
};

struct wg_error *wg_spool_files_open(const char *folder, const char *prefix,
                                     struct wg_spool_files *spool);
void wg_spool_files_close(struct wg_spool_files *spool);
