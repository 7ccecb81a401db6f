#include "isa/ptx/containers.h"

#include <elf.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

#define FATBIN_MAGIC 0xba55ed50u
enum { ENTRY_PTX = 1, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
};

struct fatbin_entry {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;
    uint32_t packed_bytes, options_offset, code_version, architecture, name_offset, name_bytes;
    uint64_t flags, reserved, unpacked_bytes;
};

struct search {
    const char *kernel;
    struct wg_ptx_module *best;
    struct wg_error *error; /* The first, which counts only if nothing is found. */
};

static bool fits(uint64_t offset, uint64_t bytes, uint64_t size)
{
    return offset <= size && bytes <= size - offset;
}

/* Section `index` of an ELF image, if its header, name and bytes all lie within the image. */
static const char *section_at(const char *elf, size_t size, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    Elf64_Shdr names;
    memcpy(&header, elf, sizeof header);
    if (!fits(header.e_shoff, (uint64_t)header.e_shnum * sizeof names, size) ||
        header.e_shstrndx >= header.e_shnum)
        return NULL;
    memcpy(&names, elf + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    memcpy(section, elf + header.e_shoff + index * sizeof names, sizeof names);
    if (!fits(names.sh_offset, names.sh_size, size) || section->sh_name >= names.sh_size ||
        !fits(section->sh_offset, section->sh_size, size))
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

static void consider_entry(struct search *search, const struct fatbin_entry *entry,
                           const char *bytes)
{
    if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD))) {
        consider(search, bytes, entry->bytes, false);
        return;
    }
    size_t packed = entry->packed_bytes, size = entry->unpacked_bytes;
    if (packed > entry->bytes || packed > WG_PTX_MAX_BYTES || size > WG_PTX_MAX_BYTES) {
        note_error(search, wg_error_create("the fatbin's PTX is damaged or larger than %d MiB",
                                           WG_PTX_MAX_BYTES >> 20));
        return;
    }
    WG_AUTO_FREE char *text = wg_allocate(size + 1, 1);
    size_t got = entry->flags & FLAG_ZSTD
                     ? ZSTD_decompress(text, size, bytes, packed)
                     : (size_t)LZ4_decompress_safe(bytes, text, (int)packed, (int)size);
    if (got <= size)
        consider(search, text, got, false);
    else
        note_error(search, wg_error_create("the fatbin's PTX does not decompress"));
}

static void search_fatbin(struct search *search, const char *fatbin, size_t size,
                          uint32_t architecture)
{
    struct fatbin_header header;
    struct fatbin_entry entry;
    memcpy(&header, fatbin, sizeof header);
    if (fits(header.header_bytes, header.bytes, size))
        size = header.header_bytes + header.bytes;
    for (size_t at = header.header_bytes; fits(at, sizeof entry, size);) {
        memcpy(&entry, fatbin + at, sizeof entry);
        at += entry.header_bytes;
        if (entry.header_bytes < sizeof entry || !fits(at, entry.bytes, size)) {
            note_error(search, wg_error_create("the fatbin is damaged"));
            return;
        }
        if (entry.kind == ENTRY_PTX && entry.architecture <= architecture)
            consider_entry(search, &entry, fatbin + at);
        at += entry.bytes;
    }
}

struct wg_error *wg_ptx_find(const struct wg_ptx_containers *containers, const char *kernel,
                             struct wg_ptx_module **module)
{
    struct search search = {.kernel = kernel};
    const char *image = containers->image, *cubin = containers->cubin;
    size_t size = image ? containers->image_size : 0;
    if (size >= sizeof(struct fatbin_header) && !memcmp(image, &(uint32_t){FATBIN_MAGIC}, 4))
        search_fatbin(&search, image, size, containers->architecture);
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
