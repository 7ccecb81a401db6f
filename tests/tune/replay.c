/* Judges the search of `warpgauge tune` on measured tables, over many seeds. */
#include <math.h>
#include <stdio.h>

#include "cli/command.h"
#include "tests/tune/table.h"
#include "tune/search.h"

enum { SEEDS = 200 };
static const double goal = 0.03;

static void judge(struct table *table, size_t runs)
{
    double hits = 0, sum = 0, worst = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        double shortfall = table_shortfall(table, runs, seed);
        hits += shortfall <= goal;
        sum += shortfall;
        worst = fmax(worst, shortfall);
    }
    printf("  %3zu runs: within 3%% for %5.1f%% of seeds (at random: %5.1f%%); "
           "mean %.2f%%, worst %.2f%%\n",
           runs, 100 * hits / SEEDS, 100 * table_chance_at_random(table, runs, goal),
           100 * sum / SEEDS, 100 * worst);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s TABLE...\n", argv[0]);
        return WG_EXIT_USAGE;
    }
    for (int i = 1; i < argc; i++) {
        struct table table;
        struct wg_error *error = table_read(argv[i], &table);
        if (error)
            return wg_command_finish(error);
        printf("%s: %zu configurations\n", argv[i], wg_domain_size(&table.domain));
        judge(&table, wg_search_default_runs(&table.domain));
        judge(&table, wg_search_default_runs(&table.domain) / 2);
        table_clear(&table);
    }
    return WG_EXIT_SUCCESS;
}
