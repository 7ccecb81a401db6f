#include "cli/report/short.h"

#include "analyzer/formats/text/short.h"
#include "base/memory.h"
#include "cli/report/analysis.h"
#include "cli/report/output.h"

enum { TASKS_SHOWN = 3 };

struct wg_error *wg_report_print_short(const char *profile_path, FILE *out)
{
    WG_CLEANUP(wg_analysis_clear) struct wg_analysis analysis = {0};
    WG_TRY(wg_analysis_open(&analysis, &profile_path, 1, &(struct wg_card){0}));
    return wg_analysis_print_short(&analysis, out);
}

struct wg_error *wg_analysis_print_short(struct wg_analysis *analysis, FILE *out)
{
    wg_analysis_borrow_calibrations(analysis);
    WG_TRY(wg_analysis_run(analysis, NULL));
    struct wg_write_options options = {.colour = wg_output_wants_colour(out), .top = TASKS_SHOWN};
    fputc('\n', out);
    wg_text_write_short(analysis->report, &options, out);
    return NULL;
}
