/* Every conclusion drawn from a profile, ready for the writers. Figures are per launch unless named
 * total. An unknown number is NAN, with the reason in a list of notes. Names, paths and source text
 * are the user's raw bytes: each writer escapes them for its medium. */
#pragma once

#include "base/notes.h"
#include "db/profile.h"
#include "model/predict.h"

enum wg_coverage { WG_COVERAGE_TIMED, WG_COVERAGE_COUNTED, WG_COVERAGE_TRACED };
enum wg_verdict { WG_VERDICT_FIX, WG_VERDICT_INHERENT, WG_VERDICT_UNKNOWN, WG_VERDICT_HARMLESS };

const char *wg_coverage_name(enum wg_coverage coverage);
const char *wg_verdict_name(enum wg_verdict verdict);
const char *wg_access_name(enum wg_access access);

struct wg_frame {
    char *file;    /* NULL without line information. */
    uint32_t line; /* 0 without it. */
    char *text;    /* That line of the source, without its line ending, or NULL. */
};

/* The instructions of one finding that share a source line, or one instruction without lines. */
struct wg_location {
    struct wg_frame at;       /* The innermost frame outside the toolkit's headers. */
    struct wg_frame *callers; /* Where in the user's code it was inlined, from the inside out. */
    size_t caller_count;
    int64_t offset; /* Of the first instruction, in the function. */
    double requests, sectors, ideal_sectors;
    double weight; /* Its excess sectors, where a store outweighs a load. */
};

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
    double element_bytes, stride_bytes, pitch_bytes;
    /* For shared memory, wavefronts in place of sectors. */
    double requests, sectors, ideal_sectors;
    double saved_us;            /* By this cure alone. */
    double saved_program_share; /* Of the program's GPU time, from 0 to 1. */
    bool saving_is_bound;       /* The real gain can only be smaller. */
    /* An earlier finding of this kernel has the same cure, such as another block shape, and the
     * same saving. Count it once. */
    bool repeats_cure;
    struct wg_location *locations; /* Worst first. */
    size_t location_count;
    struct wg_lanes lanes_now, lanes_cured;
    struct wg_notes notes;
};

struct wg_block_shape {
    uint32_t block[3];
    double predicted_us;
};

struct wg_kernel_report {
    const struct wg_class *recorded; /* Mangled name, geometry, launches and ranks. */
    char *name;                      /* Demangled, without return type and parameters. */
    char *label; /* At most 60 bytes, and distinct for distinct names in one report. */
    enum wg_coverage coverage;
    double measured_us, total_us;
    double program_share;                    /* Of the program's GPU time, from 0 to 1. */
    double requests, sectors, ideal_sectors; /* Global memory. */
    bool is_predicted;
    struct wg_prediction prediction;
    double predicted_fixed_us;   /* With all coalescing findings but the irregular ones cured. */
    struct wg_finding *findings; /* By saving. */
    size_t finding_count;
    struct wg_block_shape *block_shapes; /* Fastest first; empty if threads cannot be re-tiled. */
    size_t block_shape_count;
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
    struct wg_notes notes;
};

/* Analyses every class, on `calibration` if given, or else on the profile's own. On success the
 * caller owns *report, which must not outlive either. */
struct wg_error *wg_report_create(const struct wg_profile *profile,
                                  const struct wg_calibration *calibration,
                                  struct wg_report **report);
void wg_report_destroy(struct wg_report *report); /* Accepts NULL. */
