#include "collector/guest/cubin_scan.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>

#include "base/trace.h"
#include "collector/spool/format.h"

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

struct wg_bytes wg_cubin_code(struct wg_bytes cubin, const char *name)
{
    struct elf elf = open_elf(cubin);
    Elf64_Shdr section;
    for (size_t i = 0; read_section(&elf, i, &section); i++) {
        if (!(section.sh_flags & SHF_EXECINSTR))
            continue;
        const char *owner = after_prefix(string_at(elf.section_names, section.sh_name), ".text.");
        if (owner && strcmp(owner, name) == 0)
            return section_bytes(&elf, i);
    }
    return (struct wg_bytes){0};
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
    if (after_prefix(symbol->section, ".nv.global"))
        visitor->visit(symbol->name, visitor->context);
}

void wg_cubin_each_variable(struct wg_bytes cubin, void (*visit)(const char *name, void *context),
                            void *context)
{
    struct elf elf = open_elf(cubin);
    each_symbol(&elf, visit_variable, &(struct visitor){visit, context});
}

/* The low nine bits of an instruction, which leave out the form of its operands. They were read
 * off nvdisasm, and are the same from sm_75 to sm_120. */
enum opcode {
    CALL_ABS = 0x143,
    NANOSLEEP = 0x15d,
    TEX = 0x160, /* The fetches up to TXD follow it. */
    TXD_BINDLESS = 0x16d,
    LD = 0x180,
    LDG = 0x181,
    ST = 0x185,
    ATOM = 0x18a,
    ATOM_CAS = 0x18b,
    SULD = 0x197,
    SUST_BINDLESS = 0x19e,
    ATOMG_FLOAT = 0x1a3,
    ATOMG = 0x1a8,
    ATOMG_CAS = 0x1a9,
    UTMALDG = 0x1b4,
    UTMAREDG = 0x1b6,
    UBLKCP = 0x1ba,
    UBLKRED = 0x1bb,
};

/* Volatile and acquiring loads are "strong" at the scope of the GPU or of the system. */
static bool is_strong_load(uint64_t high_word, uint32_t architecture)
{
    unsigned ordering = high_word >> 13 & 0xf;
    return ordering >= 0xa || (architecture >= 80 && ordering == 0x7);
}

static uint32_t instruction_traits(const uint64_t words[2], uint32_t architecture)
{
    unsigned opcode = words[0] & 0x1ff;
    if (opcode == LD || opcode == LDG)
        return is_strong_load(words[1], architecture) ? WG_CODE_MAY_WAIT : 0;
    if (opcode == CALL_ABS) /* The callee may do anything. */
        return WG_CODE_CALLS | WG_CODE_MAY_WAIT;
    if (opcode == NANOSLEEP || opcode == ATOM || opcode == ATOM_CAS || opcode == ATOMG_FLOAT ||
        opcode == ATOMG || opcode == ATOMG_CAS)
        return WG_CODE_MAY_WAIT;
    if ((opcode >= TEX && opcode <= TXD_BINDLESS) || (opcode >= SULD && opcode <= SUST_BINDLESS))
        return WG_CODE_TEXTURES;
    if ((opcode >= UTMALDG && opcode <= UTMAREDG) || opcode == UBLKCP || opcode == UBLKRED)
        return WG_CODE_BULK_COPIES;
    return 0;
}

static bool is_generic(const uint64_t words[2])
{
    unsigned opcode = words[0] & 0x1ff;
    return opcode == LD || opcode == ST || opcode == ATOM || opcode == ATOM_CAS;
}

uint32_t wg_code_traits(struct wg_bytes code, uint32_t architecture)
{
    uint32_t traits = code.data ? 0 : WG_CODE_MAY_WAIT;
    uint64_t words[WG_INSTRUCTION_BYTES / sizeof(uint64_t)];
    for (size_t at = 0; read_at(code, at, words, sizeof words); at += sizeof words)
        traits |=
            instruction_traits(words, architecture) | (is_generic(words) ? WG_CODE_GENERIC : 0);
    return traits;
}

struct generic_search {
    bool only_callees, is_found;
};

static void look_for_generic(const struct symbol *symbol, void *context)
{
    struct generic_search *search = context;
    const char *owner = after_prefix(symbol->section, ".text.");
    if (owner && strcmp(owner, symbol->name) == 0 && !(search->only_callees && symbol->is_kernel))
        search->is_found =
            search->is_found || wg_code_traits(symbol->section_bytes, 0) & WG_CODE_GENERIC;
}

bool wg_cubin_has_generic(struct wg_bytes cubin, bool only_callees)
{
    struct elf elf = open_elf(cubin);
    struct generic_search search = {only_callees, false};
    each_symbol(&elf, look_for_generic, &search);
    return search.is_found;
}
