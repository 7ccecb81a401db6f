/* Where a kernel reads what the one before it wrote, thread for thread, the value can stay in a
 * register. */
#include <math.h>
#include <string.h>

#include "analyzer/actions/fusion.h"
#include "analyzer/program/run_time.h"
#include "analyzer/sentences.h"
#include "base/memory.h"

/* Whether each thread of `inner` touches only what the same thread of `outer` does. */
static bool lies_within(const struct wg_mapping *inner, const struct wg_mapping *outer)
{
    bool is_one_record = outer->last - outer->first < (uint64_t)llabs(outer->lane_bytes);
    return inner->steps != 0 && inner->steps == outer->steps &&
           (inner->places == outer->places ||
            (is_one_record && inner->first >= outer->first && inner->last <= outer->last));
}

/* Whether anything but the consumer needs what the producer writes there. */
static bool is_needed_later(const struct wg_report *report, size_t index, size_t consumer)
{
    const struct wg_program_array *array = &report->arrays[index];
    for (size_t i = 0; i < array->user_count; i++) {
        const struct wg_array_use *use =
            &report->kernels[array->users[i].kernel].uses[array->users[i].use];
        if (use->partner != WG_NO_ARRAY || (use->is_read && array->users[i].kernel != consumer))
            return true;
    }
    for (size_t i = 0; i < report->time.call_count; i++)
        if (report->time.calls[i].kind == WG_COPY_TO_HOST &&
            wg_array_at(report, report->time.calls[i].device_address) == array)
            return true;
    return report->traced_share < 1;
}

struct traffic {
    double unread_bytes, unwritten_bytes;
    struct wg_notes passed, dropped; /* Names of arrays. */
};

static void clear_traffic(struct traffic *traffic)
{
    wg_notes_clear(&traffic->passed);
    wg_notes_clear(&traffic->dropped);
}

/* False if some thread of the one kernel meets another thread's data in the other. */
static bool find_traffic(const struct wg_report *report, size_t producer, size_t consumer,
                         struct traffic *traffic)
{
    const struct wg_kernel_report *first = &report->kernels[producer],
                                  *second = &report->kernels[consumer];
    for (const struct wg_array_use *early = first->uses; early < first->uses + first->use_count;
         early++) {
        for (const struct wg_array_use *late = second->uses;
             late < second->uses + second->use_count; late++) {
            if (early->array != late->array)
                continue;
            bool is_same = lies_within(&late->mapping, &early->mapping);
            if (!is_same && (early->is_written || late->is_written))
                return false;
            if (!is_same || !late->is_read)
                continue;
            traffic->unread_bytes += fmin(late->dram_read_bytes, late->footprint_bytes);
            if (!early->is_written)
                continue;
            wg_notes_add(&traffic->passed, "%s", report->arrays[early->array].name);
            if (!late->is_written && is_needed_later(report, early->array, consumer))
                continue;
            traffic->unwritten_bytes += fmin(early->dram_write_bytes, early->footprint_bytes);
            if (!late->is_written)
                wg_notes_add(&traffic->dropped, "%s", report->arrays[early->array].name);
        }
    }
    return traffic->passed.count > 0;
}

static bool may_fuse(const struct wg_kernel_report *kernel)
{
    return !kernel->library && kernel->is_predicted && kernel->is_model_trusted &&
           !kernel->prediction.unmodelled && !kernel->recorded->has_unseen_accesses;
}

static const struct wg_function_edits *function_of(const struct wg_edit_plan *plan,
                                                   const struct wg_kernel_report *kernel)
{
    const struct wg_function_edits *function = plan->functions;
    while (strcmp(plan->report->kernels[*function->kernels].name, kernel->name) != 0)
        function++;
    return function;
}

/* The bytes' share of the time that DRAM needs, as far as DRAM is what the kernel waits for. */
static void save_bytes(const struct wg_edit_plan *plan, size_t index, double bytes,
                       struct wg_action *action)
{
    const struct wg_kernel_report *kernel = &plan->report->kernels[index];
    const struct wg_function_edits *function = function_of(plan, kernel);
    const struct wg_prediction *prediction = &kernel->prediction;
    struct wg_edits edits = wg_function_edits_with(plan, function, NULL);
    double share = wg_estimate(kernel, edits).time_share, launches = 0;
    double load =
        fmin(1, prediction->resource_us[WG_RESOURCE_DRAM] / (share * prediction->time_us));
    double all_bytes =
        fmax(prediction->traffic.dram_read_bytes + prediction->traffic.dram_write_bytes, 1);
    double saved_us = kernel->total_us * share * load * load * fmin(bytes / all_bytes, 1);
    for (size_t i = 0; i < function->kernel_count; i++)
        launches += (double)plan->report->kernels[function->kernels[i]].recorded->launches;
    double before_us = wg_function_time_us(plan, function, edits) / fmax(launches, 1);
    *WG_APPEND(action->kernels, action->kernel_count) =
        (struct wg_changed_kernel){kernel->name,
                                   kernel->label,
                                   (uint64_t)launches,
                                   before_us,
                                   before_us - saved_us / fmax(launches, 1),
                                   WG_PREDICTED};
    action->saved_us += saved_us;
    wg_action_locate(plan->report->profile, kernel->definition.file, kernel->definition.line, 0,
                     action);
}

struct wg_action wg_fuse_pair_action(const struct wg_edit_plan *plan, size_t consumer,
                                     const bool *is_fused)
{
    const struct wg_report *report = plan->report;
    const struct wg_kernel_report *second = &report->kernels[consumer];
    struct wg_action action = {.evidence = WG_PREDICTED};
    if (second->earlier_count == 0 || is_fused[consumer] || !may_fuse(second))
        return action;
    size_t producer = wg_kernel_index(report, second->earlier->class);
    const struct wg_kernel_report *first = &report->kernels[producer];
    WG_CLEANUP(clear_traffic) struct traffic traffic = {0};
    if (is_fused[producer] || !may_fuse(first) || strcmp(first->name, second->name) == 0 ||
        first->recorded->launches != second->recorded->launches ||
        !find_traffic(report, producer, consumer, &traffic))
        return action;
    save_bytes(plan, consumer, traffic.unread_bytes, &action);
    save_bytes(plan, producer, traffic.unwritten_bytes, &action);
    wg_action_add_cures(WG_CURE(FUSE), &action);
    WG_AUTO_FREE char *passed = wg_sentence_names(&traffic.passed),
                      *dropped = wg_sentence_names(&traffic.dropped);
    action.title = wg_format("Fuse %s and %s", first->label, second->label);
    action.advice = wg_format(
        "Each thread of %s reads from %s what the same thread of %s has just written. Do its "
        "work at the end of %s, on the values in registers.",
        second->label, passed, first->label, first->label);
    if (*dropped)
        wg_sentence_add(&action.advice, "No other kernel reads %s, so stop storing to it.",
                        dropped);
    struct wg_edits made = function_of(plan, second)->made;
    if ((made.proven | made.predicted) &
        (WG_CURE(BLOCK_SHAPE) | WG_CURE(COARSEN) | WG_CURE(REGISTERS)))
        wg_sentence_add(&action.advice, "The launch of %s goes, so it needs no other edit.",
                        second->label);
    for (size_t i = 0; i < traffic.passed.count; i++)
        wg_notes_add(&action.arrays, "%s", traffic.passed.items[i]);
    return action;
}
