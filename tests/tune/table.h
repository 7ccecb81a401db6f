/* Times of every configuration of a program, measured once, which stand in for running it. */
#pragma once

#include "tune/tuning.h"

struct table {
    struct wg_domain domain;
    double *us; /* By configuration; NAN for one that fails. */
};

/* The file has a column for each parameter, then one of microseconds or "fail". Rows come in the
 * order of the configurations. On success the caller releases the table with table_clear. */
struct wg_error *table_read(const char *path, struct table *table);
void table_clear(struct table *table);

/* The `run` of a wg_tuning whose context is a table. */
struct wg_error *table_run(void *context, double timeout_s, struct wg_tune_trial *trial);

/* How far the best of a search lies above the best of all: 0.03 for 3%. */
double table_shortfall(struct table *table, size_t runs, uint32_t seed);

/* The chance that `runs` configurations drawn at random have one within `shortfall`. */
double table_chance_at_random(const struct table *table, size_t runs, double shortfall);
