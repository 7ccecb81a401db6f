/* The file that lets a tuning resume: one line of JSON that says what is tuned, then one for each
 * trial. Trials name their values, so the lists of values may change in between. */
#pragma once

#include <stdbool.h>

#include "tune/domain.h"
#include "tune/trial.h"

struct json_t;
struct wg_journal;

struct wg_tune_target {
    const struct wg_domain *domain;
    char *const *command; /* With its placeholders. */
    const char *kernels;  /* The filter, or NULL. */
};

enum wg_journal_mode { WG_JOURNAL_CREATE, WG_JOURNAL_REPLACE, WG_JOURNAL_RESUME };

/* A name that differs from one command and filter to another. The caller frees it. */
char *wg_journal_default_path(const struct wg_tune_target *target);

/* Opens and locks a journal. Resuming adds to `trials` those that lie in the target's domain,
 * which must outlive the journal. On success the caller owns *journal. */
struct wg_error *wg_journal_open(const char *path, enum wg_journal_mode mode,
                                 const struct wg_tune_target *target, struct wg_tune_trials *trials,
                                 struct wg_journal **journal);

/* Removes a new file that got no trial. Accepts NULL. */
void wg_journal_close(struct wg_journal *journal);

struct wg_error *wg_journal_append(struct wg_journal *journal, const struct wg_tune_trial *trial);

/* A trial as the journal has it. The caller owns the reference. */
struct json_t *wg_journal_entry(const struct wg_domain *domain, const struct wg_tune_trial *trial);
