#include "cli/proving.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/terminal.h"
#include "cli/option.h"
#include "cli/refit.h"
#include "cli/report/analysis.h"

enum { LONGEST_BUDGET_S = 86400, LARGEST_MIB = 1 << 24 };

struct wg_error *wg_option_budget(const char *option, const char *text, double *seconds)
{
    return wg_option_decimal(option, text, "s", 0.01, LONGEST_BUDGET_S, seconds);
}

struct wg_error *wg_option_snapshot_memory(const char *text, uint64_t *bytes)
{
    WG_TRY(wg_option_whole("--snapshot-memory", text, 1, LARGEST_MIB, bytes));
    *bytes <<= 20;
    return NULL;
}

static void print_result(const char *path, const struct wg_proving_result *result)
{
    WG_AUTO_FREE char *safe = wg_terminal_text(path);
    const struct wg_outcome *outcome = &result->outcome;
    if (outcome->status && !outcome->interruption)
        fprintf(stderr, "warpgauge: the program ended with status %d\n", outcome->status);
    fprintf(stderr, "warpgauge: %sadded %zu trial%s of %zu of %zu kernel%s to %s\n",
            outcome->interruption ? "interrupted; " : "", result->trials,
            result->trials == 1 ? "" : "s", result->tried_classes, result->wanted_classes,
            result->wanted_classes == 1 ? "" : "s", safe);
}

struct wg_error *wg_prove_file(struct wg_proving proving, int *interruption)
{
    WG_CLEANUP(wg_analysis_clear) struct wg_analysis analysis = {0};
    *interruption = 0;
    WG_TRY(wg_analysis_open(&analysis, &proving.path, 1, &(struct wg_card){0}));
    wg_analysis_borrow_calibrations(&analysis);
    /* The model only suggests block shapes, and trials go on without it. */
    for (size_t i = 0; i < analysis.profile->device_count; i++)
        wg_error_destroy(wg_refit_if_needed(analysis.profile->calibrations[i]));
    proving.profile = analysis.profile;
    struct wg_proving_result result;
    struct wg_error *error = wg_prove(&proving, &result);
    *interruption = result.outcome.interruption;
    if (!error)
        print_result(proving.path, &result);
    return error;
}
