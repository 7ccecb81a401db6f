#include "analyzer/formats/json/document.h"
#include "analyzer/formats/reporter.h"

static struct wg_error *write_report(const struct wg_report *report,
                                     const struct wg_write_options *options, FILE *out)
{
    (void)options;
    wg_json_write(wg_json_report(report), out);
    return NULL;
}

static void write_diff(const struct wg_diff *diff, const struct wg_write_options *options,
                       FILE *out)
{
    (void)options;
    wg_json_write(wg_json_diff(diff), out);
}

const struct wg_reporter wg_reporter_json = {"json", ".json", write_report, write_diff};
