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

/* Launches, latest first. */
struct launches {
    const struct wg_earlier_launch *items;
    size_t count;
};

static const struct wg_kernel_report *kernel_of(const struct wg_report *report,
                                                const struct wg_earlier_launch *launch)
{
    return &report->kernels[wg_kernel_index(report, launch->class)];
}

/* Those of `earlier` that are one chain with what follows them. */
static struct launches chain_of(const struct wg_report *report, const char *library,
                                struct launches earlier)
{
    size_t length = 0;
    while (length < earlier.count && kernel_of(report, &earlier.items[length])->is_elementwise &&
           kernel_of(report, &earlier.items[length])->library == library)
        length++;
    return (struct launches){earlier.items, length};
}

static struct launches chain_before(const struct wg_report *report,
                                    const struct wg_kernel_report *kernel)
{
    return chain_of(report, kernel->library,
                    (struct launches){kernel->earlier, kernel->earlier_count});
}

/* What a launch passes for an array of its class, or 0. NULL stands for the traced launch. */
static uint64_t pointer_in(const struct wg_earlier_launch *launch, const struct wg_array_use *use)
{
    size_t word = (uint64_t)use->argument_offset / sizeof(uint64_t);
    if (!launch)
        return use->address + use->pointer;
    return word < launch->word_count ? launch->words[word] : 0;
}

/* A view that starts elsewhere gives each thread another element, so only equal pointers count. */
static enum history history_of(const struct wg_report *report, struct launches chain,
                               uint64_t pointer)
{
    for (size_t back = 0; pointer && back < chain.count; back++) {
        const struct wg_kernel_report *before = kernel_of(report, &chain.items[back]);
        enum history history = UNTOUCHED;
        for (const struct wg_array_use *other = before->uses;
             other < before->uses + before->use_count; other++)
            if (pointer_in(&chain.items[back], other) == pointer && history != WRITTEN)
                history = other->is_written ? WRITTEN : READ;
        if (history != UNTOUCHED)
            return history;
    }
    return UNTOUCHED;
}

/* Of one launch's time. A temporary's store is credited to the kernel that reads it first. */
static double saved_share(const struct wg_report *report, const struct wg_kernel_report *kernel,
                          const struct wg_earlier_launch *launch, struct launches chain)
{
    double all_bytes = 0, saved_bytes = 0;
    for (const struct wg_array_use *use = kernel->uses; use < kernel->uses + kernel->use_count;
         use++) {
        enum history history =
            use->is_read ? history_of(report, chain, pointer_in(launch, use)) : UNTOUCHED;
        all_bytes += (use->is_read + use->is_written) * use->footprint_bytes;
        saved_bytes += (history == WRITTEN ? 2 : history == READ) * use->footprint_bytes;
    }
    return all_bytes > 0 ? fmin(saved_bytes / all_bytes, 1) : 0;
}

/* One kernel serves at many places of a chain, so each launch with a known past is a sample. */
struct samples {
    double shares, count;
};

static struct samples *sample_shares(const struct wg_report *report, const char *library)
{
    enum { SHORTEST_PAST = 3 };
    struct samples *samples = wg_allocate(report->kernel_count, sizeof *samples);
    for (size_t i = 0; i < report->kernel_count; i++) {
        const struct wg_kernel_report *traced = &report->kernels[i];
        if (traced->library != library)
            continue;
        samples[i].shares += saved_share(report, traced, NULL, chain_before(report, traced));
        samples[i].count++;
        for (size_t back = 0; back + SHORTEST_PAST < traced->earlier_count; back++) {
            const struct wg_earlier_launch *launch = &traced->earlier[back];
            struct launches past = {launch + 1, traced->earlier_count - back - 1};
            struct samples *own = &samples[wg_kernel_index(report, launch->class)];
            own->shares += saved_share(report, kernel_of(report, launch), launch,
                                       chain_of(report, library, past));
            own->count++;
        }
    }
    return samples;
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
    size_t length = chain_before(report, last).count;
    char *chain = length > MOST_NAMED ? wg_format("...,") : NULL;
    for (size_t back = length > MOST_NAMED ? MOST_NAMED : length; back-- > 0;) {
        WG_AUTO_FREE char *name = wg_operation_of(kernel_of(report, &last->earlier[back]));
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
    WG_AUTO_FREE struct samples *samples = sample_shares(report, library);
    const struct wg_kernel_report *longest = NULL;
    for (const struct wg_kernel_report *kernel = report->kernels;
         kernel < report->kernels + report->kernel_count; kernel++) {
        if (kernel->library != library || !kernel->is_elementwise)
            continue;
        struct samples own = samples[kernel - report->kernels];
        double share = own.shares / own.count;
        const struct wg_call_site *call = kernel->recorded->call;
        change_kernel(kernel, share * kernel->total_us, &action);
        if (share > 0 && call && call->file)
            wg_action_locate(report->profile, call->file, call->line, 0, &action);
        if (share > 0 &&
            (!longest || chain_before(report, kernel).count > chain_before(report, longest).count))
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
