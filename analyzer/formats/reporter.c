#include "analyzer/formats/reporter.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* The timeline comes before JSON because its suffix ends in JSON's. */
const struct wg_reporter *const wg_reporters[] = {
    &wg_reporter_text, &wg_reporter_timeline, &wg_reporter_json,  &wg_reporter_csv,
    &wg_reporter_html, &wg_reporter_sarif,    &wg_reporter_patch, NULL,
};

const struct wg_reporter *wg_reporter_named(const char *name)
{
    const struct wg_reporter *const *reporter = wg_reporters;
    while (*reporter && strcasecmp((*reporter)->name, name) != 0)
        reporter++;
    return *reporter;
}

const struct wg_reporter *wg_reporter_for_path(const char *path)
{
    size_t length = strlen(path);
    if (!strcasecmp(path + length - MIN(length, strlen(".htm")), ".htm"))
        return &wg_reporter_html;
    for (const struct wg_reporter *const *reporter = wg_reporters; *reporter; reporter++) {
        size_t suffix_length = strlen((*reporter)->suffix);
        if (length > suffix_length &&
            !strcasecmp(path + length - suffix_length, (*reporter)->suffix))
            return *reporter;
    }
    return NULL;
}
