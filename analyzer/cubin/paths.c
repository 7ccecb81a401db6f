#include "analyzer/cubin/paths.h"

#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"

bool wg_path_is_toolkit(const char *path)
{
    static const char *const places[] = {
        "*/targets/*-linux/include/*",
        "*/cuda/include/*",
        "*/cuda-[0-9]*/include/*",
        "*/cuda/[0-9]*/include/*",
        "*/bin/../include/*",
        "*/include/c++/*",
        "*/include/cccl/*",
        "/usr/include/*",
        "*/lib/gcc/*/include/*",
        "*-packages/nvidia/*",
        "*-packages/cupy/_core/include/*",
        "*-packages/numba/*",
        "*-packages/numba_cuda/*",
        "*/triton/language/*",
        "*__nv_nvrtc_builtin_header.h",
    };
    for (size_t i = 0; i < WG_COUNT(places); i++)
        if (fnmatch(places[i], path, 0) == 0)
            return true;
    return false;
}

/* The compiler writes a path as it would a string in C. */
static char *unescape(const char *text)
{
    static const char letters[] = "abfnrtv\\\"'", meanings[] = "\a\b\f\n\r\t\v\\\"'";
    char *plain = wg_allocate(strlen(text) + 1, 1), *end = plain;
    while (*text) {
        const char *letter = *text == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
        if (letter) {
            *end++ = meanings[letter - letters];
            text += 2;
        } else if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
            *end++ = (char)((text[1] - '0') * 64 + (text[2] - '0') * 8 + (text[3] - '0'));
            text += 4;
        } else {
            *end++ = *text++;
        }
    }
    return plain;
}

/* Whether an escaped text ends within a character of UTF-8, or within an escaped backslash. */
static bool ends_too_early(const char *escaped, size_t length)
{
    size_t backslashes = 0;
    while (backslashes < length && escaped[length - 1 - backslashes] == '\\')
        backslashes++;
    if (backslashes > 0)
        return backslashes % 2;
    WG_AUTO_FREE char *text = wg_format("%.*s", (int)length, escaped), *plain = unescape(text);
    size_t size = strlen(plain), following = 0;
    while (following < size && (plain[size - 1 - following] & 0xc0) == 0x80)
        following++;
    unsigned char lead = following < size ? plain[size - 1 - following] : 0;
    return following < (size_t)(lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
}

/* The compiler parts a file's name from its folder at the last slash or backslash, even that of an
 * escape, and libdw joins them with a slash. The caller frees the result. */
static char *rejoin_escape(const char *path)
{
    char *joined = wg_format("%s", path), *slash = strrchr(joined, '/');
    if (slash && ends_too_early(joined, slash - joined) &&
        (slash[-1] == '\\' || strspn(slash + 1, "01234567") >= 3))
        *slash = '\\';
    return joined;
}

/* Resolves ".", ".." and "//" by the text alone, since the file may be on another machine. */
static char *resolve_dots(const char *path)
{
    char *tidy = wg_allocate(strlen(path) + 1, 1);
    size_t length = 0;
    if (*path == '/')
        tidy[length++] = '/';
    size_t kept = length; /* The root, or leading "..", which nothing removes. */
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        bool is_up = size == 2 && path[0] == '.' && path[1] == '.';
        if (is_up && length > kept) {
            while (length > kept && tidy[--length] != '/')
                continue;
        } else if (size > 1 || (size == 1 && *path != '.')) {
            if (length > 0 && tidy[length - 1] != '/')
                tidy[length++] = '/';
            memcpy(tidy + length, path, size);
            length += size;
            kept = is_up ? length : kept;
        }
    }
    tidy[length] = '\0';
    return tidy;
}

char *wg_path_tidy(const char *path)
{
    WG_AUTO_FREE char *joined = rejoin_escape(path), *plain = unescape(joined);
    return resolve_dots(plain);
}
