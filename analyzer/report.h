/* Every conclusion drawn from a profile, ready for the writers. Figures are per launch unless named
 * total. An unknown number is NAN, with the reason in a list of notes. Names, paths and source text
 * are the user's raw bytes: each writer escapes them for its medium. */
#pragma once

#include "analyzer/actions/action.h"
#include "analyzer/program/array.h"
#include "analyzer/program/time.h"
#include "analyzer/source/python.h"
#include "base/notes.h"
#include "db/profile.h"
#include "model/predict.h"

enum wg_coverage { WG_COVERAGE_TIMED, WG_COVERAGE_COUNTED, WG_COVERAGE_TRACED };
enum wg_verdict { WG_VERDICT_FIX, WG_VERDICT_INHERENT, WG_VERDICT_UNKNOWN, WG_VERDICT_HARMLESS };

const char *wg_coverage_name(enum wg_coverage coverage);
const char *wg_verdict_name(enum wg_verdict verdict);
const char *wg_access_name(enum wg_access access);

/* One real request, for drawing. Addresses count from the start of the lowest line touched. */
struct wg_lanes {
    uint32_t mask; /* 0 if there is none to show. */
    uint32_t width_bytes;
    uint64_t address[WG_LANES];
};

struct wg_finding {
    const char *pattern; /* A stable key, such as "struct". Static. */
    const char *summary; /* What the pattern is, in one sentence. Static. */
    bool is_coalescing;
    enum wg_verdict verdict;
    enum wg_access access;
    char *array;       /* Such as "argument 0"; NULL for a finding about the whole kernel. */
    char *array_label; /* What sentences call it, such as "'next'"; NULL with `array`. */
    char *description; /* What happens here, such as "stores to 'out' follow no fixed pattern". */
    char *advice;      /* What to change, or why to leave it. */
    char *cure_advice; /* If `advice` is to leave it: what the change would be. */
    uint32_t cures;    /* That the advice asks for; none if it is needless. */
    const char *deed;  /* Begins its action's title where the cure's usual words do not fit. */
    size_t use;        /* Its array's index in the kernel's uses, or SIZE_MAX. */
    bool wants_layout; /* Another layout of that array would cure it: */
    struct wg_layout layout;
    double element_bytes, stride_bytes, pitch_bytes;
    /* For shared memory, wavefronts in place of sectors. */
    double requests, sectors, ideal_sectors;
    double saved_us;              /* By this cure alone. Negative if it slows the kernel. */
    double saved_share;           /* The same, of the kernel's time. */
    double saved_program_share;   /* And of the program's GPU time, from 0 to 1. */
    const struct wg_trial *trial; /* That measured the saving; NULL if it is predicted. */
    double predicted_share;       /* What the model says, whatever was measured. */
    bool saving_is_bound;         /* The real gain can only be smaller. */
    /* An earlier finding of this kernel has the same cure, such as another block shape, and the
     * same saving. Count it once. */
    bool repeats_cure;
    struct wg_location *locations; /* Worst first. */
    size_t location_count;
    struct wg_lanes lanes_now, lanes_cured;
    struct wg_notes notes;
};

/* Whether its cure is another layout for an array, which other kernels may use too. */
static inline bool wg_finding_changes_layout(const struct wg_finding *finding)
{
    return finding->wants_layout && finding->cures & WG_TRIAL_LAYOUT_BITS;
}

static inline enum wg_evidence wg_finding_evidence(const struct wg_finding *finding)
{
    return finding->trial ? WG_MEASURED : finding->saving_is_bound ? WG_BOUND : WG_PREDICTED;
}

struct wg_block_shape {
    uint32_t block[3];
    double predicted_us;
};

/* The waits for one cause on one line; or without lines, at one instruction. */
struct wg_line_stall {
    struct wg_location location;
    enum wg_stall_cause cause;
    double share; /* Of the time of all warps. */
};

/* One of the launches that came just before a traced one, with no copy between. */
struct wg_earlier_launch {
    const struct wg_class *class;
    uint64_t *words; /* Its arguments. */
    size_t word_count;
};

