#include "analyzer/cubin/cubin.h"

#include <gelf.h>
#include <string.h>

#include "analyzer/cubin/line_table.h"
#include "base/memory.h"

enum { MAX_SECTIONS = 1 << 20, MAX_NAME_BYTES = 256 << 20, SYMBOL_IS_KERNEL = 0x10 };

/* An ELF handle on a private copy of the cubin, since relocating the line table writes to it. */
struct reader {
    const unsigned char *bytes;
    size_t size;
    Elf *elf;
    size_t names; /* The section that holds the names of sections. */
    Elf_Scn *symbols, *lines, *relocations;
};

/* Every function starts at 0 in the file. Giving each section a range of its own tells them apart.
 */
static uint64_t address_of(const GElf_Sym *symbol)
{
    return ((uint64_t)symbol->st_shndx << 32) + symbol->st_value;
}

static struct wg_error *read_header(struct reader *reader, struct wg_image *image)
{
    enum { FIRST_ABI_WITH_WIDE_FLAGS = 8 };
    GElf_Ehdr header;
    size_t section_count;
    if (!reader->elf || !gelf_getehdr(reader->elf, &header) || header.e_machine != EM_CUDA ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return wg_error_create("not a cubin");
    if (header.e_shoff % sizeof(uint64_t) != 0 ||
        elf_getshdrnum(reader->elf, &section_count) != 0 || section_count == 0 ||
        section_count > MAX_SECTIONS || elf_getshdrstrndx(reader->elf, &reader->names) != 0)
        return wg_error_create("the cubin's section table is damaged");
    bool is_wide = header.e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_WIDE_FLAGS;
    image->architecture = header.e_flags >> (is_wide ? 8 : 0) & 0xff;
    return NULL;
}

/* Hides every section but the line table from libdw, which would inflate compressed ones without
 * limit and follow links to local files. */
static struct wg_error *find_sections(struct reader *reader, struct wg_image *image)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_flags & SHF_COMPRESSED)
            return wg_error_create("the cubin has a damaged or compressed section");
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        GElf_Shdr header;
        gelf_getshdr(section, &header);
        const char *name = elf_strptr(reader->elf, reader->names, header.sh_name);
        if (!name)
            return wg_error_create("the cubin has a section without a name");
        if (header.sh_type == SHT_SYMTAB && !reader->symbols)
            reader->symbols = section;
        if (strcmp(name, ".rela.debug_line") == 0 || strcmp(name, ".rel.debug_line") == 0)
            reader->relocations = section;
        image->is_debug_build |= strcmp(name, ".nv_debug_info_reg_sass") == 0;
        if (strcmp(name, ".debug_line") == 0 && header.sh_type == SHT_PROGBITS && !reader->lines) {
            reader->lines = section;
        } else {
            header.sh_name = 0;
            gelf_update_shdr(section, &header);
        }
    }
    return reader->symbols ? NULL : wg_error_create("the cubin has no symbols");
}

static const unsigned char *code_of(const struct reader *reader, const GElf_Sym *symbol)
{
    GElf_Shdr text;
    if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC ||
        !gelf_getshdr(elf_getscn(reader->elf, symbol->st_shndx), &text) ||
        text.sh_type != SHT_PROGBITS)
        return NULL;
    if (text.sh_offset > reader->size || text.sh_size > reader->size - text.sh_offset ||
        symbol->st_value > text.sh_size || symbol->st_size > text.sh_size - symbol->st_value)
        return NULL;
    return reader->bytes + text.sh_offset + symbol->st_value;
}

static int compare_functions(const void *left, const void *right)
{
    return strcmp(((const struct wg_function *)left)->name,
                  ((const struct wg_function *)right)->name);
}

static struct wg_error *read_functions(const struct reader *reader, struct wg_image *image)
{
    Elf_Data *symbols = elf_getdata(reader->symbols, NULL);
    GElf_Shdr header;
    GElf_Sym symbol;
    size_t name_bytes = 0;
    gelf_getshdr(reader->symbols, &header);
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const unsigned char *code = code_of(reader, &symbol);
        const char *name = code ? elf_strptr(reader->elf, header.sh_link, symbol.st_name) : NULL;
        if (!name)
            continue;
        name_bytes += strlen(name);
        if (name_bytes > MAX_NAME_BYTES)
            return wg_error_create("the cubin's names exceed %d MiB", MAX_NAME_BYTES >> 20);
        *WG_APPEND(image->functions, image->function_count) =
            (struct wg_function){wg_format("%s", name), code, symbol.st_size, address_of(&symbol),
                                 !(symbol.st_other & SYMBOL_IS_KERNEL) && symbol.st_value == 0};
    }
    if (image->function_count > 0)
        qsort(image->functions, image->function_count, sizeof *image->functions, compare_functions);
    return NULL;
}

