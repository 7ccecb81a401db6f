/* The collector's side of the spool folder. Thread-safe. After any failure, and in a forked child,
 * writing does nothing and the program goes on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "collector/spool/config.h"
#include "collector/spool/format.h"

/* Reads the config, which last as long as the process. NULL if this is no profiled run. */
const struct wg_collector_config *wg_config_load(void);

const char *wg_spool_folder(void);

bool wg_spool_begin(const char *prefix, bool had_cupti);
bool wg_spool_is_open(void);
void wg_spool_write(enum wg_record_type type, const void *head, size_t head_size, const void *tail,
                    size_t tail_size);
void wg_spool_note(uint64_t shape, const char *format, ...) WG_PRINTF(2);
void wg_spool_flush(void);
void wg_spool_end(void);

/* For a writer that puts off its writing. The bytes must last as long as the process. */
void wg_spool_set_buffer(unsigned char *bytes, size_t size);

/* Records why nothing can be recorded, and closes the spool. */
void wg_spool_fail(const char *format, ...) WG_PRINTF(1);

/* Creates an empty file in the spool folder. False if it was there already. */
bool wg_spool_mark(const char *prefix, uint32_t number);
