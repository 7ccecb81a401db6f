#include "tests/tune/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static void add_value(struct wg_tune_parameter *parameter, const char *value)
{
    for (size_t i = 0; i < parameter->value_count; i++)
        if (strcmp(parameter->values[i], value) == 0)
            return;
    *WG_APPEND(parameter->values, parameter->value_count) = wg_format("%s", value);
}

static void read_names(char *line, struct wg_domain *domain)
{
    for (char *name; (name = strsep(&line, "\t")) && line;)
        domain->parameters[domain->parameter_count++].name = wg_format("%s", name);
}

static double read_row(char *line, struct wg_domain *domain)
{
    for (size_t i = 0; i < domain->parameter_count; i++)
        add_value(&domain->parameters[i], strsep(&line, "\t"));
    return strncmp(line, "fail", 4) == 0 ? NAN : strtod(line, NULL);
}

struct wg_error *table_read(const char *path, struct table *table)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return wg_error_from_errno("cannot open %s", path);
    *table = (struct table){0};
    char line[256];
    size_t rows = 0;
    if (fgets(line, sizeof line, file))
        read_names(line, &table->domain);
    while (fgets(line, sizeof line, file))
        *WG_APPEND(table->us, rows) = read_row(line, &table->domain);
    fclose(file);
    if (rows == wg_domain_size(&table->domain))
        return NULL;
    table_clear(table);
    return wg_error_create("%s does not have every combination once", path);
}

void table_clear(struct table *table)
{
    wg_domain_clear(&table->domain);
    free(table->us);
}

struct wg_error *table_run(void *context, double timeout_s, struct wg_tune_trial *trial)
{
    (void)timeout_s;
    const struct table *table = context;
    trial->gpu_us = table->us[trial->configuration];
    if (isnan(trial->gpu_us))
        trial->failure = wg_format("failed");
    return NULL;
}

static double least_us(const struct table *table)
{
    double least = INFINITY;
    for (size_t i = 0; i < wg_domain_size(&table->domain); i++)
        least = fmin(least, table->us[i]);
    return least;
}

double table_shortfall(struct table *table, size_t runs, uint32_t seed)
{
    struct wg_tuning tuning = {
        .domain = &table->domain, .runs = runs, .seed = seed, .run = table_run, .context = table};
    WG_CLEANUP(wg_tune_trials_clear) struct wg_tune_trials trials = {0};
    wg_error_destroy(wg_tuning_run(&tuning, &trials));
    const struct wg_tune_trial *best = wg_tune_trials_best(&trials);
    return best ? best->gpu_us / least_us(table) - 1 : INFINITY;
}

double table_chance_at_random(const struct table *table, size_t runs, double shortfall)
{
    double size = wg_domain_size(&table->domain), limit_us = least_us(table) * (1 + shortfall);
    double good = 0, chance_of_none = 1;
    for (size_t i = 0; i < size; i++)
        good += table->us[i] <= limit_us;
    for (size_t run = 0; run < runs; run++)
        chance_of_none *= fmax(0, 1 - good / (size - run));
    return 1 - chance_of_none;
}
