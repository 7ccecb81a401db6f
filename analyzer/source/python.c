#include "analyzer/source/python.h"

#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"

enum wg_language wg_language_of(const char *mangled, const struct wg_frame *definition)
{
    /* Numba's names carry its version as a tag. */
    if (fnmatch("_ZN*B[2-9]v[0-9]*", mangled, 0) == 0)
        return WG_NUMBA;
    return definition->file && fnmatch("*.py", definition->file, 0) == 0 ? WG_TRITON : WG_CUDA;
}

/* UINT64_MAX for one that is absent or of another size. */
static uint64_t word_at(const struct wg_arguments *arguments, size_t index)
{
    uint64_t word = UINT64_MAX;
    if (index < arguments->count && arguments->layout[index].size == sizeof word)
        memcpy(&word, arguments->bytes + arguments->layout[index].offset, sizeof word);
    return word;
}

/* An array is two nulls, its length, its item size and its data; and then its shape and strides. */
static size_t arguments_of_array(const struct wg_arguments *arguments, size_t first)
{
    enum { LENGTH = 2, HEAD = 5, MOST_DIMENSIONS = 32 };
    uint64_t product = 1, length = word_at(arguments, first + LENGTH);
    if (word_at(arguments, first) != 0 || word_at(arguments, first + 1) != 0)
        return 0;
    for (size_t dimensions = 1; dimensions <= MOST_DIMENSIONS; dimensions++) {
        product *= word_at(arguments, first + HEAD + dimensions - 1);
        uint64_t next = word_at(arguments, first + HEAD + dimensions);
        if (product == length && next != UINT64_MAX &&
            (next != 1 || word_at(arguments, first + LENGTH + 1) == 1))
            return HEAD + 2 * dimensions;
    }
    return 0;
}

size_t wg_numba_parameter(const struct wg_arguments *arguments, size_t argument)
{
    size_t parameter = 0;
    for (size_t first = 0;; parameter++) {
        size_t count = arguments_of_array(arguments, first);
        first += count ? count : 1;
        if (first > argument)
            return parameter;
    }
}

/* Just past the bracket that opens the parameters, or NULL. Decorators may come first. */
static const char *find_parameters(const char *at, uint32_t line)
{
    enum { FURTHEST_LINES = 16 };
    for (uint64_t now = 1; *at && now <= (uint64_t)line + FURTHEST_LINES; now++) {
        const char *start = at + strspn(at, " \t");
        at += strcspn(at, "\n");
        at += *at != '\0';
        if (now >= line && strncmp(start, "def ", strlen("def ")) == 0)
            return start[strcspn(start, "(\n")] == '(' ? start + strcspn(start, "(") + 1 : NULL;
    }
    return NULL;
}

static const char *skip_blanks(const char *at)
{
    while (*(at += strspn(at, " \t\r\n")) == '#')
        at += strcspn(at, "\n");
    return at;
}

char *wg_python_parameter_name(const char *source, uint32_t line, size_t index)
{
    enum { LONGEST_NAME_BYTES = 40 };
    for (const char *at = find_parameters(source, line);
         at && *(at = skip_blanks(at)) && !strchr(")*", *at); at++) {
        const char *name = at;
        size_t length = strcspn(name, " \t\r\n:=,)#");
        for (int depth = 0; *at && (depth > 0 || !strchr(",)", *at)); at = skip_blanks(at + 1))
            depth += (strchr("([", *at) != NULL) - (strchr(")]", *at) != NULL);
        if (!memmem(name, at - name, "constexpr", strlen("constexpr")) && index-- == 0)
            return length > 0 && length <= LONGEST_NAME_BYTES ? wg_format("%.*s", (int)length, name)
                                                              : NULL;
        if (*at != ',')
            break;
    }
    return NULL;
}
