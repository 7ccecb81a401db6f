#include "collector/snapshot/choice.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/map.h"
#include "collector/snapshot/budget.h"
#include "collector/spool/grids.h"

enum { MAX_FAILURES = 2, MAX_POSTPONEMENTS = 8, LONGEST_REPLAY_S = 30 };
static const double telling_share = 0.01;

/* A kernel with one block shape, and all its grids. */
struct wg_kernel_grids {
    struct wg_series shared;
    uint64_t launches;
    uint32_t grid_count;
    double total_ns;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_map *kernels;
static struct wg_budget budget;
static double started_s, all_ns;

void wg_choice_start(const struct wg_collector_config *config)
{
    budget = (struct wg_budget){config->budget_ms * 1e-3, .max_replays = config->max_traced};
    started_s = wg_clock_s();
}

static const struct wg_budget *budget_now(void)
{
    budget.elapsed_s = wg_clock_s() - started_s;
    return &budget;
}

static struct wg_kernel_grids *kernel_of(const struct wg_shape *shape)
{
    uint64_t key = wg_kernel_key(&shape->record);
    struct wg_kernel_grids *kernel = wg_map_find(kernels, key);
    if (!kernel && (kernel = calloc(1, sizeof *kernel)) && !wg_map_add(&kernels, key, kernel)) {
        free(kernel);
        return NULL;
    }
    if (kernel) {
        kernel->shared.has_many_grids = true;
        kernel->grid_count++;
    }
    return kernel;
}

/* This errs towards a series of its own, as more grids may yet come. */
static struct wg_series *series_of(struct wg_shape *shape)
{
    struct wg_shape_choice *choice = &shape->choice;
    if (!choice->kernel && !(choice->kernel = kernel_of(shape)))
        return NULL;
    struct wg_kernel_grids *kernel = choice->kernel;
    choice->launches++;
    kernel->launches++;
    double share = MAX((double)choice->launches / (double)kernel->launches,
                       choice->total_ns / MAX(kernel->total_ns, 1));
    if (!choice->series && (kernel->grid_count <= WG_FEW_GRIDS ||
                            wg_grid_stands_alone(choice->launches, share, kernel->grid_count)))
        choice->series = calloc(1, sizeof *choice->series);
    return choice->series ? choice->series : &kernel->shared;
}

struct wg_seen_launch wg_choice_add_launch(const struct wg_call *call, uint32_t symbols)
{
    pthread_mutex_lock(&lock);
    struct wg_series *series = series_of(call->shape);
    struct wg_seen_launch candidate = {series, .setting = call->variant ^ symbols};
    if (series) {
        candidate.is_novel = wg_series_add_launch(
            series, (struct wg_launch_input){call->arguments, call->binding.code->argument_bytes,
                                             call->variant, call->pointers, symbols});
        candidate.is_due_for_review = series->replay_count > 0 &&
                                      wg_series_is_due_for_review(series) &&
                                      wg_budget_allows(budget_now(), false, false);
    }
    if (series && series->early_ticket && series->early_pointers == call->pointers &&
        series->early_shape == call->shape->record.key) {
        candidate.outdated_ticket = series->early_ticket;
        series->early_ticket = 0;
    }
    pthread_mutex_unlock(&lock);
    return candidate;
}

void wg_choice_add_time(struct wg_shape *shape, struct wg_timed_launch launch, bool is_disturbed)
{
    struct wg_shape_choice *choice = &shape->choice;
    pthread_mutex_lock(&lock);
    all_ns += launch.ns;
    if (choice->kernel) {
        struct wg_series *series = choice->series ? choice->series : &choice->kernel->shared;
        choice->total_ns += launch.ns;
        choice->kernel->total_ns += launch.ns;
        series->total_ns += launch.ns;
        if (!is_disturbed)
            wg_series_add_time(series, launch);
    }
    pthread_mutex_unlock(&lock);
}

static bool wants_snapshot(struct wg_series *series, bool is_novel)
{
    bool is_first = series->replay_count == 0;
    if (series->is_hopeless || (!is_first && !wg_series_wants_more(series, is_novel)))
        return false;
    bool matters = series->total_ns > telling_share * all_ns && (is_first || series->has_gap);
    return budget_now()->elapsed_s >= series->not_before_s &&
           wg_budget_allows(&budget, is_first, matters);
}

bool wg_choice_wants_snapshot(const struct wg_seen_launch *candidate)
{
    pthread_mutex_lock(&lock);
    bool is_wanted = candidate->series && wants_snapshot(candidate->series, candidate->is_novel);
    pthread_mutex_unlock(&lock);
    return is_wanted;
}

bool wg_choice_needs_everything(const struct wg_seen_launch *candidate)
{
    pthread_mutex_lock(&lock);
    bool is_needed = candidate->series->needs_everything;
    pthread_mutex_unlock(&lock);
    return is_needed;
}

bool wg_choice_has_failed(const struct wg_seen_launch *candidate)
{
    pthread_mutex_lock(&lock);
    const struct wg_series *series = candidate->series;
    bool has_failed = series && series->replay_count == 0 && series->failures > 0;
    pthread_mutex_unlock(&lock);
    return has_failed;
}

/* Blocks that wait for each other must all run. */
static bool can_run_in_part(const struct wg_call *call)
{
    return !call->is_cooperative && call->cluster[0] * call->cluster[1] * call->cluster[2] <= 1 &&
           !(call->binding.code->record.traits & WG_CODE_MAY_WAIT);
}

static double plan_step(const struct wg_call *call, struct wg_snapshot_step *step, double planned_s)
{
    const struct wg_spool_shape *shape = &call->shape->record;
    const struct wg_device *device = &wg_driver_device(call->binding.device)->device;
    uint32_t warps = howmany(shape->block[0] * shape->block[1] * shape->block[2], 32);
    uint64_t wave = (uint64_t)device->sm_count *
                    MIN(device->warps_per_sm / MAX(warps, 1), device->blocks_per_sm);
    uint64_t blocks = wg_shape_blocks(shape);
    double duration_s = (double)step->duration_ns * 1e-9;
    struct wg_budget foreseen = *budget_now();
    foreseen.spent_s += planned_s;
    /* The longer the kernel, the fewer blocks must do. */
    uint64_t fewest =
        duration_s * (double)wave > 0.02 * (double)blocks ? device->sm_count : 2 * wave;
    if (can_run_in_part(call))
        step->blocks_to_run = wg_budget_blocks(&foreseen, duration_s, blocks, fewest);
    return wg_budget_cost_s(duration_s) *
           (step->blocks_to_run ? (double)step->blocks_to_run / (double)blocks : 1);
}

bool wg_choice_wants_replay(const struct wg_seen_launch *candidate, const struct wg_call *call,
                            struct wg_snapshot_step *step, double *planned_s, const char **obstacle)
{
    struct wg_series *series = candidate->series;
    pthread_mutex_lock(&lock);
    bool is_wanted = wg_series_is_worth_replay(series, (double)step->duration_ns);
    double cost_s = is_wanted ? plan_step(call, step, *planned_s) : 0;
    series->vain_snapshots += !is_wanted;
    if (cost_s > MAX(LONGEST_REPLAY_S, budget.fixed_s)) {
        *obstacle = "tracing even part of it would take over half a minute";
        series->is_hopeless = true;
        series->failures++;
        is_wanted = false;
    }
    if (is_wanted) {
        /* At once, so that the like nodes of a graph share it. */
        wg_series_add_replay(series,
                             (struct wg_timed_launch){step->duration_ns, candidate->setting});
        *planned_s += cost_s;
    }
    pthread_mutex_unlock(&lock);
    return is_wanted;
}

void wg_choice_add_outcome(const struct wg_seen_launch *candidate, const struct wg_call *call,
                           const struct wg_snapshot_step *step, enum wg_replay_outcome outcome)
{
    struct wg_series *series = candidate->series;
    pthread_mutex_lock(&lock);
    budget.replays++;
    if (outcome != WG_REPLAY_TRUSTED) {
        series->replay_count--;
        series->is_gap_known = false;
        series->needs_everything |= outcome == WG_REPLAY_UNTRUSTED;
        series->is_hopeless = ++series->failures >= MAX_FAILURES || outcome >= WG_REPLAY_HOPELESS;
    } else if (series->replay_count == 1) {
        series->early_ticket = step->ticket;
        series->early_pointers = call->pointers;
        series->early_shape = call->shape->record.key;
    }
    pthread_mutex_unlock(&lock);
}

void wg_choice_postpone(const struct wg_seen_launch *candidate)
{
    struct wg_series *series = candidate->series;
    pthread_mutex_lock(&lock);
    series->not_before_s = 2 * budget_now()->elapsed_s;
    series->is_hopeless |= ++series->failures >= MAX_POSTPONEMENTS;
    pthread_mutex_unlock(&lock);
}

void wg_choice_spend(double seconds)
{
    pthread_mutex_lock(&lock);
    budget.spent_s += seconds;
    pthread_mutex_unlock(&lock);
}

double wg_choice_time_left_s(void)
{
    pthread_mutex_lock(&lock);
    double left_s = wg_budget_left_s(budget_now());
    pthread_mutex_unlock(&lock);
    return left_s;
}
