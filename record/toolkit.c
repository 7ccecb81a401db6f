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
#include "replay/job.h"

#ifndef WG_HAVE_CUDA
#define WG_CUPTI_SONAME "libcupti.so"
#define WG_CUDA_MAJOR 0
#define WG_BUILD_TOOLKIT "/usr"
#define WG_BUILD_SANITIZER ""
#endif

static const struct {
    const char *title, *variable, *file, *package;
    const char *folders[4]; /* Below a toolkit's root. */
} libraries[] = {
    [WG_LIBRARY_CUPTI] = {"CUPTI",
                          "WARPGAUGE_CUPTI",
                          WG_CUPTI_SONAME,
                          "cuda-cupti",
                          {"lib64", "extras/CUPTI/lib64", "lib", "lib/x86_64-linux-gnu"}},
    [WG_LIBRARY_SANITIZER] = {"the Sanitizer API",
                              "WARPGAUGE_SANITIZER",
                              "libsanitizer-public.so",
                              "cuda-sanitizer",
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
    return NULL;
}

struct wg_error *wg_find_installed(enum wg_installed_part part, char **path)
{
    static const char *const names[WG_PARTS] = {"libwarpgauge-cupti.so", "libwarpgauge-trace.so",
                                                "libwarpgauge-nvtx.so", WG_REPLAY_PROGRAM};
    WG_AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return wg_error_from_errno("cannot tell where warpgauge is installed");
    WG_AUTO_FREE char *expected =
        wg_format("%s/lib/warpgauge/%s", dirname(dirname(self)), names[part]);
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

/* As the driver counts it; 0 if the toolkit has no headers. */
static int toolkit_version(const char *root)
{
    static const char definition[] = "#define CUDA_VERSION ";
    WG_AUTO_FREE char *path = wg_format("%s/include/cuda.h", root), *line = NULL;
    FILE *header = fopen(path, "re");
    size_t capacity = 0;
    long version = 0;
    while (header && version == 0 && getline(&line, &capacity, header) > 0)
        if (strncmp(line, definition, strlen(definition)) == 0)
            version = strtol(line + strlen(definition), NULL, 10);
    if (header)
        fclose(header);
    return (int)version;
}

char *wg_find_toolkit(int driver_version, int *version)
{
    struct wg_notes roots = toolkit_roots();
    char *found = NULL;
    for (size_t i = 0; !found && i < roots.count; i++) {
        *version = toolkit_version(roots.items[i]);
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
    /* The build fetches this library where its toolkit lacks it. */
    if (!found && library == WG_LIBRARY_SANITIZER && strcmp(root, WG_BUILD_TOOLKIT) == 0)
        found = realpath(WG_BUILD_SANITIZER, NULL);
    return found;
}

struct wg_error *wg_find_vendor_library(enum wg_vendor_library library, int driver_version,
                                        char **path)
{
    const char *variable = libraries[library].variable, *named = getenv(variable);
    if (named && named[0]) {
        *path = realpath(named, NULL);
        return *path ? NULL : wg_error_from_errno("%s names %s", variable, named);
    }
    struct wg_notes roots = toolkit_roots();
    int too_new = 0;
    *path = NULL;
    for (size_t i = 0; !*path && i < roots.count; i++) {
        WG_AUTO_FREE char *found = find_below(library, roots.items[i]);
        int version = found ? toolkit_version(roots.items[i]) : 0;
        if (version > driver_version)
            too_new = version;
        else if (found && (version == 0 || version / 1000 == WG_CUDA_MAJOR))
            *path = wg_format("%s", found);
    }
    wg_notes_clear(&roots);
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

char *wg_find_ptxas(void)
{
    int driver_version = 0, version;
    wg_error_destroy(wg_driver_version(&driver_version));
    WG_AUTO_FREE char *root = wg_find_toolkit(driver_version, &version);
    WG_AUTO_FREE char *path = root ? wg_format("%s/bin/ptxas", root) : NULL;
    return path && access(path, X_OK) == 0 ? wg_format("%s", path) : NULL;
}
