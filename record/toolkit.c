#include "record/toolkit.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/notes.h"
#include "record/toolkit_version.h"
#include "replay/job.h"

#ifndef WG_HAVE_CUDA
#define WG_CUPTI_SONAME "libcupti.so"
#define WG_CUDA_MAJOR 0
#define WG_CUDA_MINOR 0
#define WG_BUILD_TOOLKIT "/usr"
#define WG_BUILD_SANITIZER ""
#endif

enum { OLDEST_DRIVER = 12020, BUILD_VERSION = WG_CUDA_MAJOR * 1000 + WG_CUDA_MINOR * 10 };

static const struct {
    const char *title, *variable, *file, *package, *conda_package;
    const char *folders[4]; /* Below a toolkit's root. */
} libraries[] = {
    [WG_LIBRARY_CUPTI] = {"CUPTI",
                          "WARPGAUGE_CUPTI",
                          WG_CUPTI_SONAME,
                          "cuda-cupti",
                          "cuda-cupti",
                          {"lib64", "extras/CUPTI/lib64", "lib", "lib/x86_64-linux-gnu"}},
    [WG_LIBRARY_SANITIZER] = {"the Sanitizer API",
                              "WARPGAUGE_SANITIZER",
                              "libsanitizer-public.so",
                              "cuda-sanitizer",
                              "cuda-sanitizer-api",
                              {"compute-sanitizer", "lib64", "lib",
                               "lib/nvidia-cuda-toolkit/compute-sanitizer"}},
};

struct wg_error *wg_driver_version(int *version)
{
    if (WG_CUDA_MAJOR == 0)
        return wg_error_create(
            "this warpgauge was built without CUDA, so it can only read profiles");
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NODELETE);
    int (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
    bool has_answered = get_version && get_version(version) == 0;
    if (driver)
        dlclose(driver);
    if (!has_answered)
        return wg_error_create("no NVIDIA driver is installed, so there is no GPU to use; profile "
                               "on a machine with one, and report anywhere");
    if (*version / 1000 < WG_CUDA_MAJOR)
        return wg_error_create("the NVIDIA driver supports CUDA %d, but warpgauge was built for "
                               "%d; update the driver, or build with an older toolkit",
                               *version / 1000, WG_CUDA_MAJOR);
    if (*version < OLDEST_DRIVER)
        return wg_error_create(
            "the NVIDIA driver supports CUDA %d.%d, but warpgauge needs %d.%d; update the driver",
            *version / 1000, *version % 1000 / 10, OLDEST_DRIVER / 1000, OLDEST_DRIVER % 1000 / 10);
    return NULL;
}

/* A path below the folder that holds this warpgauge's bin, or NULL. */
static char *below_prefix(const char *folder, const char *name)
{
    WG_AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    return self ? wg_format("%s/%s/%s", dirname(dirname(self)), folder, name) : NULL;
}

struct wg_error *wg_find_installed(enum wg_installed_part part, char **path)
{
    static const char *const names[WG_PARTS] = {"libwarpgauge-cupti.so", "libwarpgauge-trace.so",
                                                "libwarpgauge-nvtx.so", WG_REPLAY_PROGRAM};
    WG_AUTO_FREE char *expected = below_prefix("lib/warpgauge", names[part]);
    if (!expected)
        return wg_error_from_errno("cannot tell where warpgauge is installed");
    if (access(expected, R_OK))
        return wg_error_from_errno("warpgauge is not wholly installed; install it again: %s",
                                   expected);
    *path = wg_format("%s", expected);
    return NULL;
}

static void add_roots_on_path(struct wg_notes *roots)
{
    const char *path = getenv("PATH");
    WG_AUTO_FREE char *folders = wg_format("%s", path ? path : "");
    for (char *rest = folders, *folder; (folder = strtok_r(rest, ":", &rest));) {
        WG_AUTO_FREE char *nvcc = wg_format("%s/nvcc", folder);
        WG_AUTO_FREE char *real = realpath(nvcc, NULL);
        if (real)
            wg_notes_add(roots, "%s", dirname(dirname(real)));
    }
}

static struct wg_notes toolkit_roots(void)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
    struct wg_notes roots = {0};
    for (size_t i = 0; i < WG_COUNT(variables); i++) {
        const char *root = getenv(variables[i]);
        if (root && root[0])
            wg_notes_add(&roots, "%s", root);
    }
    add_roots_on_path(&roots);
    glob_t usual = {0};
    glob("{/usr/local/cuda*,/opt/cuda}", GLOB_BRACE, NULL, &usual);
    for (size_t i = 0; i < usual.gl_pathc; i++)
        wg_notes_add(&roots, "%s", usual.gl_pathv[i]);
    globfree(&usual);
    wg_notes_add(&roots, "%s", WG_BUILD_TOOLKIT);
    return roots;
}