static bool get_relocation(Elf_Data *relocations, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (relocations->d_type == ELF_T_RELA)
        return gelf_getrela(relocations, index, relocation);
    if (!gelf_getrel(relocations, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static void relocate(const struct reader *reader, Elf_Data *lines)
{
    Elf_Data *relocations = elf_getdata(reader->relocations, NULL);
    Elf_Data *symbols = elf_getdata(reader->symbols, NULL);
    GElf_Rela relocation;
    for (int i = 0; relocations && get_relocation(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        uint64_t address = 0;
        if (!gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) ||
            GELF_ST_TYPE(symbol.st_info) != STT_FUNC || lines->d_size < sizeof address ||
            relocation.r_offset > lines->d_size - sizeof address)
            continue;
        char *place = (char *)lines->d_buf + relocation.r_offset;
        /* Without an addend in the relocation, it is in the place itself. */
        if (relocations->d_type == ELF_T_REL)
            memcpy(&address, place, sizeof address);
        address = address_of(&symbol) + (uint32_t)(address + (uint64_t)relocation.r_addend);
        memcpy(place, &address, sizeof address);
    }
}

static void read_lines(const struct reader *reader, struct wg_image *image)
{
    Elf_Data *lines = elf_getdata(reader->lines, NULL);
    if (!lines || !lines->d_buf || lines->d_size == 0)
        return;
    relocate(reader, lines);
    struct wg_error *error = wg_line_table_read(reader->elf, lines, &image->lines);
    if (error)
        image->lines_problem = wg_format("%s", error->message);
    wg_error_destroy(error);
}

static struct wg_error *read_image(struct reader *reader, struct wg_image *image)
{
    WG_TRY(read_header(reader, image));
    WG_TRY(find_sections(reader, image));
    WG_TRY(read_functions(reader, image));
    read_lines(reader, image);
    return NULL;
}

struct wg_error *wg_image_open(const unsigned char *bytes, size_t size, struct wg_image **image)
{
    WG_AUTO_FREE char *copy = wg_duplicate(bytes, size, 1);
    struct wg_image *opened = wg_allocate(1, sizeof *opened);
    elf_version(EV_CURRENT);
    struct reader reader = {.bytes = bytes, .size = size, .elf = elf_memory(copy, size)};
    struct wg_error *error = read_image(&reader, opened);
    elf_end(reader.elf);
    if (error)
        wg_image_close(opened);
    else
        *image = opened;
    return error;
}

void wg_image_close(struct wg_image *image)
{
    if (!image)
        return;
    for (size_t i = 0; i < image->function_count; i++)
        free(image->functions[i].name);
    free(image->functions);
    wg_line_table_destroy(image->lines);
    free(image->lines_problem);
    free(image);
}

const struct wg_function *wg_image_function(const struct wg_image *image, const char *name)
{
    struct wg_function key = {.name = (char *)name};
    if (image->function_count == 0)
        return NULL;
    return bsearch(&key, image->functions, image->function_count, sizeof key, compare_functions);
}

size_t wg_image_positions(const struct wg_image *image, const struct wg_function *function,
                          int64_t offset, struct wg_position *chain, size_t capacity)
{
    if (!image->lines || (uint64_t)offset >= function->code_bytes)
        return 0;
    return wg_line_table_find(image->lines, function->address + (uint64_t)offset, chain, capacity);
}

struct wg_error *wg_cubin_source_files(const unsigned char *bytes, size_t size,
                                       struct wg_source_file **files, size_t *count)
{
    struct wg_image *image;
    WG_TRY(wg_image_open(bytes, size, &image));
    *files = NULL;
    *count = 0;
    if (image->lines) {
        *files = image->lines->files;
        *count = image->lines->file_count;
        image->lines->files = NULL;
        image->lines->file_count = 0;
    }
    wg_image_close(image);
    return NULL;
}
