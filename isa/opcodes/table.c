#include "isa/opcodes/table.h"

const struct wg_opcode *wg_opcode_find(unsigned opcode, uint32_t architecture)
{
    enum { FIRST_UNKNOWN_ARCHITECTURE = 130 };
    static const struct wg_opcode unknown = {.name = "?", .unit = WG_UNIT_UNKNOWN};
    static const struct {
        uint32_t first_architecture;
        const struct wg_opcode *rows;
    } families[] = {
        {120, wg_opcodes_sm_120}, {100, wg_opcodes_sm_100}, {90, wg_opcodes_sm_90},
        {80, wg_opcodes_sm_80},   {0, wg_opcodes_sm_75},
    };
    if (architecture >= FIRST_UNKNOWN_ARCHITECTURE)
        return &unknown;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (architecture >= families[i].first_architecture && *families[i].rows[opcode].name)
            return &families[i].rows[opcode];
    return &unknown;
}
