#include "isa/ptx/containers.h"

#include <elf.h>
#include <string.h>

#include "isa/ptx/fatbin.h"

struct search {
    const char *kernel;
    struct wg_ptx_module *best;
    struct wg_error *error; /* The first, which counts only if nothing is found. */
};

/* Section `index` of an ELF image, if its header, name and bytes all lie within the image. */
static const char *section_at(const char *elf, size_t size, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    Elf64_Shdr names;
    memcpy(&header, elf, sizeof header);
    if (!wg_span_fits(header.e_shoff, (uint64_t)header.e_shnum * sizeof names, size) ||
        header.e_shstrndx >= header.e_shnum)
        return NULL;
    memcpy(&names, elf + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    memcpy(section, elf + header.e_shoff + index * sizeof names, sizeof names);
    if (!wg_span_fits(names.sh_offset, names.sh_size, size) || section->sh_name >= names.sh_size ||
        !wg_span_fits(section->sh_offset, section->sh_size, size))
        return NULL;
    const char *name = elf + names.sh_offset + section->sh_name;
    return memchr(name, 0, names.sh_size - section->sh_name) ? name : NULL;
}

static size_t section_count(const void *elf, size_t size)
{
    Elf64_Ehdr header;
    if (!elf || size < sizeof header || memcmp(elf, ELFMAG, SELFMAG) != 0)
        return 0;
    memcpy(&header, elf, sizeof header);
    return header.e_shnum;
}

const void *wg_cubin_section(const void *cubin, size_t cubin_size, const char *name, size_t *size)
{
    for (size_t i = 0, count = section_count(cubin, cubin_size); i < count; i++) {
        Elf64_Shdr section;
        const char *found = section_at(cubin, cubin_size, i, &section);
        if (found && !strcmp(found, name)) {
            *size = section.sh_size;
            return (const char *)cubin + section.sh_offset;
        }
    }
    return NULL;
}

static void note_error(struct search *search, struct wg_error *error)
{
    if (search->error)
        wg_error_destroy(error);
    else
        search->error = error;
}

static unsigned long architecture_of(const struct wg_ptx_module *module)
{
    return strtoul(module->target + strcspn(module->target, "0123456789"), NULL, 10);
}

/* A cubin's own PTX comes first. It gives way only to a twin that has kept its line numbers. */
static void consider(struct search *search, const void *text, size_t size, bool from_cubin)
{
    struct wg_ptx_module *module = NULL;
    if (!memmem(text, size, search->kernel, strlen(search->kernel)))
        return;
    note_error(search, wg_ptx_module_parse(text, size, &module));
    const struct wg_ptx_item *item =
        module ? wg_ptx_module_find(module, search->kernel, strlen(search->kernel)) : NULL;
    bool better = item && item->kind == WG_PTX_KERNEL && item->body;
    if (better && search->best && from_cubin)
        better = strcmp(module->target, search->best->target) != 0 || !search->best->file_count;
    else if (better && search->best)
        better = architecture_of(module) > architecture_of(search->best);
    wg_ptx_module_destroy(better ? search->best : module);
    if (better)
        search->best = module;
}

static void search_fatbin(struct search *search, struct wg_fatbin *fatbin, uint32_t architecture)
{
    for (struct wg_fatbin_entry entry; wg_fatbin_next(fatbin, &entry);) {
        if (entry.kind != WG_FATBIN_PTX || entry.architecture > architecture)
            continue;
        WG_AUTO_FREE char *text = NULL;
        size_t size;
        note_error(search, wg_fatbin_unpack(&entry, &text, &size));
        if (text)
            consider(search, text, size, false);
    }
    if (fatbin->is_damaged)
        note_error(search, wg_error_create("the fatbin is damaged"));
}

struct wg_error *wg_ptx_find(const struct wg_ptx_containers *containers, const char *kernel,
                             struct wg_ptx_module **module)
{
    struct search search = {.kernel = kernel};
    const char *image = containers->image, *cubin = containers->cubin;
    size_t size = image ? containers->image_size : 0;
    struct wg_fatbin fatbin;
    if (wg_fatbin_open(image, size, &fatbin))
        search_fatbin(&search, &fatbin, containers->architecture);
    else if (size && !section_count(image, size))
        consider(&search, image, size, false);
    /* A linked cubin has one such section for each of its objects. */
    for (size_t i = 0, count = section_count(cubin, containers->cubin_size); i < count; i++) {
        Elf64_Shdr section;
        const char *name = section_at(cubin, containers->cubin_size, i, &section);
        if (name && !strncmp(name, ".nv_debug_ptx_txt", strlen(".nv_debug_ptx_txt")))
            consider(&search, cubin + section.sh_offset, section.sh_size, true);
    }
    *module = search.best;
    if (!search.best)
        return search.error;
    wg_error_destroy(search.error);
    return NULL;
}
