#include "analyzer/cubin/opcodes.h"

#include "base/memory.h"

/* From sm_70 on, the low nine bits of an instruction name its operation. */
static const struct wg_memory_operation operations[] = {
    {0x180, 0x180, WG_SPACE_NONE, WG_ACCESS_LOAD},     /* LD */
    {0x181, 0x181, WG_SPACE_GLOBAL, WG_ACCESS_LOAD},   /* LDG */
    {0x183, 0x183, WG_SPACE_LOCAL, WG_ACCESS_LOAD},    /* LDL */
    {0x184, 0x184, WG_SPACE_SHARED, WG_ACCESS_LOAD},   /* LDS */
    {0x185, 0x185, WG_SPACE_NONE, WG_ACCESS_STORE},    /* ST */
    {0x186, 0x186, WG_SPACE_GLOBAL, WG_ACCESS_STORE},  /* STG */
    {0x187, 0x187, WG_SPACE_LOCAL, WG_ACCESS_STORE},   /* STL */
    {0x188, 0x188, WG_SPACE_SHARED, WG_ACCESS_STORE},  /* STS */
    {0x18a, 0x18e, WG_SPACE_NONE, WG_ACCESS_ATOMIC},   /* ATOM, ATOMS, RED */
    {0x1a2, 0x1a3, WG_SPACE_NONE, WG_ACCESS_ATOMIC},   /* ATOM and ATOMG of floats */
    {0x1a6, 0x1a6, WG_SPACE_GLOBAL, WG_ACCESS_ATOMIC}, /* RED of floats */
    {0x1a8, 0x1a9, WG_SPACE_GLOBAL, WG_ACCESS_ATOMIC}, /* ATOMG */
    {0x1ae, 0x1ae, WG_SPACE_NONE, WG_ACCESS_ASYNC},    /* LDGSTS */
};

const struct wg_memory_operation *wg_memory_operation_at(const unsigned char *code,
                                                         size_t code_bytes, uint64_t offset)
{
    if (offset >= code_bytes || code_bytes - offset < WG_INSTRUCTION_BYTES)
        return NULL;
    unsigned opcode = code[offset] | (code[offset + 1] & 1) << 8;
    for (size_t i = 0; i < WG_COUNT(operations); i++)
        if (opcode >= operations[i].first_opcode && opcode <= operations[i].last_opcode)
            return &operations[i];
    return NULL;
}
