/* One page that needs no network: the JSON document, with scripts that draw it. */
#include <string.h>

#include "analyzer/formats/commands.h"
#include "analyzer/formats/html/excerpts.h"
#include "analyzer/formats/json/document.h"
#include "analyzer/formats/reporter.h"
#include "base/memory.h"
#include "model/calibration.h"

extern const char wg_html_page[];

static json_t *curve_json(const struct wg_curve *curve)
{
    json_t *points = json_array();
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct wg_curve_point *point = &curve->points[i];
        json_array_append_new(points, json_pack("{s:o, s:o, s:o}", "x", wg_json_number(point->x),
                                                "measured", wg_json_number(point->measured),
                                                "fitted", wg_json_number(point->fitted)));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "title", wg_json_text(curve->title), "x_label",
                     wg_json_text(curve->x_label), "y_label", wg_json_text(curve->y_label),
                     "series", wg_json_text(curve->series), "points", points);
}

static json_t *curves_json(const struct wg_calibration *calibration)
{
    json_t *list = json_array();
    if (!calibration)
        return list;
    size_t count;
    struct wg_curve *curves = wg_calibration_curves(calibration, &count);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, curve_json(&curves[i]));
    wg_curves_destroy(curves, count);
    return list;
}

/* Inside a script element only '<' can start markup, and in JSON it stands only within strings. */
static int write_escaped(const char *bytes, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(bytes[i], out);
    }
    return 0;
}

static void write_page(json_t *data, FILE *out)
{
    static const char marker[] = "{{data}}";
    const char *place = strstr(wg_html_page, marker);
    fwrite(wg_html_page, 1, (size_t)(place - wg_html_page), out);
    json_dump_callback(data, write_escaped, out, WG_JSON_FLAGS | JSON_COMPACT);
    fputs(place + strlen(marker), out);
    json_decref(data);
}

static struct wg_error *write_report(const struct wg_report *report,
                                     const struct wg_write_options *options, FILE *out)
{
    WG_AUTO_FREE char *command = wg_prove_command(report);
    write_page(json_pack("{s:o, s:o, s:o, s:o}", "prove_command", wg_json_text(command), "report",
                         wg_json_report(report), "sources",
                         wg_html_excerpts(report, options->source_root), "curves",
                         curves_json(report->calibration)),
               out);
    return NULL;
}

static void write_diff(const struct wg_diff *diff, const struct wg_write_options *options,
                       FILE *out)
{
    write_page(json_pack("{s:o, s:o, s:o, s:o}", "diff", wg_json_diff(diff), "sources",
                         wg_html_excerpts(diff->after, options->source_root), "sources_before",
                         wg_html_excerpts(diff->before, options->source_root), "curves",
                         curves_json(diff->after->calibration)),
               out);
}

const struct wg_reporter wg_reporter_html = {"html", ".html", write_report, write_diff};
