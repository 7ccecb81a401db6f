/* The state of one launch's trials, and the steps that trials.c takes with it. */
#pragma once

#include "replay/cures/candidate.h"
#include "replay/trials/assembler.h"
#include "replay/trials/chunks.h"
#include "replay/trials/trials.h"

/* The keys of outcomes that are no recipe's. */
enum { WG_KEY_ORIGINAL = 1, WG_KEY_REACH, WG_KEY_RECOMPILED, WG_KEY_FIRST_CURE };

/* A variable of the original module that the kernel may use. */
struct wg_variable {
    const char *name;
    CUdeviceptr address;
    size_t bytes;
    bool constant;
    bool holds_addresses; /* Each module keeps its own then, so it is not copied. */
};

/* A kernel that is ready to launch: the original, or a candidate. */
struct wg_loaded {
    CUmodule module; /* NULL if it runs another's code. */
    CUfunction function;
    uint32_t grid[3], block[3];
    uint8_t *arguments;
    void **parameters;      /* Into the arguments. */
    CUdeviceptr *variables; /* The module's own, for each of the session's; NULL or 0 for none. */
    struct wg_relayout moves[WG_TRIAL_LAYOUTS];
    /* The memory of each that the kernel consumes, followed by room for a copy; or empty. */
    struct wg_address_range consumed_moves[WG_TRIAL_LAYOUTS];
    uint32_t move_count;
};

/* How far runs of the original differ from its first, if they do. */
struct wg_spread {
    struct wg_buffer first;    /* A copy of the chunks that the first run changed. */
    struct wg_chunk_list list; /* Those chunks, each with its copy as the source. */
    size_t *chunks;            /* Their numbers, rising. */
    struct wg_difference *by_region;
};

struct wg_trial_session {
    const struct wg_trial_launch *launch;
    const struct wg_trial_request *request;
    double deadline_s;
    struct wg_bench bench;
    struct wg_memory memory;
    struct wg_trial if_lost; /* As last announced. */
    struct wg_address_range *allocations;
    struct wg_ptx_module *module;
    struct wg_target *target;
    struct wg_assembler assembler;
    struct wg_variable *variables;
    size_t variable_count;
    struct wg_buffer saved_variables;
    bool grid_was_refused; /* The last launch was cooperative, and its blocks did not all fit. */
    bool changes_variables;
    struct wg_loaded original;
    /* The unchanged PTX as it compiles here, if that is other code than the original's. Rewritten
     * code is then timed against it, so that a gain is the edit's and not the assembler's. */
    struct wg_loaded recompiled;
    uint64_t original_code, recompiled_code; /* Hashes. */
    uint64_t *expected;                      /* The hashes after the original, by chunk. */
    struct wg_chunk_list consumed;           /* The chunks that it changes and may also read. */
    struct wg_chunk *consumed_chunks;
    struct wg_memory moved; /* The consumed arrays in the present candidate's layouts. */
    struct wg_chunk_list consumed_when_moved;
    struct wg_spread spread;
    double baseline_us, jitter;
    double restore_s; /* What it takes to restore all that the original changes. */
    double check_s;   /* What it takes to run, compare and restore once. */
};

/* setup.c */
struct wg_error *wg_session_find_code(struct wg_trial_session *session);
struct wg_error *wg_session_gather_memory(struct wg_trial_session *session);

/* baseline.c: opens the bench, finds the PTX, and learns what the original does. The error says why
 * there can be no trials. The session must be closed either way. */
struct wg_error *wg_session_open(struct wg_trial_session *session);
void wg_session_close(struct wg_trial_session *session);

/* trials.c: the outcome that an earlier process gave under this key, or NULL. */
const struct wg_trial *wg_session_done(const struct wg_trial_session *session, uint64_t key);

/* Before a step that may fault: says which cures, or with 0 all, then go untried, and why. */
void wg_session_announce(struct wg_trial_session *session, uint64_t key, uint32_t cures,
                         const char *reason);
void wg_trial_explain(struct wg_trial *trial, enum wg_trial_result result, const char *reason);

/* build.c: compiles in parallel. A NULL text is passed over. */
struct wg_compilation {
    char *text;
    struct wg_cubin_image cubin;
    struct wg_error *error;
};
void wg_compile_all(const struct wg_trial_session *session, struct wg_compilation *jobs,
                    size_t count);
void wg_compilation_clear(struct wg_compilation *job);
uint64_t wg_code_hash(const void *cubin, size_t size, const char *kernel);
bool wg_code_cooperates(const void *cubin, size_t size, const char *kernel, uint32_t architecture);

/* loaded.c: with no cubin it takes the original's code, and with no candidate its launch. */
struct wg_error *wg_loaded_open(struct wg_trial_session *session,
                                const struct wg_cubin_image *cubin,
                                const struct wg_candidate *candidate, struct wg_loaded *loaded);
void wg_loaded_close(const struct wg_trial_session *session, struct wg_loaded *loaded);

/* Runs it once on memory as it was before the launch, and hashes the result. */
struct wg_error *wg_loaded_run(struct wg_trial_session *session, const struct wg_loaded *loaded,
                               double *us);

/* Queues what the kernel consumes being restored, and a launch, timed unless `timer` is -1. */
struct wg_error *wg_loaded_queue(struct wg_trial_session *session, const struct wg_loaded *loaded,
                                 int timer);

/* moves.c: makes room for a candidate's moved arrays, and gives each its address there. */
struct wg_error *wg_moves_reserve(struct wg_trial_session *session,
                                  const struct wg_candidate *candidate);
struct wg_error *wg_moves_place(struct wg_trial_session *session,
                                const struct wg_candidate *candidate, struct wg_loaded *loaded,
                                uint64_t *addresses);

/* Before and after a run whose result is checked. */
struct wg_error *wg_moves_begin(struct wg_trial_session *session, const struct wg_loaded *loaded);
struct wg_error *wg_moves_end(struct wg_trial_session *session, const struct wg_loaded *loaded);

/* poison.c: a kernel often writes what its output holds already. A trial that wrote too little
 * would then pass, so these put something else there. */
void wg_poison_outputs(struct wg_trial_session *session);
struct wg_error *wg_zero_outputs(struct wg_trial_session *session);

/* spread.c: runs the original again, to see how far it differs from itself. */
struct wg_error *wg_spread_measure(struct wg_trial_session *session);
void wg_spread_clear(struct wg_trial_session *session);

/* Compares the memory, as last hashed, with the original's result. */
struct wg_error *wg_judge_memory(struct wg_trial_session *session, struct wg_trial *trial);

/* timing.c: times the original, and chooses the state of L2 that matches the program's time. */
struct wg_error *wg_time_original(struct wg_trial_session *session);

/* `first_us` is the trial's time when its result was checked. */
struct wg_error *wg_time_trial(struct wg_trial_session *session, const struct wg_loaded *baseline,
                               const struct wg_loaded *loaded, double first_us,
                               struct wg_trial *trial);

/* How long to wait for so many launches before one counts as hung. */
double wg_patience_s(const struct wg_trial_session *session, unsigned launches);

/* trial.c: runs one candidate, and fills in the outcome. An error means that the memory could not
 * be restored, so that no more trials can run in this process. */
struct wg_error *wg_try_candidate(struct wg_trial_session *session,
                                  const struct wg_candidate *candidate,
                                  const struct wg_cubin_image *cubin, struct wg_trial *trial);
