/* An array expression in CuPy or PyTorch is a chain of kernels, each of which passes its result to
 * the next through memory. Fused, it would read each input once and keep no temporaries. */
#include <math.h>
#include <string.h>

#include "analyzer/actions/fusion.h"
#include "analyzer/program/libraries.h"
#include "analyzer/sentences.h"
#include "base/compare.h"
#include "base/memory.h"

/* What the launches before one did to an array that it reads. */
enum history { UNTOUCHED, READ, WRITTEN };

static const struct wg_kernel_report *
earlier_kernel(const struct wg_report *report, const struct wg_kernel_report *kernel, size_t back)
{
    return &report->kernels[wg_kernel_index(report, kernel->earlier[back].class)];
}

static size_t chain_length(const struct wg_report *report, const struct wg_kernel_report *kernel)
{
    size_t length = 0;
    while (length < kernel->earlier_count &&
           earlier_kernel(report, kernel, length)->is_elementwise &&
           earlier_kernel(report, kernel, length)->library == kernel->library)
        length++;
    return length;
}

/* A view that starts elsewhere gives each thread another element, so only equal pointers count. */
static enum history history_of(const struct wg_report *report,
                               const struct wg_kernel_report *kernel,
                               const struct wg_array_use *use)
{
    for (size_t back = 0, length = chain_length(report, kernel); back < length; back++) {
        const struct wg_kernel_report *before = earlier_kernel(report, kernel, back);
        const struct wg_earlier_launch *launch = &kernel->earlier[back];
        enum history history = UNTOUCHED;
        for (const struct wg_array_use *other = before->uses;
             other < before->uses + before->use_count; other++) {
            size_t word = (uint64_t)other->argument_offset / sizeof(uint64_t);
            if (word < launch->word_count && launch->words[word] == use->address + use->pointer &&
                history != WRITTEN)
                history = other->is_written ? WRITTEN : READ;
        }
        if (history != UNTOUCHED)
            return history;
    }
    return UNTOUCHED;
}

/* Of the kernel's time. A temporary's store is credited to the kernel that reads it first. */
static double saved_share(const struct wg_report *report, const struct wg_kernel_report *kernel)
{
    double all_bytes = 0, saved_bytes = 0;
    for (const struct wg_array_use *use = kernel->uses; use < kernel->uses + kernel->use_count;
         use++) {
        enum history history = use->is_read ? history_of(report, kernel, use) : UNTOUCHED;
        all_bytes += (use->is_read + use->is_written) * use->footprint_bytes;
        saved_bytes += (history == WRITTEN ? 2 : history == READ) * use->footprint_bytes;
    }
    return all_bytes > 0 ? fmin(saved_bytes / all_bytes, 1) : 0;
}

static void change_kernel(const struct wg_kernel_report *kernel, double saved_us,
                          struct wg_action *action)
{
    struct wg_changed_kernel *changed = action->kernels;
    while (changed < action->kernels + action->kernel_count &&
           strcmp(changed->name, kernel->name) != 0)
        changed++;
    if (changed == action->kernels + action->kernel_count)
        *(changed = WG_APPEND(action->kernels, action->kernel_count)) =
            (struct wg_changed_kernel){.name = kernel->name, .label = kernel->label};
    double earlier = (double)changed->launches;
    changed->launches += kernel->recorded->launches;
    double launches = fmax((double)changed->launches, 1);
    changed->before_us = (changed->before_us * earlier + kernel->total_us) / launches;
    changed->after_us = (changed->after_us * earlier + kernel->total_us - saved_us) / launches;
    action->saved_us += saved_us;
}

/* The operations up to and including the kernel's. The caller frees the result. */
static char *name_chain(const struct wg_report *report, const struct wg_kernel_report *last)
{
    enum { MOST_NAMED = 9 };
    size_t length = chain_length(report, last);
    char *chain = length > MOST_NAMED ? wg_format("...,") : NULL;
    for (size_t back = length > MOST_NAMED ? MOST_NAMED : length; back-- > 0;) {
        WG_AUTO_FREE char *name = wg_operation_of(earlier_kernel(report, last, back));
        wg_sentence_add(&chain, "%s,", name);
    }
    WG_AUTO_FREE char *name = wg_operation_of(last);
    wg_sentence_add(&chain, "%s", name);
    return chain;
}

static int compare_savings(const void *left, const void *right)
{
    const struct wg_changed_kernel *a = left, *b = right;
    int order = WG_COMPARE((b->before_us - b->after_us) * (double)b->launches,
                           (a->before_us - a->after_us) * (double)a->launches);
    return order ? order : strcmp(a->name, b->name);
}

struct wg_action wg_fuse_chains_action(const struct wg_report *report, const char *library)
{
    struct wg_action action = {.evidence = WG_PREDICTED};
    const struct wg_kernel_report *longest = NULL;
    for (const struct wg_kernel_report *kernel = report->kernels;
         kernel < report->kernels + report->kernel_count; kernel++) {
        if (kernel->library != library || !kernel->is_elementwise)
            continue;
        double share = saved_share(report, kernel);
        const struct wg_call_site *call = kernel->recorded->call;
        change_kernel(kernel, share * kernel->total_us, &action);
        if (share > 0 && call && call->file)
            wg_action_locate(report->profile, call->file, call->line, 0, &action);
        if (share > 0 && (!longest || chain_length(report, kernel) > chain_length(report, longest)))
            longest = kernel;
    }
    if (!longest)
        return action;
    qsort(action.kernels, action.kernel_count, sizeof *action.kernels, compare_savings);
    while (action.kernel_count > 1 && action.kernels[action.kernel_count - 1].after_us >=
                                          action.kernels[action.kernel_count - 1].before_us)
        action.kernel_count--;
    WG_AUTO_FREE char *chain = name_chain(report, longest);
    action.cures = WG_CURE(FUSE);
    action.title = wg_format("Fuse the chains of %s array operations", library);
    action.advice = wg_format(
        "Each operation is a kernel that passes its result through memory, as in: %s. %s", chain,
        library == wg_library_cupy
            ? "Put each expression in a function with @cupy.fuse, or write it as one "
              "cupy.ElementwiseKernel."
            : "Put these expressions in a function, and pass it to torch.compile.");
    wg_notes_add(&action.conditions, "Nothing else needs the intermediate results.");
    return action;
}
