#include "record/program.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"

static bool is_program(const char *path)
{
    struct stat status;
    const char *suffix = strrchr(path, '.');
    char start[4] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    /* On some file systems every file is executable. */
    bool is_code =
        size == sizeof start && (!memcmp(start, "\177ELF", 4) || !memcmp(start, "#!", 2));
    return (is_code && access(path, X_OK) == 0) || (suffix && strcmp(suffix, ".py") == 0);
}

static char *find_in(const char *folder, const char *name)
{
    WG_AUTO_FREE char *path =
        name[0] == '/' ? wg_format("%s", name) : wg_format("%s/%s", folder, name);
    return is_program(path) ? realpath(path, NULL) : NULL;
}

static char *find_on_path(const char *name)
{
    const char *path = getenv("PATH");
    WG_AUTO_FREE char *folders = wg_format("%s", path ? path : "");
    char *found = NULL;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));)
        found = find_in(folder[0] ? folder : ".", name);
    return found;
}

/* Word by word, as a program may have hundreds of megabytes. Profiles store it, so it never
 * changes.
 */
static uint64_t hash_file(const char *path)
{
    enum { WORDS = 1 << 13 };
    WG_AUTO_FREE uint64_t *words = wg_allocate(WORDS, sizeof *words);
    FILE *file = fopen(path, "rbe");
    uint64_t hash = WG_HASH_START;
    for (size_t size; file && (size = fread(words, 1, WORDS * sizeof *words, file)) > 0;) {
        for (size_t i = 0; i < size / sizeof *words; i++)
            hash = (hash ^ hash >> 32 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash = wg_hash(hash, words + size / sizeof *words, size % sizeof *words);
    }
    if (file)
        fclose(file);
    return hash;
}

struct wg_program wg_program_describe(char *const *argv, const char *folder)
{
    struct wg_program program = {(char **)argv,
                                 .folder = folder ? wg_format("%s", folder) : getcwd(NULL, 0)};
    size_t count = 0;
    while (argv[count])
        count++;
    while (!program.executable && count-- > 0)
        program.executable = count == 0 && !strchr(argv[0], '/')
                                 ? find_on_path(argv[0])
                                 : find_in(program.folder ? program.folder : ".", argv[count]);
    program.executable_hash = program.executable ? hash_file(program.executable) : 0;
    return program;
}

void wg_program_forget(struct wg_program *program)
{
    free(program->folder);
    free(program->executable);
    *program = (struct wg_program){0};
}

char *wg_command_line(char *const *argv)
{
    char *line = NULL;
    size_t size;
    FILE *out = open_memstream(&line, &size);
    for (char *const *word = argv; out && *word; word++) {
        const char *quote = !**word || strpbrk(*word, " \t\n\"'\\$`*?[]{}()<>|&;#~!") ? "'" : "";
        fprintf(out, "%s%s", word == argv ? "" : " ", quote);
        for (const char *at = *word; *at; at++)
            *at == '\'' ? fputs("'\\''", out) : fputc(*at, out);
        fputs(quote, out);
    }
    if (out)
        fclose(out);
    return line;
}
