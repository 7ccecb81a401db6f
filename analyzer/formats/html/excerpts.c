#include "analyzer/formats/html/excerpts.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/formats/json/value.h"
#include "analyzer/formats/source.h"
#include "base/memory.h"
#include "base/terminal.h"

enum { CONTEXT_LINES = 6, KEY_BYTES = 24 };

static void want_lines_around(json_t *files, const struct wg_frame *frame)
{
    if (!frame->file)
        return;
    WG_AUTO_FREE char *path = wg_terminal_text(frame->file);
    if (!json_object_get(files, path))
        json_object_set_new(files, path, json_object());
    uint64_t first = frame->line > CONTEXT_LINES ? frame->line - CONTEXT_LINES : 1;
    for (uint64_t line = first; line <= (uint64_t)frame->line + CONTEXT_LINES; line++) {
        char key[KEY_BYTES];
        snprintf(key, sizeof key, "%" PRIu64, line);
        json_object_set_new(json_object_get(files, path), key, json_null());
    }
}

static void fill_lines(json_t *files, const struct wg_source *source)
{
    WG_AUTO_FREE char *path = wg_terminal_text(source->path);
    json_t *lines = json_object_get(files, path);
    if (!lines || !source->text)
        return;
    const char *text = source->text, *end = text + source->size;
    for (uint64_t line = 1; text < end; line++) {
        const char *stop = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((stop ? stop : end) - text);
        char key[KEY_BYTES];
        snprintf(key, sizeof key, "%" PRIu64, line);
        if (json_object_get(lines, key))
            json_object_set_new(lines, key, wg_json_source_line(text, length));
        text = stop ? stop + 1 : end;
    }
}

json_t *wg_html_excerpts(const struct wg_report *report, const char *wanted_root)
{
    json_t *files = json_object();
    for (size_t k = 0; k < report->kernel_count; k++) {
        for (size_t f = 0; f < report->kernels[k].finding_count; f++) {
            const struct wg_finding *finding = &report->kernels[k].findings[f];
            for (size_t i = 0; i < finding->location_count; i++)
                want_lines_around(files, &finding->locations[i].at);
        }
    }
    for (size_t k = 0; k < report->action_count; k++)
        for (size_t i = 0; i < report->actions[k].location_count; i++)
            want_lines_around(files, &report->actions[k].locations[i].at);
    for (size_t i = 0; i < report->profile->source_count; i++)
        fill_lines(files, &report->profile->sources[i]);
    WG_AUTO_FREE char *root = wg_source_root(report, wanted_root);
    return json_pack("{s:o, s:o}", "root", wg_json_text(root), "files", files);
}
