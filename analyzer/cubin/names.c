#include "analyzer/cubin/names.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* Each back-reference can double a demangled name, and the demangler has no limit of its own. It
 * refuses names beyond about 1 KiB, which leaves room for some 200 of them. */
static bool may_explode(const char *mangled)
{
    enum { MAX_DOUBLINGS = 1 << 22 };
    double weight = 1;
    for (const char *at = mangled; (at = strchr(at, 'I')); at++) {
        /* Growth needs a template whose arguments refer back more than once. */
        size_t references = 0;
        for (const char *next = at + 1; *next && *next != 'I'; next++) {
            size_t digits = strspn(next + 1, "0123456789ABCDEFGHJKLMNOPQRSTUVWXYZ");
            references += (*next == 'S' || *next == 'T') && digits <= 2 && next[1 + digits] == '_';
        }
        weight *= references > 1 ? references : 1;
    }
    return weight > MAX_DOUBLINGS;
}

static int nesting_change(char c)
{
    return (strchr("<([{", c) != NULL) - (strchr(">)]}", c) != NULL);
}

static void drop_parameters(char *name)
{
    size_t end = strlen(name);
    if (end == 0 || name[end - 1] != ')')
        return;
    for (int depth = 0; end-- > 0;) {
        depth += (name[end] == ')') - (name[end] == '(');
        if (depth == 0) {
            name[end ? end : strlen(name)] = '\0';
            return;
        }
    }
}

/* For a name that is too long to demangle: its scopes and function in plain, then the rest. */
static char *demangle_head(const char *mangled)
{
    enum { LONGEST_HEAD = 512 };
    bool is_nested = mangled[2] == 'N';
    const char *rest = mangled + 2 + is_nested;
    for (char *end = NULL; *rest >= '1' && *rest <= '9' && (is_nested || !end);) {
        size_t length = strtoul(rest, &end, 10);
        if (length > LONGEST_HEAD || strnlen(end, length) < length)
            break;
        rest = end + length;
    }
    WG_AUTO_FREE char *head =
        wg_format("%.*s%s", (int)MIN(rest - mangled, LONGEST_HEAD), mangled, is_nested ? "E" : "");
    int status;
    WG_AUTO_FREE char *name = *rest == 'I' ? __cxa_demangle(head, NULL, NULL, &status) : NULL;
    return name ? wg_format("%s<%s>", name, rest + 1) : wg_format("%s", mangled);
}

/* Numba puts its options in such tags. */
static void drop_abi_tags(char *name)
{
    char *kept = name;
    for (const char *at = name, *end; *at;) {
        if (strncmp(at, "[abi:", strlen("[abi:")) == 0 && (end = strchr(at, ']')))
            at = end + 1;
        else
            *kept++ = *at++;
    }
    *kept = '\0';
}

char *wg_demangle(const char *mangled)
{
    if (strncmp(mangled, "_Z", 2) != 0)
        return wg_format("%s", mangled);
    int status;
    WG_AUTO_FREE char *name =
        may_explode(mangled) ? NULL : __cxa_demangle(mangled, NULL, NULL, &status);
    if (!name)
        return demangle_head(mangled);
    drop_parameters(name);
    drop_abi_tags(name);
    /* The return type, which only templates have, ends at the last space outside all brackets. */
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += nesting_change(*at);
        if (*at == ' ' && depth == 0 && at[1] && at > name && at[-1] != ')')
            start = at + 1;
    }
    return wg_format("%s", start);
}

static size_t shared_prefix(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* Moves back to the start of a UTF-8 character. */
static size_t character_start(const char *text, size_t at)
{
    for (int step = 0; step < 3 && at > 0 && (text[at] & 0xc0) == 0x80; step++)
        at--;
    return at;
}

/* `differs` is where the name first departs from the most similar one. */
static char *shorten(const char *name, size_t differs, size_t room)
{
    enum { HEAD = 26, DOTS = 3, CONTEXT = 8 };
    size_t length = strlen(name);
    if (length <= room)
        return wg_format("%s", name);
    if (differs + CONTEXT <= room - DOTS)
        return wg_format("%.*s...", (int)character_start(name, room - DOTS), name);
    int head = (int)character_start(name, HEAD);
    /* Keep three bytes for a character that the cut would split. */
    size_t tail = room - HEAD - DOTS - 3;
    if (length - tail + CONTEXT <= differs || length - differs <= tail - CONTEXT)
        return wg_format("%.*s...%s", head, name, name + character_start(name, length - tail));
    size_t from = character_start(name, differs - CONTEXT);
    size_t to = character_start(name, from + tail - DOTS);
    return wg_format("%.*s...%.*s...", head, name, (int)(to - from), name + from);
}

struct entry {
    const char *name;
    char *label;
    size_t index, differs;
};

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

static int compare_labels(const void *left, const void *right)
{
    int order = strcmp(((const struct entry *)left)->label, ((const struct entry *)right)->label);
    return order ? order : compare_names(left, right);
}

/* Entries are sorted by name, so the most similar name is a neighbour. */
static void find_differences(struct entry *entries, size_t count)
{
    size_t before = 0;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && compare_names(&entries[first], &entries[end]) == 0;)
            end++;
        size_t after = end < count ? shared_prefix(entries[first].name, entries[end].name) : 0;
        for (size_t i = first; i < end; i++)
            entries[i].differs = before > after ? before : after;
        before = after;
    }
}

/* Numbers the names that still share a label. Returns whether there were any. */
static bool number_clashes(struct entry *entries, size_t count, size_t *last_number)
{
    bool found = false;
    qsort(entries, count, sizeof *entries, compare_labels);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && strcmp(entries[first].label, entries[end].label) == 0;)
            end++;
        if (compare_names(&entries[first], &entries[end - 1]) == 0)
            continue;
        found = true;
        for (size_t i = first; i < end; i++) {
            *last_number += i == first || compare_names(&entries[i - 1], &entries[i]) != 0;
            WG_AUTO_FREE char *suffix = wg_format(" #%zu", *last_number);
            WG_AUTO_FREE char *stem =
                shorten(entries[i].name, entries[i].differs, WG_LABEL_BYTES - strlen(suffix));
            free(entries[i].label);
            entries[i].label = wg_format("%s%s", stem, suffix);
        }
    }
    return found;
}

char **wg_labels_create(const char *const *names, size_t count)
{
    WG_AUTO_FREE struct entry *entries = wg_allocate(count, sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct entry){.name = names[i], .index = i};
    qsort(entries, count, sizeof *entries, compare_names);
    find_differences(entries, count);
    for (size_t i = 0; i < count; i++)
        entries[i].label = shorten(entries[i].name, entries[i].differs, WG_LABEL_BYTES);
    for (size_t number = 0; number_clashes(entries, count, &number);)
        continue;
    char **labels = wg_allocate(count, sizeof *labels);
    for (size_t i = 0; i < count; i++)
        labels[entries[i].index] = entries[i].label;
    return labels;
}
