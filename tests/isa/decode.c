/* Prints what the decoder makes of the machine code on stdin, an instruction a line. */
#include <stdio.h>
#include <stdlib.h>

#include "isa/sass.h"
#include "isa/spin.h"

static const char *const UNITS[WG_UNIT_COUNT] = {
    [WG_UNIT_OTHER] = "other",
    [WG_UNIT_UNIFORM] = "uniform",
    [WG_UNIT_FP32] = "fp32",
    [WG_UNIT_INTEGER] = "integer",
    [WG_UNIT_MULTIPLY] = "multiply",
    [WG_UNIT_FP64] = "fp64",
    [WG_UNIT_SPECIAL] = "special",
    [WG_UNIT_CONSTANT] = "constant",
    [WG_UNIT_SHARED] = "shared",
    [WG_UNIT_MEMORY] = "memory",
    [WG_UNIT_BARRIER] = "barrier",
    [WG_UNIT_FENCE] = "fence",
    [WG_UNIT_ASYNC_WAIT] = "async-wait",
    [WG_UNIT_BRANCH] = "branch",
    [WG_UNIT_EXIT] = "exit",
    [WG_UNIT_CALL] = "call",
    [WG_UNIT_SLEEP] = "sleep",
    [WG_UNIT_TENSOR] = "tensor",
    [WG_UNIT_TEXTURE] = "texture",
    [WG_UNIT_BULK] = "bulk",
    [WG_UNIT_UNKNOWN] = "unknown",
};
static const char *const SPACES[] = {"global", "shared", "local", "generic"};
static const char *const ACCESSES[] = {"load", "store", "atomic", "async"};

static unsigned char code[1 << 20][WG_INSTRUCTION_BYTES];

static void print_instruction(size_t index, uint32_t architecture)
{
    struct wg_instruction decoded = wg_instruction_decode(code[index], architecture);
    int64_t target = (int64_t)index + 1 + decoded.jump;
    bool spins = decoded.jump < -1 && target >= 0 &&
                 wg_is_spin_wait(code[target], -decoded.jump, architecture);
    printf("%s %s %lld %d", wg_instruction_name(code[index], architecture), UNITS[decoded.unit],
           (long long)target, spins);
    if (decoded.access_bytes)
        printf(" %s %s %u%s%s", SPACES[decoded.space], ACCESSES[decoded.access],
               decoded.access_bytes, decoded.bypasses_l1 ? " strong" : "",
               decoded.is_float_atomic ? " float" : "");
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s ARCHITECTURE < CODE\n", argv[0]);
        return 2;
    }
    size_t count = fread(code, sizeof *code, sizeof code / sizeof *code, stdin);
    for (size_t i = 0; i < count; i++)
        print_instruction(i, strtoul(argv[1], NULL, 10));
    return 0;
}
