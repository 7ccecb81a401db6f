#include "collector/guest/cubin_scan.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>

#include "collector/spool/format.h"
#include "isa/straight.h"

static struct wg_bytes slice(struct wg_bytes bytes, uint64_t offset, uint64_t size)
{
    if (!bytes.data || offset > bytes.size || size > bytes.size - offset)
        return (struct wg_bytes){0};
    return (struct wg_bytes){bytes.data + offset, size};
}

static bool read_at(struct wg_bytes bytes, uint64_t offset, void *item, size_t size)
{
    struct wg_bytes part = slice(bytes, offset, size);
    if (part.data)
        memcpy(item, part.data, size);
    return part.data != NULL;
}

static const char *string_at(struct wg_bytes table, uint64_t offset)
{
    bool ends = offset < table.size && memchr(table.data + offset, 0, table.size - offset);
    return ends ? (const char *)table.data + offset : "";
}

struct elf {
    struct wg_bytes bytes, section_names;
    Elf64_Ehdr header;
};

static bool read_section(const struct elf *elf, size_t index, Elf64_Shdr *section)
{
    return index < elf->header.e_shnum &&
           read_at(elf->bytes, elf->header.e_shoff + index * sizeof *section, section,
                   sizeof *section);
}

static struct wg_bytes section_bytes(const struct elf *elf, size_t index)
{
    Elf64_Shdr section;
    if (!read_section(elf, index, &section))
        return (struct wg_bytes){0};
    return slice(elf->bytes, section.sh_offset, section.sh_size);
}

