#include "tune/result.h"

#include "analyzer/formats/json/value.h"
#include "analyzer/formats/text/page.h"
#include "analyzer/quantity.h"
#include "base/compare.h"
#include "base/memory.h"
#include "base/terminal.h"
#include "record/session.h"
#include "tune/journal.h"

enum { FORMAT = 1, SHOWN = 5, TIME_COLUMNS = 12, NAME_COLUMN = 22 };

/* Fastest first, and failures last. */
static int compare_trials(const void *left, const void *right)
{
    const struct wg_tune_trial *a = left, *b = right;
    if (!a->failure != !b->failure)
        return a->failure ? 1 : -1;
    if (!a->failure && a->gpu_us != b->gpu_us)
        return a->gpu_us < b->gpu_us ? -1 : 1;
    return WG_COMPARE(a->configuration, b->configuration);
}

/* The copies borrow their failures. The caller frees the array. */
static struct wg_tune_trial *ranking_of(const struct wg_tune_trials *trials)
{
    struct wg_tune_trial *ranking = wg_duplicate(trials->items, trials->count, sizeof *ranking);
    qsort(ranking, trials->count, sizeof *ranking, compare_trials);
    return ranking;
}

static void write_trial(struct wg_page *page, const struct wg_tune_result *result,
                        const struct wg_tune_trial *trial)
{
    WG_AUTO_FREE char *name = wg_domain_describe(result->domain, trial->configuration);
    if (trial->failure) {
        wg_page_line(page, 2, 4);
        wg_page_put(page, WG_STYLE_PLAIN, "%s: %s", name, trial->failure);
        return;
    }
    const struct wg_tune_trial *baseline = wg_tune_trials_baseline(result->trials);
    wg_page_line(page, 2, NAME_COLUMN);
    wg_page_put(page, WG_STYLE_PLAIN, "%s", wg_quantity_time(trial->gpu_us).text);
    wg_page_tab(page, TIME_COLUMNS);
    wg_page_put(page, WG_STYLE_PLAIN, "%s",
                trial->configuration == baseline->configuration
                    ? "baseline"
                    : wg_quantity_change(trial->gpu_us / baseline->gpu_us - 1).text);
    wg_page_tab(page, NAME_COLUMN);
    wg_page_put(page, WG_STYLE_PLAIN, "%s", name);
}

static void write_ranking(struct wg_page *page, const struct wg_tune_result *result)
{
    size_t count = result->trials->count, successes = 0;
    WG_AUTO_FREE struct wg_tune_trial *ranking = ranking_of(result->trials);
    size_t baseline = wg_tune_trials_baseline(result->trials)->configuration;
    wg_page_heading(page, "Least GPU time");
    for (; successes < count && !ranking[successes].failure; successes++)
        if (successes < SHOWN || ranking[successes].configuration == baseline)
            write_trial(page, result, &ranking[successes]);
    if (successes == count)
        return;
    wg_page_heading(page, "Failed");
    for (size_t i = successes; i < count && i < successes + SHOWN; i++)
        write_trial(page, result, &ranking[i]);
    if (count > successes + SHOWN) {
        wg_page_line(page, 2, 2);
        wg_page_put(page, WG_STYLE_DIM, "and %zu more", count - successes - SHOWN);
    }
}

/* A launch that CUDA refuses takes no time, and many programs do not notice. */
static struct wg_notes warnings_of(const struct wg_tune_trials *trials)
{
    struct wg_notes warnings = {0};
    size_t best = wg_tune_trials_best(trials)->launches,
           usual = wg_tune_trials_baseline(trials)->launches;
    if (best < usual)
        wg_notes_add(&warnings,
                     "The winner made %zu launches and the baseline %zu. Check that both do the "
                     "same work.",
                     best, usual);
    return warnings;
}

static char **best_command(const struct wg_tune_result *result)
{
    size_t best = wg_tune_trials_best(result->trials)->configuration;
    return wg_domain_command(result->domain, best, result->command);
}

/* On one line however long, so that it can be pasted into a shell. */
static void write_command(struct wg_page *page, const struct wg_tune_result *result)
{
    char **command = best_command(result);
    WG_AUTO_FREE char *line = wg_command_line(command);
    WG_AUTO_FREE char *safe = wg_terminal_text(line);
    wg_domain_free_command(command);
    wg_page_heading(page, "Best command");
    wg_page_end_line(page);
    fprintf(page->out, "  %s\n", safe);
}

void wg_tune_result_write_text(const struct wg_tune_result *result, bool colour, FILE *out)
{
    struct wg_page page = {.out = out, .colour = colour};
    wg_page_line(&page, 0, 0);
    wg_page_put(&page, WG_STYLE_BOLD, "%s %zu of %zu configurations.",
                result->is_complete ? "Tried" : "Stopped after", result->trials->count,
                wg_domain_size(result->domain));
    WG_CLEANUP(wg_notes_clear) struct wg_notes warnings = warnings_of(result->trials);
    wg_page_notes(&page, 0, &warnings);
    write_ranking(&page, result);
    const struct wg_notes *sentences = &result->explanation->sentences;
    if (sentences->count)
        wg_page_heading(&page, "Why it wins");
    for (size_t i = 0; i < sentences->count; i++) {
        wg_page_line(&page, 2, 4);
        wg_page_put(&page, WG_STYLE_PLAIN, "%s", sentences->items[i]);
    }
    write_command(&page, result);
}

static json_t *json_of_totals(const struct wg_tune_totals *totals)
{
    if (!totals->is_predicted)
        return json_null();
    json_t *loads = json_object();
    for (int i = 0; i < WG_RESOURCE_COUNT; i++)
        json_object_set_new(loads, wg_resource_name(i), wg_json_number(totals->resource_us[i]));
    return json_pack("{so ss so so}", "predicted_us", wg_json_number(totals->predicted_us), "bound",
                     wg_resource_name(totals->bound), "resources_us", loads, "dram_bytes",
                     wg_json_count(totals->dram_bytes));
}

static json_t *json_of_side(const struct wg_domain *domain, const struct wg_tune_trial *trial,
                            const struct wg_tune_totals *totals)
{
    json_t *side = wg_journal_entry(domain, trial);
    json_object_set_new(side, "model", json_of_totals(totals));
    return side;
}

void wg_tune_result_write_json(const struct wg_tune_result *result, FILE *out)
{
    const struct wg_domain *domain = result->domain;
    const struct wg_tune_trials *trials = result->trials;
    const struct wg_explanation *why = result->explanation;
    json_t *tried = json_array(), *words = json_array();
    for (size_t i = 0; i < trials->count; i++)
        json_array_append_new(tried, wg_journal_entry(domain, &trials->items[i]));
    char **command = best_command(result);
    for (char **word = command; *word; word++)
        json_array_append_new(words, wg_json_text(*word));
    wg_domain_free_command(command);
    WG_CLEANUP(wg_notes_clear) struct wg_notes warnings = warnings_of(trials);
    wg_json_write(
        json_pack("{si sb sI so so so so so so}", "format", FORMAT, "complete", result->is_complete,
                  "configurations", (json_int_t)wg_domain_size(domain), "command", words, "best",
                  json_of_side(domain, wg_tune_trials_best(trials), &why->winner), "baseline",
                  json_of_side(domain, wg_tune_trials_baseline(trials), &why->baseline),
                  "explanation", wg_json_notes(&why->sentences), "notes", wg_json_notes(&warnings),
                  "trials", tried),
        out);
}
