#include "tests/cures/operations.h"

#include <math.h>
#include <string.h>

enum {
    MOV = 1,
    CVTA,
    CVT,
    ADD,
    SUB,
    MUL,
    MAD,
    FMA,
    DIV,
    REM,
    NEG,
    MIN,
    MAX,
    AND,
    OR,
    XOR,
    NOT,
    SHL,
    SHR,
    SETP,
    SELP
};
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

struct wg_error *operation_decode(const struct wg_ptx_statement *statement,
                                  struct operation *operation)
{
    static const char *const names[] = {"mov", "cvta", "cvt", "add", "sub", "mul",  "mad",
                                        "fma", "div",  "rem", "neg", "min", "max",  "and",
                                        "or",  "xor",  "not", "shl", "shr", "setp", "selp"};
    static const char *const comparisons[] = {"lt", "eq", "le", "gt", "ne", "ge"}; /* As bits. */
    const char *type = wg_ptx_type(statement), *result_type = type;
    if (wg_ptx_is(statement, "cvt"))
        result_type =
            (char *)memrchr(statement->text, '.', (size_t)(type - 1 - statement->text)) + 1;
    *operation = (struct operation){.bits = *type == 'p' ? 1 : wg_ptx_type_bits(type),
                                    .result_bits = wg_ptx_type_bits(result_type),
                                    .type = *type,
                                    .result_type = *result_type,
                                    .high = wg_ptx_has(statement, "hi")};
    for (size_t i = 0; i < WG_COUNT(names); i++)
        operation->kind += wg_ptx_is(statement, names[i]) ? (int)i + 1 : 0;
    for (size_t i = 0; i < WG_COUNT(comparisons); i++)
        operation->comparison += wg_ptx_has(statement, comparisons[i]) ? (int)i + 1 : 0;
    return operation->kind ? NULL : wg_error_create("cannot interpret %s", statement->text);
}

static __int128 extend(uint64_t value, uint32_t bits, char type)
{
    uint64_t high = value << (64 - bits);
    return type == 's' ? (__int128)((int64_t)high >> (64 - bits)) : (__int128)(high >> (64 - bits));
}

union number {
    uint64_t bits;
    float single;
    double whole;
};

static uint64_t from_real(double value, uint32_t bits)
{
    union number number = {0};
    if (bits == 32)
        number.single = (float)value;
    else
        number.whole = value;
    return number.bits;
}

static uint64_t apply_real(const struct operation *operation, const uint64_t operands[3])
{
    double x[3];
    for (int i = 0; i < 3; i++)
        x[i] = operation->bits == 32 ? (union number){operands[i]}.single
                                     : (union number){operands[i]}.whole;
    int kind = operation->kind;
    return from_real(kind == ADD   ? x[0] + x[1]
                     : kind == SUB ? x[0] - x[1]
                     : kind == MUL ? x[0] * x[1]
                     : kind == FMA ? fma(x[0], x[1], x[2])
                     : kind == NEG ? -x[0]
                                   : x[0],
                     operation->result_bits);
}

uint64_t operation_apply(const struct operation *operation, const uint64_t operands[3])
{
    if (operation->type == 'f' && operation->kind != MOV && operation->kind != SELP)
        return apply_real(operation, operands);
    __int128 a = extend(operands[0], operation->bits, operation->type);
    __int128 b = extend(operands[1], operation->bits, operation->type);
    unsigned __int128 product = (unsigned __int128)a * (unsigned __int128)b;
    switch (operation->kind) {
    case CVT:
        return operation->result_type == 'f' ? from_real((double)a, operation->result_bits)
                                             : (uint64_t)a;
    case ADD:
        return (uint64_t)(a + b);
    case SUB:
        return (uint64_t)(a - b);
    case MUL:
        return (uint64_t)(operation->high ? product >> operation->bits : product);
    case MAD:
        return (uint64_t)product + operands[2];
    case DIV:
        return b ? (uint64_t)(a / b) : 0;
    case REM:
        return b ? (uint64_t)(a % b) : 0;
    case NEG:
        return (uint64_t)-a;
    case MIN:
        return (uint64_t)(a < b ? a : b);
    case MAX:
        return (uint64_t)(a > b ? a : b);
    case AND:
        return (uint64_t)(a & b);
    case OR:
        return (uint64_t)(a | b);
    case XOR:
        return (uint64_t)(a ^ b);
    case NOT:
        return (uint64_t)~a;
    case SHL:
        return (uint64_t)a << (b & 63);
    case SHR:
        return (uint64_t)(a >> (b & 63));
    case SETP:
        return (operation->comparison & (a < b ? LESS : a == b ? EQUAL : GREATER)) != 0;
    case SELP:
        return operands[operands[2] & 1 ? 0 : 1];
    default:
        return (uint64_t)a;
    }
}
