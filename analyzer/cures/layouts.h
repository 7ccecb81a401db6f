/* The rewrites of addresses that several cures share. */
#pragma once

#include "analyzer/cures/draft.h"
#include "analyzer/study.h"

/* Turns a strided family's array of records into one aligned array per field. For a matrix that is
 * its transposition. */
void wg_layout_split(const struct wg_study *study, const struct wg_family *family,
                     struct wg_draft *draft);

/* The same for lanes that turn to run along the rows, where the data stays and so keeps the
 * alignment of its first element and of its pitch. */
void wg_layout_turn(const struct wg_study *study, const struct wg_family *family,
                    struct wg_draft *draft);

/* Makes each request one aligned run, whatever it was. */
void wg_layout_pack(const struct wg_family *family, struct wg_draft *draft);
