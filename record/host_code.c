#include "record/host_code.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <sys/stat.h>

#include "analyzer/cubin/names.h"
#include "analyzer/cubin/paths.h"
#include "base/map.h"
#include "base/memory.h"

struct wg_host_code {
    Dwfl *session;
    Dwfl_Module *module; /* Or NULL. */
    struct wg_map *callers;
};

/* libdw's own search for a separate file would also ask servers. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    *found = NULL;
    return -1;
}

struct wg_host_code *wg_host_code_open(const char *path, int64_t mtime_s)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file};
    struct wg_host_code *code = wg_allocate(1, sizeof *code);
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_mtime != mtime_s ||
        !(code->session = dwfl_begin(&callbacks)))
        return code;
    code->module = dwfl_report_elf(code->session, path, path, -1, 0, true);
    dwfl_report_end(code->session, NULL, NULL);
    return code;
}

static void destroy_frames(void *value)
{
    struct wg_host_frames *frames = value;
    for (size_t i = 0; i < frames->count; i++) {
        free(frames->items[i].function);
        free(frames->items[i].file);
    }
    free(frames->items);
    free(frames);
}

void wg_host_code_close(struct wg_host_code *code)
{
    wg_map_clear(&code->callers, destroy_frames);
    dwfl_end(code->session);
    free(code);
}

static void add_frame(struct wg_host_frames *frames, Dwarf_Die *unit, const char *file,
                      uint32_t line)
{
    struct wg_host_frame *frame = WG_APPEND(frames->items, frames->count);
    if (!file || line == 0)
        return;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    WG_AUTO_FREE char *whole =
        *file != '/' && folder ? wg_format("%s/%s", folder, file) : wg_format("%s", file);
    frame->file = wg_path_tidy(whole);
    frame->line = line;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) ? 0 : number;
}

/* Names the last frame after the inlined function, and adds the frame of its caller. */
static void leave_inlined(struct wg_host_frames *frames, Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(inlined, DW_AT_linkage_name, &attribute));
    name = name ? name : dwarf_diename(inlined);
    frames->items[frames->count - 1].function = name ? wg_demangle(name) : NULL;
    Dwarf_Files *files;
    const char *file = dwarf_getsrcfiles(unit, &files, NULL)
                           ? NULL
                           : dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL);
    add_frame(frames, unit, file, number_of(inlined, DW_AT_call_line));
}

/* dwarf_getscopes goes on to where an inlined function is defined, and not to where it is called.
 */
static void add_inlining(struct wg_host_frames *frames, Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    int count = dwarf_getscopes(unit, address, &innermost) > 0
                    ? dwarf_getscopes_die(innermost, &scopes)
                    : 0;
    for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
            leave_inlined(frames, unit, &scopes[i]);
    free(innermost);
    free(scopes);
}

static void describe(Dwfl_Module *module, Dwarf_Addr address, struct wg_host_frames *frames)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);
    /* libdw gives the unit before an address that is in none, such as one of the static cudart. */
    Dwarf_Line *row = unit && dwarf_haspc(unit, address - bias) > 0
                          ? dwarf_getsrc_die(unit, address - bias)
                          : NULL;
    int line = 0;
    dwarf_lineno(row, &line);
    add_frame(frames, unit, row ? dwarf_linesrc(row, NULL, NULL) : NULL, line);
    if (row)
        add_inlining(frames, unit, address - bias);
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (name && offset < symbol.st_size) {
        /* Clones have names such as step.constprop.0. */
        WG_AUTO_FREE char *plain = wg_format("%.*s", (int)strcspn(name, ".@"), name);
        frames->items[frames->count - 1].function = wg_demangle(plain);
    }
}

const struct wg_host_frames *wg_host_code_caller(struct wg_host_code *code, uint64_t address)
{
    struct wg_host_frames *frames = wg_map_find(code->callers, address);
    if (frames)
        return frames;
    frames = wg_allocate(1, sizeof *frames);
    if (code->module)
        describe(code->module, address - 1, frames);
    else
        add_frame(frames, NULL, NULL, 0);
    wg_map_add(&code->callers, address, frames);
    return frames;
}
