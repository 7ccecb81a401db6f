#include "analyzer/formats/text/page.h"

#include <ctype.h>
#include <string.h>
#include <wchar.h>

#include "analyzer/quantity.h"
#include "base/memory.h"
#include "base/terminal.h"

static const char *const colours[] = {
    [WG_STYLE_BOLD] = "1",       [WG_STYLE_DIM] = "2",     [WG_STYLE_BAD] = "1;31",
    [WG_STYLE_WARNING] = "1;35", [WG_STYLE_NOTE] = "1;36", [WG_STYLE_GOOD] = "1;32",
};

struct span {
    size_t bytes;
    int columns;
};

/* The longest start of the safe `text` that fits in both limits. */
static struct span fit(const char *text, size_t bytes, int columns)
{
    struct span span = {0};
    while (span.bytes < bytes) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text + span.bytes, bytes - span.bytes, &(mbstate_t){0});
        int width = wcwidth(character);
        if (span.columns + width > columns)
            break;
        span.bytes += length;
        span.columns += width;
    }
    return span;
}

static void emit(struct wg_page *page, enum wg_style style, const char *text, struct span span)
{
    if (span.bytes == 0)
        return;
    fprintf(page->out, "%*s", page->blanks, "");
    if (page->colour && colours[style])
        fprintf(page->out, "\033[%sm%.*s\033[0m", colours[style], (int)span.bytes, text);
    else
        fwrite(text, 1, span.bytes, page->out);
    page->column += page->blanks + span.columns;
    page->blanks = 0;
}

static int room(const struct wg_page *page)
{
    return WG_PAGE_COLUMNS - page->column - page->blanks;
}

/* A word too long for any line is split where the line ends. */
static void put_word(struct wg_page *page, enum wg_style style, const char *word, size_t bytes)
{
    if (fit(word, bytes, room(page)).bytes < bytes &&
        fit(word, bytes, WG_PAGE_COLUMNS - page->hang).bytes == bytes)
        wg_page_line(page, page->hang, page->hang);
    while (bytes > 0) {
        struct span span = fit(word, bytes, room(page));
        emit(page, style, word, span);
        word += span.bytes;
        bytes -= span.bytes;
        if (bytes > 0)
            wg_page_line(page, page->hang, page->hang);
    }
}

/* A number keeps its unit, or any other short word that follows it, on its own line. */
static size_t word_bytes(const char *text)
{
    size_t bytes = strcspn(text, " ");
    if (bytes == 0 || !isdigit((unsigned char)text[bytes - 1]) || !text[bytes])
        return bytes;
    size_t unit_bytes = strcspn(text + bytes + 1, " ");
    return unit_bytes > 0 && unit_bytes <= strlen("us),") ? bytes + 1 + unit_bytes : bytes;
}

void wg_page_put(struct wg_page *page, enum wg_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *raw = wg_vformat(format, arguments);
    va_end(arguments);
    WG_AUTO_FREE char *safe = wg_terminal_text(raw);
    for (const char *text = safe; *text;) {
        size_t blanks = strspn(text, " "), bytes = word_bytes(text + blanks);
        page->blanks += (int)blanks;
        put_word(page, style, text + blanks, bytes);
        text += blanks + bytes;
    }
}

void wg_page_clip(struct wg_page *page, enum wg_style style, const char *text)
{
    static const char dots[] = "...";
    const struct span dots_span = {strlen(dots), strlen(dots)};
    WG_AUTO_FREE char *safe = wg_terminal_text(text);
    size_t bytes = strlen(safe);
    bool fits = fit(safe, bytes, room(page)).bytes == bytes;
    emit(page, style, safe, fit(safe, bytes, room(page) - (fits ? 0 : dots_span.columns)));
    if (!fits)
        emit(page, WG_STYLE_DIM, dots, dots_span);
}

void wg_page_end_line(struct wg_page *page)
{
    if (page->column > 0)
        fputc('\n', page->out);
    page->column = page->blanks = 0;
}

void wg_page_line(struct wg_page *page, int indent, int hang)
{
    wg_page_end_line(page);
    page->blanks = indent;
    page->hang = hang;
}

void wg_page_gap(struct wg_page *page)
{
    wg_page_end_line(page);
    fputc('\n', page->out);
}

void wg_page_tab(struct wg_page *page, int column)
{
    if (page->column >= column)
        wg_page_end_line(page);
    page->blanks = column - page->column;
}

void wg_page_heading(struct wg_page *page, const char *title)
{
    static const char rule[] =
        "--------------------------------------------------------------------------------";
    wg_page_gap(page);
    wg_page_put(page, WG_STYLE_BOLD, "%s ", title);
    wg_page_put(page, WG_STYLE_DIM, "%.*s", room(page), rule);
    wg_page_end_line(page);
}

void wg_page_topic(struct wg_page *page, const char *topic)
{
    enum { TOPIC_COLUMN = 2, DETAIL_COLUMN = 12 };
    wg_page_line(page, TOPIC_COLUMN, DETAIL_COLUMN);
    wg_page_put(page, WG_STYLE_DIM, "%s", topic);
    wg_page_tab(page, DETAIL_COLUMN);
}

void wg_page_notes(struct wg_page *page, int indent, const struct wg_notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        wg_page_line(page, indent, indent + (int)strlen("note: "));
        wg_page_put(page, WG_STYLE_NOTE, "note: ");
        wg_page_put(page, WG_STYLE_PLAIN, "%s", notes->items[i]);
    }
}

void wg_page_more(struct wg_page *page, size_t count, const char *entry)
{
    if (count <= page->top)
        return;
    wg_page_line(page, 0, 4);
    size_t rest = count - page->top;
    wg_page_put(page, WG_STYLE_DIM, "... and %zu more %s%s; --top all shows the rest.", rest, entry,
                wg_plural(rest));
}
