#include "analyzer/formats/todo_list.h"

#include <math.h>
#include <string.h>

#include "base/compare.h"
#include "base/memory.h"

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_same_place(const struct wg_finding *a, const struct wg_finding *b)
{
    for (size_t i = 0; i < a->location_count; i++) {
        const struct wg_location *here = &a->locations[i], *there = b->locations;
        if (b->location_count > 0 && is_same_text(here->at.file, there->at.file) &&
            (here->at.file ? here->at.line == there->at.line : here->offset == there->offset))
            return true;
    }
    return a->location_count == 0 && b->location_count == 0;
}

static bool is_echo(const struct wg_finding *finding, const struct wg_finding *original)
{
    bool adds_no_advice = finding->repeats_cure || finding->verdict == WG_VERDICT_HARMLESS ||
                          is_same_text(finding->advice, original->advice);
    return finding->array && !is_same_text(finding->array, original->array) && adds_no_advice &&
           finding->verdict == original->verdict &&
           is_same_text(finding->pattern, original->pattern) && is_same_place(original, finding);
}

size_t wg_finding_original(const struct wg_finding *const *findings, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (is_echo(findings[index], findings[i]))
            return wg_finding_original(findings, i);
    return index;
}

static bool task_has(const struct wg_task *task, const struct wg_task_item *item)
{
    for (size_t i = 0; i < task->item_count; i++) {
        const struct wg_finding *known = task->items[i].finding, *finding = item->finding;
        if (task->items[i].kernel != item->kernel && known->access == finding->access &&
            is_same_text(known->pattern, finding->pattern) &&
            is_same_text(known->array, finding->array) && is_same_place(known, finding))
            return true;
    }
    return false;
}

/* The finding of a verdict that saves most by itself, or NULL. */
static const struct wg_finding *best_finding(const struct wg_kernel_report *kernel,
                                             enum wg_verdict verdict)
{
    const struct wg_finding *best = NULL;
    for (const struct wg_finding *finding = kernel->findings;
         finding < kernel->findings + kernel->finding_count; finding++)
        if (finding->verdict == verdict && !isnan(finding->saved_share) &&
            (!best || finding->saved_share > best->saved_share))
            best = finding;
    return best;
}

struct wg_joint_saving wg_joint_saving(const struct wg_kernel_report *kernel,
                                       enum wg_verdict verdict)
{
    const struct wg_finding *best = best_finding(kernel, verdict);
    if (!best)
        return (struct wg_joint_saving){NAN, NAN, WG_PREDICTED};
    bool has_predicted_fix = false, has_trial = false;
    for (const struct wg_finding *finding = kernel->findings;
         finding < kernel->findings + kernel->finding_count; finding++) {
        has_predicted_fix |= finding->is_coalescing && finding->verdict == WG_VERDICT_FIX;
        has_trial |= finding->is_coalescing && finding->trial;
    }
    double together_us = kernel->prediction.time_us - kernel->predicted_fixed_us;
    if (verdict == WG_VERDICT_FIX && has_predicted_fix && !has_trial &&
        together_us / kernel->prediction.time_us > best->saved_share)
        return (struct wg_joint_saving){together_us, together_us / kernel->prediction.time_us,
                                        WG_PREDICTED};
    return (struct wg_joint_saving){best->saved_us, best->saved_share, wg_finding_evidence(best)};
}

static double or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

static struct wg_task task_of_class(const struct wg_kernel_report *kernel, enum wg_verdict verdict)
{
    struct wg_task task = {.verdict = verdict, .kernel = kernel, .class_count = 1};
    task.saving = wg_joint_saving(kernel, verdict);
    task.program_share = or_zero(kernel->program_share);
    task.saved_program_share = or_zero(task.program_share * task.saving.share);
    task.saving_is_bound = task.saving.evidence == WG_BOUND;
    return task;
}

static bool has_verdict(const struct wg_kernel_report *kernel, enum wg_verdict verdict)
{
    for (size_t i = 0; i < kernel->finding_count; i++)
        if (kernel->findings[i].verdict == verdict)
            return true;
    return false;
}

static int compare_urgency(const void *left, const void *right)
{
    const struct wg_task *a = left, *b = right;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    if (a->saved_program_share != b->saved_program_share)
        return a->saved_program_share > b->saved_program_share ? -1 : 1;
    if (a->program_share != b->program_share)
        return a->program_share > b->program_share ? -1 : 1;
    return WG_COMPARE(a->kernel, b->kernel);
}

static int compare_names(const void *left, const void *right)
{
    const struct wg_task *a = left, *b = right;
    int order = strcmp(a->kernel->name, b->kernel->name);
    return order ? order : compare_urgency(a, b);
}

static void take_findings(struct wg_task *task, const struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < kernel->finding_count; i++) {
        struct wg_task_item item = {kernel, &kernel->findings[i]};
        if (item.finding->verdict == task->verdict && !task_has(task, &item))
            *WG_APPEND(task->items, task->item_count) = item;
    }
}

static void add_tasks(struct wg_todo_list *todo, const struct wg_report *report,
                      enum wg_verdict verdict)
{
    WG_AUTO_FREE struct wg_task *classes = wg_allocate(report->kernel_count, sizeof *classes);
    size_t count = 0;
    for (size_t i = 0; i < report->kernel_count; i++)
        if (has_verdict(&report->kernels[i], verdict))
            classes[count++] = task_of_class(&report->kernels[i], verdict);
    qsort(classes, count, sizeof *classes, compare_names);

    struct wg_task *task = NULL;
    for (size_t i = 0; i < count; i++) {
        if (task && strcmp(task->kernel->name, classes[i].kernel->name) == 0) {
            task->class_count++;
            task->program_share += classes[i].program_share;
            task->saved_program_share += classes[i].saved_program_share;
            task->saving_is_bound |= classes[i].saving_is_bound;
        } else {
            task = WG_APPEND(todo->tasks, todo->task_count);
            *task = classes[i];
        }
        take_findings(task, classes[i].kernel);
    }
}

struct wg_todo_list wg_todo_list_make(const struct wg_report *report)
{
    struct wg_todo_list todo = {0};
    add_tasks(&todo, report, WG_VERDICT_FIX);
    todo.fix_count = todo.task_count;
    for (size_t i = 0; i < todo.fix_count; i++) {
        todo.saved_program_share += todo.tasks[i].saved_program_share;
        todo.saving_is_bound |= todo.tasks[i].saving_is_bound;
    }
    add_tasks(&todo, report, WG_VERDICT_INHERENT);
    add_tasks(&todo, report, WG_VERDICT_UNKNOWN);
    add_tasks(&todo, report, WG_VERDICT_HARMLESS);
    if (todo.task_count > 0)
        qsort(todo.tasks, todo.task_count, sizeof *todo.tasks, compare_urgency);
    return todo;
}

void wg_todo_list_clear(struct wg_todo_list *todo)
{
    for (size_t i = 0; i < todo->task_count; i++)
        free(todo->tasks[i].items);
    free(todo->tasks);
    *todo = (struct wg_todo_list){0};
}
