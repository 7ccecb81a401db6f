#include "analyzer/formats/patch/unified.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

/* The start of the line that holds `at`, or of one so many lines before. */
static size_t line_start(const struct wg_source *source, size_t at, int lines_before)
{
    while (at > 0 && (source->text[at - 1] != '\n' || lines_before-- > 0))
        at--;
    return at;
}

/* Just past the line that holds `at`, or past one so many lines later. */
static size_t line_end(const struct wg_source *source, size_t at, int lines_after)
{
    while (at < source->size && (source->text[at++] != '\n' || lines_after-- > 0))
        continue;
    return at;
}

static size_t count_breaks(const struct wg_source *source, size_t begin, size_t end)
{
    size_t count = 0;
    for (size_t at = begin; at < end; at++)
        count += source->text[at] == '\n';
    return count;
}

bool wg_unified_can_show(const struct wg_replacement *replacement)
{
    const struct wg_source *source = replacement->source;
    const unsigned char *text = (const unsigned char *)source->text;
    size_t end = line_end(source, replacement->end, CONTEXT_LINES);
    for (size_t at = line_start(source, replacement->begin, CONTEXT_LINES); at < end; at++) {
        bool is_control = (text[at] < ' ' && text[at] != '\t' && text[at] != '\n' &&
                           text[at] != '\f' && !(text[at] == '\r' && text[at + 1] == '\n')) ||
                          (text[at] == 0xc2 && text[at + 1] >= 0x80 && text[at + 1] < 0xa0);
        bool reorders = text[at] == 0xe2 && text[at + 1] == 0x80 && text[at + 2] >= 0xaa &&
                        text[at + 2] <= 0xae;
        if (is_control || reorders)
            return false;
    }
    return true;
}

/* As git does: in C's quotes if need be, and with a tab after a name that has spaces. */
static void write_name(const char *mark, const char *side, const char *path, FILE *out)
{
    bool is_plain = true;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        is_plain &= *at >= ' ' && *at < 0x7f && *at != '"' && *at != '\\';
    fprintf(out, "%s %s%s/", mark, is_plain ? "" : "\"", side);
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        fprintf(out, *at >= ' ' && *at < 0x7f && *at != '"' && *at != '\\' ? "%c" : "\\%03o", *at);
    fprintf(out, "%s%s\n", is_plain ? "" : "\"", strchr(path, ' ') ? "\t" : "");
}

static void write_line(char mark, const struct wg_source *source, size_t begin, size_t end,
                       const struct wg_replacement *first, const struct wg_replacement *last,
                       FILE *out)
{
    fputc(mark, out);
    for (; first < last; begin = first++->end) {
        fwrite(source->text + begin, 1, first->begin - begin, out);
        fputs(first->text, out);
    }
    fwrite(source->text + begin, 1, end - begin, out);
    if (source->text[end - 1] != '\n')
        fputs("\n\\ No newline at end of file\n", out);
}

static void write_hunk(const struct wg_replacement *next, const struct wg_replacement *last,
                       FILE *out)
{
    const struct wg_source *source = next->source;
    size_t begin = line_start(source, next->begin, CONTEXT_LINES);
    size_t end = line_end(source, last[-1].end, CONTEXT_LINES);
    size_t line = count_breaks(source, 0, begin) + 1,
           lines = count_breaks(source, begin, end - 1) + 1;
    fprintf(out, "@@ -%zu,%zu +%zu,%zu @@\n", line, lines, line, lines);
    for (size_t stop; begin < end; begin = stop) {
        const struct wg_replacement *first = next;
        stop = line_end(source, begin, 0);
        while (next < last && next->begin < stop)
            next++;
        write_line(next > first ? '-' : ' ', source, begin, stop, first, first, out);
        if (next > first)
            write_line('+', source, begin, stop, first, next, out);
    }
}

void wg_unified_write(const char *path, const struct wg_replacement *replacements, size_t count,
                      FILE *out)
{
    const struct wg_source *source = replacements->source;
    write_name("---", "a", path, out);
    write_name("+++", "b", path, out);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && line_start(source, replacements[end].begin, CONTEXT_LINES) <=
                                  line_end(source, replacements[end - 1].end, CONTEXT_LINES))
            end++;
        write_hunk(&replacements[first], &replacements[end], out);
    }
}
