#include "record/call_sites.h"

#include <string.h>
#include <sys/stat.h>

#include "analyzer/cubin/cubin.h"
#include "base/hash.h"
#include "base/memory.h"
#include "record/callers.h"

enum { LAUNCHES_TRIED = 64 };

struct wg_call_sites {
    const struct wg_run *run;
    struct wg_map *codes, *callers, *resolved;
    struct wg_notes files; /* Whose text is as it was when the program ran. */
};

struct resolved {
    struct wg_call_site site;
    char *api, *script;
};

struct wg_call_sites *wg_call_sites_create(const struct wg_run *run)
{
    return wg_duplicate(&(struct wg_call_sites){.run = run}, 1, sizeof(struct wg_call_sites));
}

/* Python stands for a byte that is no UTF-8 by U+DC00 plus the byte. */
static char *put_character(char *end, unsigned long code)
{
    if (code < 0x80 || (code >= 0xdc80 && code <= 0xdcff)) {
        *end++ = (char)(code & 0xff);
        return end;
    }
    int following = 1 + (code >= 0x800) + (code >= 0x10000);
    *end++ = (char)(0xff80 >> following | code >> 6 * following);
    while (following-- > 0)
        *end++ = (char)(0x80 | (code >> 6 * following & 0x3f));
    return end;
}

static char *unescape_script(const char *text)
{
    char *path = wg_allocate(strlen(text) + 1, 1), *end = path;
    while (*text) {
        size_t digits = *text != '\\'    ? 0
                        : text[1] == 'x' ? 2
                        : text[1] == 'u' ? 4
                        : text[1] == 'U' ? 8
                                         : 0;
        if (digits == 0 || strspn(text + 2, "0123456789abcdef") < digits) {
            *end++ = *text++;
            continue;
        }
        WG_AUTO_FREE char *number = wg_format("%.*s", (int)digits, text + 2);
        end = put_character(end, strtoul(number, NULL, 16));
        text += 2 + digits;
    }
    return path;
}

/* Without what the headers' macros add, as in __cudaLaunchKernel_ptsz and cublasSetVector_v2. */
static char *name_call(const char *api, const char *function)
{
    api += strspn(api, "_");
    const char *suffix = strstr(api, "_v2");
    suffix = suffix ? suffix : strstr(api, "_pt");
    return wg_format("%.*s%s%s", (int)(suffix ? (size_t)(suffix - api) : strlen(api)), api,
                     function ? " in " : "", function ? function : "");
}

static void keep_file(struct wg_call_sites *sites, const char *path, int64_t read_s)
{
    struct stat status;
    if (stat(path, &status) || status.st_mtime <= read_s)
        wg_notes_add(&sites->files, "%s", path);
}

static const struct wg_caller *caller_of(struct wg_call_sites *sites, uint32_t process,
                                         uint32_t stack, const char *kernel)
{
    uint64_t key = wg_hash((uint64_t)process << 32 | stack, &kernel, sizeof kernel);
    struct wg_caller *known = wg_map_find(sites->callers, key);
    if (known)
        return known;
    struct wg_caller caller =
        wg_caller_find(&sites->codes, &sites->run->hosts[process], stack, kernel);
    if (caller.file)
        keep_file(sites, caller.file, caller.built_s);
    wg_map_add(&sites->callers, key, known = wg_duplicate(&caller, 1, sizeof caller));
    return known;
}

static struct resolved resolve(struct wg_call_sites *sites, uint32_t process,
                               const struct wg_spool_site *site, const char *kernel)
{
    struct wg_map *labels = sites->run->hosts[process].labels;
    const struct wg_caller *caller = caller_of(sites, process, site->stack, kernel);
    const char *script = wg_map_find(labels, site->script);
    const char *api = caller->api ? caller->api : wg_map_find(labels, site->api);
    struct resolved resolved = {.site = {.file = caller->file,
                                         .line = caller->line,
                                         .nvtx_range = wg_map_find(labels, site->range)}};
    if (!caller->file && script && site->script_line > 0) {
        resolved.site.file = resolved.script = unescape_script(script);
        resolved.site.line = site->script_line;
        keep_file(sites, resolved.script, INT64_MAX);
    }
    if (api)
        resolved.site.api = resolved.api =
            name_call(api, resolved.site.file ? NULL : caller->function);
    return resolved;
}

static const struct wg_call_site *find(struct wg_call_sites *sites, uint32_t process,
                                       const struct wg_spool_site *site, const char *kernel)
{
    uint64_t key = wg_hash(WG_HASH_START, &process, sizeof process);
    key = wg_hash(wg_hash(key, site, sizeof *site), &kernel, sizeof kernel);
    struct resolved *known = wg_map_find(sites->resolved, key);
    if (!known) {
        struct resolved resolved = resolve(sites, process, site, kernel);
        wg_map_add(&sites->resolved, key, known = wg_duplicate(&resolved, 1, sizeof resolved));
    }
    return &known->site;
}

const struct wg_call_site *wg_call_site_of(struct wg_call_sites *sites, uint32_t process,
                                           const struct wg_spool_site *site)
{
    return find(sites, process, site, NULL);
}

const struct wg_call_site *wg_call_site_of_class(struct wg_call_sites *sites,
                                                 const struct wg_launch_class *class)
{
    const struct wg_call_site *site = NULL;
    for (size_t i = 0; i < class->launch_count && i < LAUNCHES_TRIED && !(site && site->file);
         i++) {
        const struct wg_run_launch *launch = &class->launches[i];
        const struct wg_spool_host_call *call =
            wg_map_find(sites->run->hosts[launch->process].calls, launch->call->correlation);
        if (call)
            site = find(sites, launch->process, &call->site, class->shape->code->name);
    }
    return site;
}

static void destroy_resolved(void *value)
{
    struct resolved *resolved = value;
    free(resolved->api);
    free(resolved->script);
    free(resolved);
}

void wg_call_sites_finish(struct wg_call_sites *sites, struct wg_writer *writer,
                          struct wg_source_search *search)
{
    for (size_t i = 0; i < sites->files.count; i++)
        wg_write_source_once(writer, &(struct wg_source_file){.path = sites->files.items[i]},
                             search);
    wg_notes_clear(&sites->files);
    wg_map_clear(&sites->resolved, destroy_resolved);
    wg_map_clear(&sites->callers, free);
    wg_callers_clear(&sites->codes);
    free(sites);
}