struct wg_kernel_report {
    const struct wg_class *recorded; /* Mangled name, geometry, launches and ranks. */
    char *name;                      /* Demangled, without return type and parameters. */
    char *label; /* At most 60 bytes, and distinct for distinct names in one report. */
    struct wg_frame definition; /* Its first line. */
    enum wg_language language;
    const char *library; /* That it belongs to, or NULL if it is the user's. Static. */
    bool is_elementwise; /* It is one operation of a library's array expressions. */
    enum wg_coverage coverage;
    double measured_us, total_us;
    double program_share;                    /* Of the program's GPU time, from 0 to 1. */
    double requests, sectors, ideal_sectors; /* Global memory. */
    bool is_predicted;
    struct wg_prediction prediction;
    struct wg_line_stall *stalls; /* Largest first. */
    size_t stall_count;
    double predicted_fixed_us;    /* With all coalescing findings but the irregular ones cured. */
    double predicted_remapped_us; /* With those cured that need no other layout. */
    struct wg_finding *findings;  /* By saving. */
    size_t finding_count;
    struct wg_block_shape *block_shapes; /* Fastest first; empty if threads cannot be re-tiled. */
    size_t block_shape_count;
    struct wg_array_use *uses;
    size_t use_count;
    struct wg_earlier_launch *earlier; /* Latest first. */
    size_t earlier_count;

    struct wg_alternative *options;
    size_t option_count;
    /* For each of its trials, the share of its time that the model says the edit saves. NULL until
     * wg_price_trials. */
    double *trial_predictions;
    uint64_t layouts,
        refuted_layouts;    /* Those of its arrays, and those that changed its results. */
    uint32_t tried_cures;   /* That accepted trials had. */
    uint32_t refuted_cures; /* That the model must not advise, by what trials showed. */
    uint32_t unsafe_cures;  /* That would change its results, or cannot be written. */
    bool is_model_trusted;  /* The prediction is not known to be far off. */
    struct wg_notes notes;
};

struct wg_report {
    const struct wg_profile *profile;         /* Borrowed. */
    const struct wg_device *device;           /* Where it was recorded. */
    const struct wg_calibration *calibration; /* What it is predicted on, or NULL. Borrowed. */
    bool is_other_gpu;                        /* Predictions are for another model of card. */
    double total_us;
    double traced_share;              /* Of total_us, from 0 to 1. */
    struct wg_kernel_report *kernels; /* By total time. */
    size_t kernel_count;
    size_t *kernel_of_class; /* Indices in `kernels`, by index in the profile. */
    struct wg_run_time time;
    struct wg_program_array *arrays; /* By their costliest user. */
    size_t array_count;
    struct wg_program_layout *layouts;
    size_t layout_count;
    struct wg_action *actions;
    size_t action_count;
    struct wg_notes notes;
};

/* The index of a class's kernel in the report. */
static inline size_t wg_kernel_index(const struct wg_report *report, const struct wg_class *class)
{
    return report->kernel_of_class[class - report->profile->classes];
}

/* What actions' savings are shares of: the wall time, or without one the time of all kernels. */
static inline double wg_run_us(const struct wg_report *report)
{
    return report->time.wall_us > 0 ? report->time.wall_us : report->total_us;
}

/* What a launch takes on the card that the savings are for: measured, if that is the one that ran.
 */
static inline double wg_time_today_us(const struct wg_report *report,
                                      const struct wg_kernel_report *kernel)
{
    return report->is_other_gpu || !(kernel->measured_us > 0) ? kernel->prediction.time_us
                                                              : kernel->measured_us;
}

/* Whether `prove` has been run on the profile. */
bool wg_report_has_trials(const struct wg_report *report);

/* Analyses every class, on `calibration` if given, or else on the profile's own. On success the
 * caller owns *report, which must not outlive either. */
struct wg_error *wg_report_create(const struct wg_profile *profile,
                                  const struct wg_calibration *calibration,
                                  struct wg_report **report);
void wg_report_destroy(struct wg_report *report); /* Accepts NULL. */
