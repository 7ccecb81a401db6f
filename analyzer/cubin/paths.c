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
    WG_AUTO_FREE char *plain = unescape(path);
    return resolve_dots(plain);
}
