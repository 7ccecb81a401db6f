/* Draws the cache lines that one request touches, a character for each sector. */

#include "analyzer/formats/text/sections.h"
#include "model/traffic/coalescing.h"

enum { INDENT = 8, PICTURE_COLUMN = 14, LINES_SHOWN = 7, CAPTION_COLUMN = 55 };
enum { SECTORS_PER_LINE = WG_LINE_BYTES / WG_SECTOR_BYTES };

static void draw_line(struct wg_page *page, enum wg_style style, uint32_t words)
{
    char cells[SECTORS_PER_LINE + 1] = "";
    for (int sector = 0; sector < SECTORS_PER_LINE; sector++)
        cells[sector] = wg_words_whole_sectors(words) >> sector & 1 ? '#'
                        : wg_words_sectors(words) >> sector & 1     ? '+'
                                                                    : '.';
    wg_page_put(page, style, "%s", cells);
    wg_page_put(page, WG_STYLE_DIM, "|");
}

static void draw_request(struct wg_page *page, const char *title, enum wg_style style,
                         const struct wg_lanes *lanes)
{
    struct wg_coalescing shape;
    wg_coalesce_lanes(lanes->address, lanes->mask, lanes->width_bytes, &shape);
    wg_page_line(page, INDENT, PICTURE_COLUMN);
    wg_page_put(page, WG_STYLE_PLAIN, "%s", title);
    wg_page_tab(page, PICTURE_COLUMN);
    wg_page_put(page, WG_STYLE_DIM, "|");
    for (uint32_t i = 0; i < shape.line_count && i < LINES_SHOWN; i++)
        draw_line(page, style, shape.lines[i].words);
    if (shape.line_count > LINES_SHOWN)
        wg_page_put(page, WG_STYLE_DIM, " ...");
    wg_page_tab(page, CAPTION_COLUMN);
    wg_page_put(page, WG_STYLE_PLAIN, "%2u sector%s in %u line%s", shape.sectors,
                wg_plural(shape.sectors), shape.line_count, wg_plural(shape.line_count));
}

void wg_text_lanes(struct wg_page *page, const struct wg_finding *finding)
{
    if (!finding->is_coalescing || !finding->lanes_now.mask)
        return;
    draw_request(page, "now", WG_STYLE_BAD, &finding->lanes_now);
    if (finding->lanes_cured.mask)
        draw_request(page, "cured", WG_STYLE_GOOD, &finding->lanes_cured);
    wg_page_line(page, PICTURE_COLUMN, PICTURE_COLUMN);
    wg_page_put(page, WG_STYLE_DIM, "One warp's sectors: # all used, + partly used, . not moved");
}
