/* A diff with the qualifiers and register limits that trials proved. The lines before it, which
 * git apply and patch skip, say what each gains and what was left. */
#include <math.h>
#include <string.h>

#include "analyzer/actions/actions.h"
#include "analyzer/actions/edits.h"
#include "analyzer/formats/commands.h"
#include "analyzer/formats/patch/qualifiers.h"
#include "analyzer/formats/reporter.h"
#include "analyzer/formats/source.h"
#include "analyzer/quantity.h"
#include "base/compare.h"
#include "base/memory.h"
#include "base/terminal.h"

static const uint32_t PATCHABLE = WG_CURE(RESTRICT) | WG_CURE(REGISTERS);

/* Each cure of a patch must take this share off the time, and the whole patch twice as much. */
static const double CURE_WORTH = 0.025;

struct patch {
    const struct wg_report *report;
    char *root;
    struct wg_replacements replacements;
    FILE *out;
};

WG_PRINTF(2) static void comment(const struct patch *patch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *raw = wg_vformat(format, arguments);
    va_end(arguments);
    WG_AUTO_FREE char *safe = wg_terminal_text(raw);
    fprintf(patch->out, "# %s\n", safe);
}

/* As the instances of a template do. */
static bool share_definition(const struct wg_kernel_report *a, const struct wg_kernel_report *b)
{
    if (!a->definition.file || !b->definition.file)
        return strcmp(a->name, b->name) == 0;
    size_t length = strcspn(a->name, "<");
    return a->definition.line == b->definition.line &&
           strcmp(a->definition.file, b->definition.file) == 0 && strcspn(b->name, "<") == length &&
           strncmp(a->name, b->name, length) == 0;
}

static const struct wg_alternative *find_like(const struct wg_kernel_report *kernel,
                                              const struct wg_trial_edit *edit)
{
    for (const struct wg_alternative *option = kernel->options;
         option < kernel->options + kernel->option_count; option++)
        if (option->trial && option->trial->edit.cures == edit->cures &&
            option->trial->edit.register_limit == edit->register_limit &&
            option->trial->edit.bound_blocks == edit->bound_blocks)
            return option;
    return NULL;
}

/* Over all classes that have the kernel's definition. A register limit must have been tried on each
 * that has another code or block, since it can slow them or stop their launch. */
static double time_share_with(const struct wg_report *report, const struct wg_kernel_report *kernel,
                              const struct wg_trial_edit *edit)
{
    double before_us = 0, after_us = 0;
    for (const struct wg_kernel_report *other = report->kernels;
         other < report->kernels + report->kernel_count; other++) {
        if (!share_definition(kernel, other))
            continue;
        const struct wg_alternative *like = find_like(other, edit);
        bool is_alike = other->recorded->code == kernel->recorded->code &&
                        wg_geometry_threads(&other->recorded->geometry) <=
                            wg_geometry_threads(&kernel->recorded->geometry);
        if (other->unsafe_cures & edit->cures ||
            (!like && !is_alike && edit->cures & WG_CURE(REGISTERS)))
            return INFINITY;
        before_us += other->total_us;
        after_us += other->total_us * (like ? like->time_share : 1);
    }
    return after_us / before_us;
}

/* The best trial that has nothing but what a patch can hold, and none of `excluded`. */
static const struct wg_trial *choose_trial(const struct wg_report *report,
                                           const struct wg_kernel_report *kernel, uint32_t excluded)
{
    const struct wg_trial *best = NULL;
    double least = 1 - CURE_WORTH;
    for (const struct wg_alternative *option = kernel->options;
         option < kernel->options + kernel->option_count; option++) {
        if (!option->trial || option->trial->edit.cures & (excluded | ~PATCHABLE))
            continue;
        double share = time_share_with(report, kernel, &option->trial->edit) *
                       (1 + CURE_WORTH * __builtin_popcount(option->cures));
        best = share < least ? option->trial : best;
        least = fmin(least, share);
    }
    return best;
}

static const char *check_path(const struct patch *patch, const char *file)
{
    const char *path = file ? wg_source_relative(file, patch->root) : "";
    return *path == '/' || strncmp(path, "../", 3) == 0 || strstr(path, "/../")
               ? "its file is outside the source root; choose another with --source-root"
               : NULL;
}

