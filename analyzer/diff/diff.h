/* What changed between two reports. Outcomes and regressions rest on counts and predicted times,
 * which do not flicker from run to run. Measured times only give slowdowns. */
#pragma once

#include "analyzer/report.h"

/* Why two classes were taken for the same kernel, from the surest reason to the weakest. */
enum wg_match {
    WG_MATCH_REQUEST,  /* The user said so. */
    WG_MATCH_LAUNCH,   /* The same name and geometry. */
    WG_MATCH_NAME,     /* Another geometry. */
    WG_MATCH_TEMPLATE, /* Other template arguments. */
    WG_MATCH_VARIANT,  /* A similar name, as often launched or with similar work. */
    WG_MATCH_WORK,     /* Any name, as often launched and with similar work. */
    WG_MATCH_NONE,
};

enum wg_pair_outcome {
    WG_PAIR_WORSE,
    WG_PAIR_BETTER,
    WG_PAIR_ADDED,
    WG_PAIR_REMOVED,
    WG_PAIR_UNKNOWN, /* One side has neither counts nor a prediction. */
    WG_PAIR_SAME,
};

const char *wg_match_name(enum wg_match match); /* NULL for WG_MATCH_NONE. */
const char *wg_pair_outcome_name(enum wg_pair_outcome outcome);

struct wg_finding_list {
    const struct wg_finding **items;
    size_t count;
};

/* A gain is a share of the time before, per launch: 0.5 is twice as fast. NAN if unknown. */
struct wg_pair {
    const struct wg_kernel_report *before, *after; /* One may be NULL. */
    enum wg_match match;
    enum wg_pair_outcome outcome;
    char *reason;   /* For a worse or better outcome; else NULL. */
    bool is_fused;  /* Worse, but by no more than launches that are gone had: no regression. */
    bool is_slower; /* Its measured time rose by much more than the model explains. */
    double promised_gain; /* By the first report, for the findings that are gone. */
    double achieved_gain, predicted_gain;
    struct wg_finding_list gone, fresh, kept; /* `kept` points into the second report. */
};

enum wg_uptake { WG_NOT_TAKEN, WG_PARTLY_TAKEN, WG_TAKEN };

const char *wg_uptake_name(enum wg_uptake uptake);

struct wg_action_uptake {
    const struct wg_action *action; /* Of the first report. */
    enum wg_uptake uptake;
    double achieved_us; /* Measured, over the first run; NAN if it was not taken. */
};

struct wg_diff {
    const struct wg_report *before, *after; /* Borrowed. */
    struct wg_pair *pairs;                  /* By outcome, then by time. */
    size_t pair_count;
    struct wg_action_uptake *actions;
    size_t action_count;
    /* Over all launches, leaving out pairs of which a side has no prediction. */
    double predicted_before_us, predicted_after_us;
    double tolerance;
    bool is_judged;              /* False if neither a pair nor the totals could be compared. */
    struct wg_notes regressions; /* Empty if the second profile passes the gate. */
    struct wg_notes slowdowns;   /* Large rises in measured time that the model does not explain. */
    bool fails_on_slowdown;      /* So they are among the regressions too. */
    struct wg_notes notes;
};

/* Names with or without template arguments. */
struct wg_rename {
    const char *before, *after;
};

struct wg_diff_options {
    double tolerance; /* Growth up to this share, such as 0.05, is no regression. */
    struct wg_rename *renames;
    size_t rename_count;
    bool fails_on_slowdown;
};

/* Fails if a rename names no kernel. On success the caller releases *diff with wg_diff_clear, and
 * keeps both reports until then. */
struct wg_error *wg_diff_make(const struct wg_report *before, const struct wg_report *after,
                              const struct wg_diff_options *options, struct wg_diff *diff);
void wg_diff_clear(struct wg_diff *diff);
