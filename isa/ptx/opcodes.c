#include "isa/ptx/opcodes.h"

#include <string.h>

enum {
    MEMORY = WG_PTX_READS | WG_PTX_WRITES,
    SYNC = WG_PTX_ORDERS | WG_PTX_COOPERATES,
    UNKNOWN = WG_PTX_RESULT | MEMORY | SYNC | WG_PTX_PINNED,
};

static const struct {
    uint32_t effects;
    const char *opcodes; /* Each between blanks. */
} classes[] = {
    {WG_PTX_RESULT,
     " mov add mul fma mad cvt cvta setp shl shr sub and or xor not selp neg abs min max div rem"
     " rcp sqrt rsqrt sin cos lg2 ex2 tanh mul24 mad24 sad popc clz bfind fns brev bfe bfi szext"
     " bmsk dp4a dp2a testp copysign set slct cnot lop3 shf prmt isspacep createpolicy vadd vsub"
     " vabsdiff vmin vmax vshl vshr vmad vset vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2"
     " vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4 "},
    {WG_PTX_RESULT | WG_PTX_READS, " ld ldu tex tld4 txq suld suq "},
    {WG_PTX_WRITES, " st sust discard "},
    {WG_PTX_RESULT | MEMORY, " atom "},
    {MEMORY, " red sured "},
    {WG_PTX_READS, " prefetch prefetchu applypriority "},
    {WG_PTX_BRANCHES, " bra brx "},
    {WG_PTX_ENDS, " ret exit trap "},
    {WG_PTX_CALLS, " call "},
    {WG_PTX_ORDERS, " membar fence nanosleep griddepcontrol "},
    {SYNC, " bar barrier setmaxnreg "},
    {WG_PTX_RESULT | WG_PTX_COOPERATES, " shfl vote match redux activemask elect mma movmatrix "},
    {WG_PTX_RESULT | WG_PTX_READS | WG_PTX_COOPERATES, " ldmatrix "},
    {WG_PTX_RESULT | WG_PTX_PINNED, " addc subc madc alloca stacksave "},
    {WG_PTX_PINNED, " stackrestore pmevent brkpt .branchtargets "},
};

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (const char *at = list; length && (at = memmem(at + 1, strlen(at + 1), word, length));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static const char *next_modifier(const char *at)
{
    return *at ? strchrnul(at + 1, '.') : at;
}

static bool has_any(const struct wg_ptx_statement *statement, const char *modifiers)
{
    for (const char *at = next_modifier(statement->text); *at; at = next_modifier(at))
        if (is_listed(modifiers, at + 1, (size_t)(next_modifier(at) - at - 1)))
            return true;
    return false;
}

bool wg_ptx_is(const struct wg_ptx_statement *statement, const char *opcode)
{
    size_t length = strlen(opcode);
    return statement->kind == WG_PTX_INSTRUCTION && !strncmp(statement->text, opcode, length) &&
           (statement->text[length] == '.' || !statement->text[length]);
}

bool wg_ptx_has(const struct wg_ptx_statement *statement, const char *modifier)
{
    size_t length = strlen(modifier);
    for (const char *at = next_modifier(statement->text); *at; at = next_modifier(at))
        if (!strncmp(at + 1, modifier, length) && at + 1 + length == next_modifier(at))
            return true;
    return false;
}

const char *wg_ptx_type(const struct wg_ptx_statement *statement)
{
    const char *dot = strrchr(statement->text, '.');
    return dot ? dot + 1 : "";
}

uint32_t wg_ptx_type_bits(const char *type)
{
    if (!*type || !strchr("bsuf", *type))
        return 0;
    const char *digits = type + (type[0] == 'b' && type[1] == 'f' ? 2 : 1);
    if (*digits < '1' || *digits > '9')
        return 0;
    char *end;
    unsigned long bits = strtoul(digits, &end, 10);
    return bits > 128 ? 0 : (uint32_t)bits * (end[0] == 'x' && end[1] == '2' ? 2 : 1);
}

static uint32_t effects_of_special(const char *name)
{
    static const char *const placed[] = {"%lane", "%warpid", "%smid", "%cluster", "%ncluster"};
    for (size_t i = 0; i < WG_COUNT(placed); i++)
        if (!strncmp(name, placed[i], strlen(placed[i])))
            return WG_PTX_COOPERATES;
    return !strncmp(name, "%clock", 6) || !strncmp(name, "%globaltimer", 12) ? WG_PTX_PINNED : 0;
}

uint32_t wg_ptx_classify(const struct wg_ptx_statement *statement)
{
    uint32_t effects = UNKNOWN;
    size_t length = (size_t)(next_modifier(statement->text) - statement->text);
    for (size_t i = 0; i < WG_COUNT(classes) && effects == UNKNOWN; i++)
        if (is_listed(classes[i].opcodes, statement->text, length))
            effects = classes[i].effects;
    bool returns = statement->term_count && statement->terms[0].before[0] == '(';
    if ((effects == SYNC && wg_ptx_has(statement, "red")) || (effects == WG_PTX_CALLS && returns))
        effects |= WG_PTX_RESULT;
    if (effects & MEMORY && has_any(statement, " volatile acquire release acq_rel mmio "))
        effects |= WG_PTX_ORDERS;
    if (wg_ptx_has(statement, "cc"))
        effects |= WG_PTX_PINNED;
    WG_PTX_EACH_TERM (term, statement)
        if (term->kind == WG_PTX_SYMBOL && term->text[0] == '%')
            effects |= effects_of_special(term->text);
    return effects;
}

bool wg_ptx_is_pure(const struct wg_ptx_statement *statement)
{
    return statement->effects == WG_PTX_RESULT;
}

bool wg_ptx_keeps_old(const struct wg_ptx_statement *statement, const struct wg_ptx_term *term)
{
    return term->text || wg_ptx_operand(statement, WG_PTX_GUARD) ||
           (statement->effects & UNKNOWN) == UNKNOWN;
}

static enum wg_ptx_space space_of(const struct wg_ptx_statement *statement)
{
    for (const char *at = next_modifier(statement->text); *at; at = next_modifier(at)) {
        enum wg_ptx_space space = wg_ptx_space_named(at + 1, (size_t)(next_modifier(at) - at - 1));
        if (space != WG_PTX_GENERIC)
            return space;
    }
    return WG_PTX_GENERIC;
}

/* cp.async names its destination's space first. Only its global side is of interest. */
static void decode_copy(const struct wg_ptx_statement *statement, struct wg_ptx_access *access)
{
    const struct wg_ptx_term *source = wg_ptx_operand(statement, 1);
    const struct wg_ptx_term *size = wg_ptx_operand(statement, 2);
    if (access->space == WG_PTX_GLOBAL || !wg_ptx_has(statement, "global") || !source)
        return;
    *access = (struct wg_ptx_access){.address = source, .space = WG_PTX_GLOBAL, .reads = true};
    if (!wg_ptx_has(statement, "bulk") && size && size->kind == WG_PTX_INTEGER)
        access->bytes = access->element_bytes = (uint32_t)size->value & 31;
}

bool wg_ptx_decode_access(const struct wg_ptx_statement *statement, struct wg_ptx_access *access)
{
    *access = (struct wg_ptx_access){.reads = statement->effects & WG_PTX_READS,
                                     .writes = statement->effects & WG_PTX_WRITES};
    if (!(statement->effects & MEMORY))
        return false;
    WG_PTX_EACH_TERM (term, statement)
        if (term->address && !access->address)
            access->address = term;
    if (!access->address)
        return false;
    access->space = space_of(statement);
    bool moves = wg_ptx_is(statement, "ld") || wg_ptx_is(statement, "st");
    if (moves || wg_ptx_is(statement, "ldu") || wg_ptx_is(statement, "atom") ||
        wg_ptx_is(statement, "red")) {
        uint32_t lanes = 1 + wg_ptx_has(statement, "v2") + 3 * wg_ptx_has(statement, "v4") +
                         7 * wg_ptx_has(statement, "v8");
        access->element_bytes = wg_ptx_type_bits(wg_ptx_type(statement)) / 8;
        access->bytes = access->element_bytes * lanes;
        access->plain = moves && access->bytes && !(statement->effects & WG_PTX_ORDERS) &&
                        !has_any(statement, " relaxed async bulk ");
    } else if (wg_ptx_is(statement, "cp")) {
        decode_copy(statement, access);
    } else if (wg_ptx_is(statement, "wmma")) {
        access->writes = wg_ptx_has(statement, "store");
    }
    return true;
}

bool wg_ptx_decode_index(const struct wg_ptx_term *term, enum wg_ptx_index *index, unsigned *axis)
{
    static const char *const names[WG_PTX_INDICES] = {"%tid.", "%ntid.", "%ctaid.", "%nctaid."};
    for (*index = 0; term->kind == WG_PTX_SYMBOL && *index < WG_PTX_INDICES; (*index)++) {
        size_t length = strlen(names[*index]);
        if (!strncmp(term->text, names[*index], length)) {
            *axis = (unsigned)(term->text[length] - 'x');
            return *axis < 3;
        }
    }
    return false;
}
