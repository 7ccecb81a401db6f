/* One row per finding, and one for each kernel that has none. The columns are keys of the JSON
 * report, so the two cannot disagree. */
#include <string.h>

#include "analyzer/formats/json/document.h"
#include "analyzer/formats/reporter.h"
#include "base/memory.h"

enum level { KERNEL, FINDING, LOCATION, LEVEL_COUNT };

static const struct column {
    enum level level;
    const char *key;
    const char *heading; /* NULL where it is the key. */
} columns[] = {
    {KERNEL, "name", "kernel"},
    {KERNEL, "grid", NULL},
    {KERNEL, "block", NULL},
    {KERNEL, "launches", NULL},
    {KERNEL, "coverage", NULL},
    {KERNEL, "total_us", NULL},
    {KERNEL, "program_share", NULL},
    {KERNEL, "measured_us", NULL},
    {KERNEL, "predicted_us", NULL},
    {KERNEL, "predicted_fixed_us", NULL},
    {KERNEL, "bound", NULL},
    {KERNEL, "requests", NULL},
    {KERNEL, "sectors", NULL},
    {KERNEL, "ideal_sectors", NULL},
    {KERNEL, "dram_read_bytes", NULL},
    {KERNEL, "dram_write_bytes", NULL},
    {FINDING, "pattern", NULL},
    {FINDING, "verdict", NULL},
    {FINDING, "access", NULL},
    {FINDING, "array", NULL},
    {FINDING, "stride_bytes", NULL},
    {FINDING, "saved_us", NULL},
    {FINDING, "saved_program_share", NULL},
    {LOCATION, "file", NULL},
    {LOCATION, "line", NULL},
    {LOCATION, "offset", NULL},
    {LOCATION, "text", "source"},
    {FINDING, "description", NULL},
    {FINDING, "advice", NULL},
    {KERNEL, "notes", NULL},
    {FINDING, "evidence", NULL},
    {KERNEL, "proven_us", NULL},
    {KERNEL, "proven_cures", NULL},
};

static void write_value(const json_t *value, FILE *out)
{
    if (!json_is_string(value)) {
        json_dumpf(value, out, WG_JSON_FLAGS | JSON_ENCODE_ANY);
        return;
    }
    for (const char *text = json_string_value(value); *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
}

/* A spreadsheet would run such text as a formula. */
static bool looks_like_formula(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strspn(text + strspn(text, " "), "=+-@") > 0;
}

/* The list of a geometry is joined with 'x', and one of sentences with spaces. */
static void write_cell(const json_t *value, FILE *out)
{
    const json_t *first = json_is_array(value) ? json_array_get(value, 0) : value;
    if (!first || json_is_null(first))
        return;
    const char *quote = json_is_string(first) ? "\"" : "";
    fprintf(out, "%s%s", quote, looks_like_formula(first) ? "'" : "");
    write_value(first, out);
    for (size_t i = 1; i < json_array_size(value); i++) {
        fputc(json_is_string(first) ? ' ' : 'x', out);
        write_value(json_array_get(value, i), out);
    }
    fputs(quote, out);
}

static void end_cell(size_t column, FILE *out)
{
    fputs(column + 1 < WG_COUNT(columns) ? "," : "\r\n", out);
}

static void write_row(const json_t *kernel, const json_t *finding, FILE *out)
{
    const json_t *levels[LEVEL_COUNT] = {kernel, finding,
                                         json_array_get(json_object_get(finding, "locations"), 0)};
    for (size_t i = 0; i < WG_COUNT(columns); i++) {
        write_cell(json_object_get(levels[columns[i].level], columns[i].key), out);
        end_cell(i, out);
    }
}

static struct wg_error *write_report(const struct wg_report *report,
                                     const struct wg_write_options *options, FILE *out)
{
    (void)options;
    for (size_t i = 0; i < WG_COUNT(columns); i++) {
        fputs(columns[i].heading ? columns[i].heading : columns[i].key, out);
        end_cell(i, out);
    }
    for (size_t k = 0; k < report->kernel_count; k++) {
        json_t *kernel = wg_json_kernel(&report->kernels[k]);
        const json_t *findings = json_object_get(kernel, "findings");
        for (size_t f = 0; f == 0 || f < json_array_size(findings); f++)
            write_row(kernel, json_array_get(findings, f), out);
        json_decref(kernel);
    }
    return NULL;
}

const struct wg_reporter wg_reporter_csv = {"csv", ".csv", write_report, NULL};
