#include "cli/report/options.h"

#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/option.h"

enum { DEFAULT_TOP = 30, MOST_TOP = 1000000, HIGHEST_EXIT_CODE = 255 };

static struct wg_error *take_top(const char *value, size_t *top)
{
    uint64_t number = SIZE_MAX;
    if (strcmp(value, "all") != 0)
        WG_TRY(wg_option_whole("--top, unless it is 'all',", value, 1, MOST_TOP, &number));
    *top = number;
    return NULL;
}

static struct wg_error *take_text(const char *option, const char *value, const char **text)
{
    *text = value;
    return *value ? NULL : wg_error_create("%s takes a name, not ''", option);
}

struct wg_error *wg_report_options_take(struct wg_report_options *options, int option,
                                        const char *value)
{
    uint64_t code;
    switch (option) {
    case 'h':
        options->wants_help = true;
        return NULL;
    case 'o':
        return take_text("-o", value, &options->output_path);
    case WG_OPTION_FORMAT:
        options->format = value;
        return NULL;
    case WG_OPTION_ERROR_EXITCODE:
        WG_TRY(wg_option_whole("--error-exitcode", value, 0, HIGHEST_EXIT_CODE, &code));
        options->error_exit_code = (int)code;
        return NULL;
    case WG_OPTION_TOP:
        return take_top(value, &options->write.top);
    case WG_OPTION_CALIBRATION:
        return take_text("--calibration", value, &options->target.calibration_path);
    case WG_OPTION_GPU:
        return take_text("--gpu", value, &options->target.gpu);
    case WG_OPTION_SOURCE_ROOT:
        /* An absolute one may be of the machine that compiled. */
        if (value[0] != '/' && access(value, F_OK) != 0)
            return wg_error_from_errno("--source-root '%s'", value);
        options->write.source_root = value;
        return NULL;
    default:
        return wg_option_unknown();
    }
}

/* As "a|b|c". The caller frees them. */
static char *format_names(bool is_diff)
{
    char *names = wg_allocate(1, 1);
    for (const struct wg_reporter *const *reporter = wg_reporters; *reporter; reporter++) {
        if (is_diff && !(*reporter)->write_diff)
            continue;
        WG_AUTO_FREE char *earlier = names;
        names = wg_format("%s%s%s", earlier, *earlier ? "|" : "", (*reporter)->name);
    }
    return names;
}

struct wg_error *wg_report_options_complete(struct wg_report_options *options, bool is_diff)
{
    if (options->format) {
        WG_AUTO_FREE char *names = format_names(is_diff);
        WG_TRY(wg_option_choice("--format", options->format, names, &(uint32_t){0}));
        options->reporter = wg_reporter_named(options->format);
    } else if (options->output_path) {
        options->reporter = wg_reporter_for_path(options->output_path);
    }
    if (!options->reporter)
        options->reporter = &wg_reporter_text;
    if (options->write.top == 0)
        options->write.top = DEFAULT_TOP;
    if (is_diff && !options->reporter->write_diff)
        return wg_error_create("a comparison cannot be written as %s", options->reporter->name);
    return NULL;
}