/* What is not ELF has no sections. */
static struct elf open_elf(struct wg_bytes cubin)
{
    struct elf elf = {.bytes = cubin};
    if (!read_at(cubin, 0, &elf.header, sizeof elf.header) ||
        memcmp(elf.header.e_ident, ELFMAG, SELFMAG) != 0)
        return (struct elf){0};
    elf.section_names = section_bytes(&elf, elf.header.e_shstrndx);
    return elf;
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* The section whose name is `prefix` and then `name`, and which has these flags. */
static struct wg_bytes function_section(struct wg_bytes cubin, const char *prefix, const char *name,
                                        uint64_t flags)
{
    struct elf elf = open_elf(cubin);
    Elf64_Shdr section;
    for (size_t i = 0; read_section(&elf, i, &section); i++) {
        if ((section.sh_flags & flags) != flags)
            continue;
        const char *owner = after_prefix(string_at(elf.section_names, section.sh_name), prefix);
        if (owner && strcmp(owner, name) == 0)
            return section_bytes(&elf, i);
    }
    return (struct wg_bytes){0};
}

struct wg_bytes wg_cubin_code(struct wg_bytes cubin, const char *name)
{
    return function_section(cubin, ".text.", name, SHF_EXECINSTR);
}

/* A function's .nv.info section is a list of attributes. Those of one format have a body. */
enum { FORMAT_WITH_BODY = 4, PARAMETER = 0x17, PARAMETER_OF_LARGE_BLOCK = 0x45, SIZE_SHIFT = 18 };

bool wg_cubin_parameter(struct wg_bytes cubin, const char *name, size_t index, size_t *offset,
                        size_t *size)
{
    struct wg_bytes info = function_section(cubin, ".nv.info.", name, 0);
    struct {
        uint8_t format, kind;
        uint16_t body_bytes;
    } head;
    struct {
        uint32_t symbol;
        uint16_t ordinal, offset;
        uint32_t size_and_flags;
    } body;
    for (size_t at = 0; read_at(info, at, &head, sizeof head);) {
        at += sizeof head;
        if (head.format != FORMAT_WITH_BODY)
            continue;
        if ((head.kind == PARAMETER || head.kind == PARAMETER_OF_LARGE_BLOCK) &&
            read_at(info, at, &body, sizeof body) && body.ordinal == index) {
            *offset = body.offset;
            *size = head.kind == PARAMETER ? body.size_and_flags >> SIZE_SHIFT
                                           : (uint16_t)body.size_and_flags;
            return true;
        }
        at += head.body_bytes;
    }
    return false;
}

enum { KERNEL_SYMBOL = 0x10 }; /* In st_other. */

struct symbol {
    const char *name, *section;
    struct wg_bytes section_bytes;
    bool is_kernel;
};

static void each_symbol(const struct elf *elf,
                        void (*visit)(const struct symbol *symbol, void *context), void *context)
{
    Elf64_Shdr section, home;
    for (size_t i = 0; read_section(elf, i, &section); i++) {
        if (section.sh_type != SHT_SYMTAB)
            continue;
        struct wg_bytes symbols = section_bytes(elf, i);
        struct wg_bytes names = section_bytes(elf, section.sh_link);
        Elf64_Sym entry;
        for (size_t at = 0; read_at(symbols, at, &entry, sizeof entry); at += sizeof entry)
            if (entry.st_size > 0 && read_section(elf, entry.st_shndx, &home))
                visit(&(struct symbol){string_at(names, entry.st_name),
                                       string_at(elf->section_names, home.sh_name),
                                       section_bytes(elf, entry.st_shndx),
                                       entry.st_other & KERNEL_SYMBOL},
                      context);
    }
}

struct visitor {
    void (*visit)(const char *name, void *context);
    void *context;
};

static void visit_variable(const struct symbol *symbol, void *context)
{
    const struct visitor *visitor = context;
    if (after_prefix(symbol->section, ".nv.global") ||
        after_prefix(symbol->section, ".nv.constant3"))
        visitor->visit(symbol->name, visitor->context);
}

void wg_cubin_each_variable(struct wg_bytes cubin, void (*visit)(const char *name, void *context),
                            void *context)
{
    struct elf elf = open_elf(cubin);
    each_symbol(&elf, visit_variable, &(struct visitor){visit, context});
}

static uint32_t access_traits(const struct wg_instruction *instruction)
{
    bool sees_others = instruction->bypasses_l1 ||
                       (instruction->returns_old_value && instruction->space != WG_SPACE_SHARED);
    return (sees_others ? WG_CODE_MAY_WAIT : 0) |
           (instruction->space == WG_SPACE_NONE ? WG_CODE_GENERIC : 0);
}

static uint32_t instruction_traits(struct wg_instruction instruction)
{
    static const uint32_t of_unit[WG_UNIT_COUNT] = {
        [WG_UNIT_SLEEP] = WG_CODE_MAY_WAIT,
        [WG_UNIT_TEXTURE] = WG_CODE_TEXTURES,
        [WG_UNIT_BULK] = WG_CODE_BULK_COPIES,
        [WG_UNIT_UNKNOWN] = WG_CODE_MAY_WAIT | WG_CODE_GENERIC,
    };
    if (instruction.calls_elsewhere) /* The callee may do anything. */
        return WG_CODE_CALLS | WG_CODE_MAY_WAIT;
    return instruction.access_bytes ? access_traits(&instruction) : of_unit[instruction.unit];
}

uint32_t wg_code_traits(struct wg_bytes code, uint32_t architecture)
{
    if (!code.data)
        return WG_CODE_MAY_WAIT;
    uint32_t traits = wg_is_straight(code.data, code.size, architecture) ? WG_CODE_STRAIGHT : 0;
    for (size_t at = 0; at + WG_INSTRUCTION_BYTES <= code.size; at += WG_INSTRUCTION_BYTES)
        traits |= instruction_traits(wg_instruction_decode(code.data + at, architecture));
    return traits;
}

/* The opcodes of generic accesses are the same on every architecture, so any table finds them. */
static bool has_generic(struct wg_bytes code)
{
    enum { ANY_ARCHITECTURE = 90 };
    for (size_t at = 0; at < code.size; at += WG_INSTRUCTION_BYTES) {
        struct wg_instruction instruction =
            wg_instruction_at(code.data, code.size, at, ANY_ARCHITECTURE);
        if (instruction.access_bytes && instruction.space == WG_SPACE_NONE)
            return true;
    }
    return false;
}

struct generic_search {
    bool only_callees, is_found;
};

static void look_for_generic(const struct symbol *symbol, void *context)
{
    struct generic_search *search = context;
    const char *owner = after_prefix(symbol->section, ".text.");
    if (owner && strcmp(owner, symbol->name) == 0 && !(search->only_callees && symbol->is_kernel))
        search->is_found = search->is_found || has_generic(symbol->section_bytes);
}

bool wg_cubin_has_generic(struct wg_bytes cubin, bool only_callees)
{
    struct elf elf = open_elf(cubin);
    struct generic_search search = {only_callees, false};
    each_symbol(&elf, look_for_generic, &search);
    return search.is_found;
}