char *wg_find_toolkit(int driver_version, int *version)
{
    struct wg_notes roots = toolkit_roots();
    char *found = NULL;
    for (size_t i = 0; !found && i < roots.count; i++) {
        *version = wg_toolkit_version(roots.items[i], "cuda-nvcc-tools");
        if (*version > 0 && *version <= driver_version && *version / 1000 == WG_CUDA_MAJOR)
            found = realpath(roots.items[i], NULL);
    }
    wg_notes_clear(&roots);
    return found;
}

static char *find_below(enum wg_vendor_library library, const char *root)
{
    char *found = NULL;
    for (size_t i = 0; !found && i < WG_COUNT(libraries[library].folders); i++) {
        WG_AUTO_FREE char *path =
            wg_format("%s/%s/%s", root, libraries[library].folders[i], libraries[library].file);
        found = realpath(path, NULL);
    }
    return found;
}

struct search {
    int driver_version;
    int too_new;           /* The version of a library that was passed over, or 0. */
    char *found, *undated; /* The first that suits, and the first whose version is not known. */
};

/* Takes over `path`, which may be NULL. */
static void consider(struct search *search, char *path, int version)
{
    char **place = version ? &search->found : &search->undated;
    if (path && version > search->driver_version)
        search->too_new = version;
    else if (!*place && (version == 0 || version / 1000 == WG_CUDA_MAJOR))
        *place = path;
    if (*place != path)
        free(path);
}

static struct search search_for(enum wg_vendor_library library, int driver_version)
{
    struct search search = {.driver_version = driver_version};
    struct wg_notes roots = toolkit_roots();
    for (size_t i = 0; !search.found && i < roots.count; i++)
        consider(&search, find_below(library, roots.items[i]),
                 wg_toolkit_version(roots.items[i], libraries[library].conda_package));
    wg_notes_clear(&roots);
    if (library == WG_LIBRARY_SANITIZER) {
        /* Where its toolkit lacks the library, a build links this folder to the one it fetched. */
        WG_AUTO_FREE char *own =
            below_prefix("lib/warpgauge-sanitizer-api", libraries[library].file);
        consider(&search, own ? realpath(own, NULL) : NULL, BUILD_VERSION);
        consider(&search, realpath(WG_BUILD_SANITIZER, NULL), BUILD_VERSION);
    }
    return search;
}

struct wg_error *wg_find_vendor_library(enum wg_vendor_library library, int driver_version,
                                        char **path)
{
    const char *variable = libraries[library].variable, *named = getenv(variable);
    if (named && named[0]) {
        *path = realpath(named, NULL);
        return *path ? NULL : wg_error_from_errno("%s names %s", variable, named);
    }
    struct search search = search_for(library, driver_version);
    int too_new = search.too_new;
    /* One of unknown version may be the very one that is too new, reached by another way. */
    *path = search.found || too_new ? search.found : search.undated;
    if (*path != search.undated)
        free(search.undated);
    if (*path)
        return NULL;
    if (too_new)
        return wg_error_create(
            "%s of CUDA %d.%d is newer than the driver (%d.%d), and would crash "
            "the program; update the driver, or set CUDA_HOME to an older toolkit",
            libraries[library].title, too_new / 1000, too_new % 1000 / 10, driver_version / 1000,
            driver_version % 1000 / 10);
    return wg_error_create("cannot find %s (%s) in a CUDA %d toolkit; install NVIDIA's package %s, "
                           "or set CUDA_HOME to the toolkit, or %s to the file",
                           libraries[library].title, libraries[library].file, WG_CUDA_MAJOR,
                           libraries[library].package, variable);
}

char *wg_find_ptxas_for(int driver_version)
{
    int version;
    WG_AUTO_FREE char *root = wg_find_toolkit(driver_version, &version);
    WG_AUTO_FREE char *path = root ? wg_format("%s/bin/ptxas", root) : NULL;
    return path && access(path, X_OK) == 0 ? wg_format("%s", path) : NULL;
}

char *wg_find_ptxas(void)
{
    int driver_version = 0;
    wg_error_destroy(wg_driver_version(&driver_version));
    return wg_find_ptxas_for(driver_version);
}
