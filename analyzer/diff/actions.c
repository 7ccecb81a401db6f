#include "analyzer/diff/actions.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static const uint32_t OF_COPIES = WG_CURE(PIN_MEMORY) | WG_CURE(DROP_COPY);
static const uint32_t OF_GAPS = WG_CURE(DROP_SYNC) | WG_CURE(GRAPH);

/* An action is taken from this share of its promise on, and partly taken from a quarter of that. */
static const double TAKEN_SHARE = 0.8;

const char *wg_uptake_name(enum wg_uptake uptake)
{
    static const char *const names[] = {"no", "partly", "yes"};
    return names[uptake];
}

static bool has_cures(const struct wg_finding_list *findings, uint32_t cures)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i]->cures & cures)
            return true;
    return false;
}

/* A cure that has a finding shows by that being gone, and any other by what it changes. */
static bool shows_cures(const struct wg_pair *pair, uint32_t cures)
{
    if (!pair->after || cures & WG_CURE(FUSE))
        return !pair->after || pair->after->recorded->launches < pair->before->recorded->launches;
    const struct wg_class *before = pair->before->recorded, *after = pair->after->recorded;
    uint32_t with_findings = cures & WG_TRIAL_LAYOUT_BITS ? cures | WG_TRIAL_LAYOUT_BITS : cures;
    bool is_same_code = before->code == after->code;
    bool is_same_block =
        memcmp(before->geometry.block, after->geometry.block, sizeof before->geometry.block) == 0;
    if (is_same_code && is_same_block && before->shape == after->shape &&
        pair->before->sectors == pair->after->sectors && !(cures & WG_CURE(DEVICE_MEMORY)))
        return false;
    if (has_cures(&pair->gone, with_findings) || (cures & WG_CURE(BLOCK_SHAPE) && !is_same_block))
        return true;
    if (has_cures(&pair->kept, with_findings) || cures == WG_CURE(BLOCK_SHAPE))
        return false;
    if (cures == WG_CURE(REGISTERS))
        return before->geometry.registers != after->geometry.registers;
    return !is_same_code && pair->achieved_gain > 0;
}

static double promised_us(const struct wg_changed_kernel *kernel)
{
    return (kernel->before_us - kernel->after_us) * (double)kernel->launches;
}

static const struct wg_changed_kernel *change_of(const struct wg_action *action,
                                                 const struct wg_pair *pair)
{
    for (size_t i = 0; pair->before && i < action->kernel_count; i++)
        if (strcmp(action->kernels[i].name, pair->before->name) == 0)
            return &action->kernels[i];
    return NULL;
}

/* The share of an action's gains that lies in kernels that show it. */
static double share_in_kernels(const struct wg_diff *diff, const struct wg_action *action)
{
    double all_us = 0, shown_us = 0;
    for (const struct wg_pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++) {
        const struct wg_changed_kernel *change = change_of(action, pair);
        if (!change)
            continue;
        double gain_us = fmax(change->before_us - change->after_us, 0) *
                         (double)pair->before->recorded->launches;
        bool is_shown = shows_cures(pair, action->cures);
        /* Of two fused kernels, either may keep its name. */
        if (is_shown && action->cures & WG_CURE(FUSE) && action->kernel_count == 2)
            return 1;
        all_us += gain_us;
        shown_us += is_shown ? gain_us : 0;
    }
    return all_us > 0 ? shown_us / all_us : 0;
}

/* How much there is of what a cure on the host removes. */
static double amount_of(const struct wg_run_time *time, uint32_t cure)
{
    double amount = cure == WG_CURE(GRAPH) ? (double)time->chains.launches : 0;
    for (const struct wg_call_total *total = time->calls; total < time->calls + time->call_count;
         total++)
        amount += cure == WG_CURE(PIN_MEMORY)  ? total->pinning_us
                  : cure == WG_CURE(DROP_COPY) ? total->repeated_us + total->doubtful_us
                  : cure == WG_CURE(DROP_SYNC) ? (double)total->needless_wait_count
                                               : 0;
    return amount;
}

static enum wg_uptake uptake_of(const struct wg_diff *diff, const struct wg_action *action)
{
    double share = 0;
    if (!(action->cures & (OF_COPIES | OF_GAPS)))
        share = share_in_kernels(diff, action);
    else if (diff->after->time.wall_us > 0)
        share = 1 - amount_of(&diff->after->time, action->cures) /
                        amount_of(&diff->before->time, action->cures);
    /* The time of pageable copies wanders by a good part of itself from run to run. */
    double least = action->cures & OF_COPIES ? TAKEN_SHARE / 2 : TAKEN_SHARE / 4;
    return share >= TAKEN_SHARE ? WG_TAKEN : share >= least ? WG_PARTLY_TAKEN : WG_NOT_TAKEN;
}

/* What a taken action promised of one kernel, or without a pair, of the host's side. */
static double claim_of(const struct wg_action_uptake *taken, const struct wg_pair *pair,
                       uint32_t cures)
{
    if (taken->uptake == WG_NOT_TAKEN)
        return 0;
    if (!pair)
        return taken->action->cures & cures ? taken->action->saved_us : 0;
    const struct wg_changed_kernel *change = change_of(taken->action, pair);
    return change ? fabs(promised_us(change)) + 1e-6 : 0;
}

/* Several actions on one kernel cannot be told apart, so they share its gain as they promised it.
 */
static void share_out(struct wg_diff *diff, double gained_us, const struct wg_pair *pair,
                      uint32_t cures)
{
    double claims = 0;
    for (size_t i = 0; i < diff->action_count; i++)
        claims += claim_of(&diff->actions[i], pair, cures);
    for (size_t i = 0; i < diff->action_count && claims > 0 && isfinite(gained_us); i++)
        diff->actions[i].achieved_us +=
            gained_us * claim_of(&diff->actions[i], pair, cures) / claims;
}

static bool has_fused(const struct wg_diff *diff)
{
    for (size_t i = 0; i < diff->action_count; i++)
        if (claim_of(&diff->actions[i], NULL, WG_CURE(FUSE)) > 0)
            return true;
    return false;
}

void wg_diff_follow_actions(struct wg_diff *diff)
{
    const struct wg_report *before = diff->before, *after = diff->after;
    diff->action_count = before->action_count;
    diff->actions = wg_allocate(diff->action_count, sizeof *diff->actions);
    for (size_t i = 0; i < diff->action_count; i++) {
        enum wg_uptake uptake = uptake_of(diff, &before->actions[i]);
        diff->actions[i] = (struct wg_action_uptake){&before->actions[i], uptake,
                                                     uptake == WG_NOT_TAKEN ? NAN : 0};
    }
    /* Per launch where that can be, so that a longer run does not look like a loss. */
    bool counts_launches = has_fused(diff);
    for (const struct wg_pair *pair = diff->pairs; pair < diff->pairs + diff->pair_count; pair++) {
        if (!pair->before)
            share_out(diff, -pair->after->total_us, NULL, WG_CURE(FUSE));
        else if (!pair->after || counts_launches)
            share_out(diff, pair->before->total_us - (pair->after ? pair->after->total_us : 0),
                      pair, 0);
        else
            share_out(diff, pair->before->total_us * pair->achieved_gain, pair, 0);
    }
    share_out(diff, before->time.copy_us - after->time.copy_us, NULL, OF_COPIES);
    share_out(diff, before->time.idle_us - after->time.idle_us, NULL, OF_GAPS);
}