static void patch_kernel(struct patch *patch, const struct wg_kernel_report *kernel)
{
    /* Where one of two cures cannot be written, the other may have been proven alone. */
    static const uint32_t exclusions[] = {0, WG_CURE(REGISTERS), WG_CURE(RESTRICT)};
    const struct wg_trial *refused = NULL;
    for (size_t i = 0; i < WG_COUNT(exclusions); i++) {
        const struct wg_trial *trial = choose_trial(patch->report, kernel, exclusions[i]);
        if (!trial || trial == refused)
            continue;
        WG_AUTO_FREE char *name = wg_trial_name(kernel, &trial->edit);
        const char *problem = check_path(patch, kernel->definition.file);
        if (!problem)
            problem = wg_patch_definition(patch->report->profile, kernel, &trial->edit,
                                          &patch->replacements);
        if (problem && !refused)
            comment(patch, "Left: %s in %s, as %s.", name, kernel->label, problem);
        refused = refused ? refused : trial;
        if (problem)
            continue;
        comment(patch, "%s: %s; %s -> %s, measured, with %s results.", kernel->label, name,
                wg_quantity_time(trial->baseline_us).text, wg_quantity_time(trial->us).text,
                wg_trial_result_name(trial->result));
        if (trial->edit.cures & WG_CURE(RESTRICT))
            comment(patch, "  Must stay true: %s", wg_cure_condition(WG_CURE_RESTRICT));
        return;
    }
}

static bool is_first_of_definition(const struct wg_report *report,
                                   const struct wg_kernel_report *kernel)
{
    for (const struct wg_kernel_report *other = report->kernels; other < kernel; other++)
        if (other->recorded->trial_count > 0 && share_definition(kernel, other))
            return false;
    return true;
}

static int compare_replacements(const void *left, const void *right)
{
    const struct wg_replacement *a = left, *b = right;
    return a->source != b->source ? WG_COMPARE(a->source, b->source)
                                  : WG_COMPARE(a->begin, b->begin);
}

static void write_files(const struct patch *patch)
{
    struct wg_replacement *items = patch->replacements.items;
    size_t count = 0;
    qsort(items, patch->replacements.count, sizeof *items, compare_replacements);
    /* Only a profile whose lines lie could lead to one definition twice. */
    for (size_t i = 0; i < patch->replacements.count; i++) {
        if (count > 0 && items[i].source == items[count - 1].source &&
            (items[i].begin < items[count - 1].end || items[i].begin == items[count - 1].begin))
            free(items[i].text);
        else
            items[count++] = items[i];
    }
    comment(patch, "Apply it in %s with git apply, or with patch -p1.", patch->root);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && items[end].source == items[first].source)
            end++;
        wg_unified_write(wg_source_relative(items[first].source->path, patch->root), &items[first],
                         end - first, patch->out);
    }
    for (size_t i = 0; i < count; i++)
        free(items[i].text);
}

static struct wg_error *write_report(const struct wg_report *report,
                                     const struct wg_write_options *options, FILE *out)
{
    struct patch patch = {report, wg_source_root(report, options->source_root), .out = out};
    for (const struct wg_kernel_report *kernel = report->kernels;
         kernel < report->kernels + report->kernel_count; kernel++)
        if (kernel->recorded->trial_count > 0 && !kernel->library &&
            is_first_of_definition(report, kernel))
            patch_kernel(&patch, kernel);
    for (const struct wg_action *action = report->actions;
         action < report->actions + report->action_count; action++)
        if (wg_report_shows(report, action) && action->evidence == WG_MEASURED &&
            action->cures & ~PATCHABLE)
            comment(&patch, "Left, to make by hand as the report says: %s.", action->title);
    WG_AUTO_FREE char *command = wg_prove_command(report);
    if (patch.replacements.count > 0)
        write_files(&patch);
    else if (command)
        comment(&patch, "There is nothing to patch without trials. To add them: %s", command);
    else
        comment(&patch, "There is nothing to patch.");
    free(patch.replacements.items);
    free(patch.root);
    return NULL;
}

const struct wg_reporter wg_reporter_patch = {"patch", ".patch", write_report, NULL};
