/* An action is one edit that a person would make, with its net effect on the whole run. */
#pragma once

#include "analyzer/cure.h"
#include "analyzer/location.h"

/* One way to change one launch class, by the model or by a trial. */
struct wg_alternative {
    uint32_t cures;    /* Of its code and launch. */
    uint64_t layouts;  /* Bit i stands for wg_report.layouts[i]. */
    double time_share; /* Of the class's time today. */
    enum wg_evidence evidence;
    const struct wg_trial *trial; /* If it is measured. */
    /* For the model's: what to change, where, and the block if that changes. */
    char *advice;
    const char *deed; /* As in wg_finding. */
    struct wg_frame at;
    int64_t offset;
    uint32_t block[3];
};

/* Mean times per launch, over the classes of one name. */
struct wg_changed_kernel {
    const char *name, *label;
    uint64_t launches;
    double before_us, after_us;
    enum wg_evidence evidence;
};

struct wg_action {
    uint32_t cures;
    enum wg_evidence evidence;
    double saved_us;     /* Over the run, net of losses, and on top of the actions before it. */
    bool is_in_headline; /* It is no bound, and saves at least 1% of the run. */
    char *title;         /* Such as "Swap the thread axes of sweep_y". */
    char *advice;
    struct wg_notes steps;      /* Further edits that belong to it, each in some of its kernels. */
    struct wg_notes conditions; /* What must stay true. */
    struct wg_notes arrays, notes;
    struct wg_changed_kernel *kernels; /* By saving. */
    size_t kernel_count;
    struct wg_location *locations;
    size_t location_count;
};

void wg_action_clear(struct wg_action *action);

/* Adds a place unless the action has it. Without a file it is an offset in the kernel. */
void wg_action_locate(const struct wg_profile *profile, const char *file, uint32_t line,
                      int64_t offset, struct wg_action *action);

/* Adds cures to the action, with their conditions. */
void wg_action_add_cures(uint32_t cures, struct wg_action *action);

/* The edit and its steps, followed by what must stay true. The caller frees it. */
char *wg_action_advice(const struct wg_action *action);
