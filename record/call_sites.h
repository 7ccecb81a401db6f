/* Where the program's launches, copies and waits were called from, as a profile stores it. What
 * these functions return lasts until wg_call_sites_finish. */
#pragma once

#include "record/classes.h"
#include "record/sources.h"

struct wg_call_sites;

struct wg_call_sites *wg_call_sites_create(const struct wg_run *run);

const struct wg_call_site *wg_call_site_of(struct wg_call_sites *sites, uint32_t process,
                                           const struct wg_spool_site *site);

/* That of one of its first launches, or NULL. */
const struct wg_call_site *wg_call_site_of_class(struct wg_call_sites *sites,
                                                 const struct wg_launch_class *class);

/* Writes the files that were named, and a note if lines were missing. Destroys the sites. */
void wg_call_sites_finish(struct wg_call_sites *sites, struct wg_writer *writer,
                          struct wg_source_search *search);
