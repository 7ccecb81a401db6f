#include "record/gaps.h"

#include <string.h>

#include "base/memory.h"
#include "base/near_names.h"
#include "collector/cupti/name_match.h"
#include "collector/spool/pattern.h"

#define CUPTI_CONFLICT                                                                             \
    "the program loads CUPTI, which serves one profiler at a time. If it profiles itself, as "     \
    "torch.profiler does, turn that off"

/* Another user of CUPTI has taken the records. One that was merely refused leaves no sign, but
 * then it gets CUPTI's error itself, and nothing is missing here. */
static bool has_rival(const struct wg_run *run)
{
    return run->had_cupti && run->untimed_count > 0 && !run->has_cut_process && !run->has_faulted;
}

static struct wg_error *explain_filter(const struct wg_run *run, const struct wg_filter *filter)
{
    static const char cause[] = "no kernel ran that passes the filters, so no profile was written";
    WG_AUTO_FREE char **names = wg_allocate(run->filtered_name_count + 1, sizeof *names);
    size_t count = 0;
    bool has_match = false;
    for (size_t i = 0; i < run->filtered_name_count && !has_match; i++) {
        WG_AUTO_FREE char *mangled = wg_record_text(&run->filtered_names[i]);
        has_match = wg_name_matches(filter->kernel, filter->name_base, mangled);
        names[count] = wg_name_in_base(filter->name_base, mangled);
        count += names[count] != NULL;
    }
    const char *expression = wg_pattern_regex(filter->kernel);
    WG_AUTO_FREE char *near =
        wg_near_names(expression ? expression : filter->kernel, (const char *const *)names, count);
    for (size_t i = 0; i < count; i++)
        free(names[i]);
    if (has_match || count == 0)
        return wg_error_create("%s", cause);
    return wg_error_create("%s: no name %s '%s'%s", cause, expression ? "matches" : "is exactly",
                           expression ? expression : filter->kernel, near);
}

static struct wg_error *explain_no_launch(const struct wg_run *run,
                                          const struct wg_import_options *options)
{
    if (run->failures.count > 0)
        return wg_error_create("%s", run->failures.items[0]);
    if (run->met_size_limit)
        return wg_error_create(
            "no kernel was recorded, because its record would pass " WG_SIZE_LIMIT "; raise that");
    if (run->has_cut_process)
        return wg_error_create("no kernel was recorded: the program ended abruptly, or the "
                               "temporary folder is full");
    if (run->notes.count > 0)
        return wg_error_create("no kernel was recorded. %.*s", (int)strlen(run->notes.items[0]) - 1,
                               run->notes.items[0]);
    if (options->filter && run->process_count > 0)
        return explain_filter(run, options->filter);
    if (options->explain_empty_run)
        WG_TRY(wg_error_wrap(options->explain_empty_run(), "no kernel ran"));
    if (run->process_count == 0)
        return wg_error_create(
            "no kernel ran, so no profile was written: no process was seen to start CUDA. If a "
            "wrapper clears the environment, as sudo, ssh and containers do, put warpgauge inside "
            "it");
    return wg_error_create("no kernel ran, so no profile was written");
}

struct wg_error *wg_gaps_check(const struct wg_run *run, const struct wg_import_options *options)
{
    if (run->launch_count == 0)
        return explain_no_launch(run, options);
    if (has_rival(run) && run->timed_count == 0)
        return wg_error_create("no kernel could be timed: " CUPTI_CONFLICT);
    return NULL;
}

bool wg_gaps_exist(const struct wg_run *run, const struct wg_import_options *options)
{
    return run->has_cut_process || run->has_lost_launches || run->has_faulted ||
           run->untimed_count > 0 || run->failures.count > 0 || options->ending;
}

static bool may_launch_from_gpu(const struct wg_run *run)
{
    for (size_t i = 0; i < run->shape_count; i++)
        if (run->shapes[i]->code->record->traits & WG_CODE_MAY_LAUNCH)
            return true;
    return false;
}

void wg_write_gaps(struct wg_writer *writer, const struct wg_run *run,
                   const struct wg_import_options *options)
{
    if (options->ending)
        wg_write_note(writer, 0, WG_PASS_CUPTI, "%s", options->ending);
    else if (run->has_cut_process && !run->met_size_limit)
        wg_write_note(writer, 0, WG_PASS_CUPTI,
                      "A process's record ends early: it left without calling exit, or the "
                      "temporary folder was full. Its last launches may be missing.");
    if (run->met_size_limit)
        wg_write_note(
            writer, 0, WG_PASS_CUPTI,
            "A process's record reached " WG_SIZE_LIMIT
            ", so its later launches are missing. Raise it, or record fewer with -k or -c.");
    if (run->has_lost_launches)
        wg_write_note(writer, 0, WG_PASS_CUPTI, "Some launches could not be recorded.");
    if (run->untimed_count > 0)
        wg_write_note(writer, 0, WG_PASS_CUPTI, "CUPTI gave no time for %llu of %llu launches.",
                      (unsigned long long)run->untimed_count,
                      (unsigned long long)run->launch_count);
    if (has_rival(run))
        wg_write_note(writer, 0, WG_PASS_CUPTI, "The likely cause: " CUPTI_CONFLICT ".");
    if (may_launch_from_gpu(run))
        wg_write_note(writer, 0, WG_PASS_CUPTI,
                      "The program is built for dynamic parallelism. CUPTI does not report kernels "
                      "that other kernels launch, so they are missing from the list.");
    for (size_t i = 0; i < run->failures.count; i++)
        wg_write_note(writer, 0, WG_PASS_CUPTI, "A process was not recorded: %s.",
                      run->failures.items[i]);
    for (size_t i = 0; i < run->notes.count; i++)
        wg_write_note(writer, 0, WG_PASS_CUPTI, "%s", run->notes.items[i]);
}
