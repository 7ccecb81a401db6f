#include "isa/straight.h"

static bool is_plain(const struct wg_instruction *instruction)
{
    enum wg_unit unit = instruction->unit;
    if (unit == WG_UNIT_MEMORY)
        return instruction->access_bytes && instruction->space == WG_SPACE_GLOBAL &&
               (instruction->access == WG_ACCESS_LOAD || instruction->access == WG_ACCESS_STORE);
    return unit <= WG_UNIT_CONSTANT || unit == WG_UNIT_EXIT;
}

static bool tells_count(const struct wg_instruction *instruction)
{
    return instruction->unit == WG_UNIT_MEMORY && !instruction->is_conditional;
}

bool wg_is_straight(const unsigned char *code, size_t code_bytes, uint32_t architecture)
{
    bool is_told = true; /* Every warp runs the first stretch. */
    for (size_t at = 0; at < code_bytes; at += WG_INSTRUCTION_BYTES) {
        struct wg_instruction instruction = wg_instruction_at(code, code_bytes, at, architecture);
        bool exits = instruction.unit == WG_UNIT_EXIT;
        if (!is_plain(&instruction) || (exits && !is_told))
            return false;
        if (exits && !instruction.is_conditional)
            return true;
        is_told = !exits && (is_told || tells_count(&instruction));
    }
    return false;
}

static const struct wg_site *site_at(const struct wg_trace *trace, size_t offset, size_t *next)
{
    while (*next < trace->site_count && trace->sites[*next].offset < (int64_t)offset)
        ++*next;
    bool is_found = *next < trace->site_count && trace->sites[*next].offset == (int64_t)offset;
    return is_found ? &trace->sites[*next] : NULL;
}

/* The warps and lanes that run the stretch from `at`. */
static struct wg_count stretch_from(const unsigned char *code, size_t code_bytes,
                                    uint32_t architecture, const struct wg_trace *trace, size_t at,
                                    size_t next)
{
    for (; at < code_bytes; at += WG_INSTRUCTION_BYTES) {
        struct wg_instruction instruction = wg_instruction_at(code, code_bytes, at, architecture);
        const struct wg_site *site = site_at(trace, at, &next);
        if (tells_count(&instruction))
            return (struct wg_count){.warps = site ? site->requests : 0,
                                     .threads = site ? site->lanes : 0};
    }
    return (struct wg_count){0};
}

size_t wg_count_straight(const unsigned char *code, size_t code_bytes, uint32_t architecture,
                         const struct wg_geometry *geometry, const struct wg_trace *trace,
                         struct wg_count *counts)
{
    uint64_t blocks = wg_geometry_blocks(geometry);
    struct wg_count stretch = {.warps = blocks * wg_geometry_warps(geometry),
                               .threads = blocks * wg_geometry_threads(geometry)};
    size_t count = 0, next = 0;
    for (size_t at = 0; at + WG_INSTRUCTION_BYTES <= code_bytes && stretch.warps > 0;
         at += WG_INSTRUCTION_BYTES) {
        struct wg_instruction instruction = wg_instruction_at(code, code_bytes, at, architecture);
        const struct wg_site *site = site_at(trace, at, &next);
        struct wg_count *own = &counts[count++];
        *own = stretch;
        own->offset = at;
        if (instruction.unit == WG_UNIT_MEMORY)
            own->threads = site ? site->lanes : 0;
        if (site) {
            own->sectors = site->sectors;
            own->ideal_sectors = site->ideal_sectors;
            own->tags = site->lines;
        }
        if (instruction.unit != WG_UNIT_EXIT)
            continue;
        if (!instruction.is_conditional)
            break;
        stretch =
            stretch_from(code, code_bytes, architecture, trace, at + WG_INSTRUCTION_BYTES, next);
        own->threads -= stretch.threads < own->threads ? stretch.threads : own->threads;
    }
    return count;
}
