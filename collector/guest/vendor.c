#include "collector/guest/vendor.h"

#include <dlfcn.h>

#include "collector/guest/spool_writer.h"

bool wg_vendor_load(const char *library, const char *const *names, void *functions)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        wg_spool_fail("cannot load %s", dlerror());
        return false;
    }
    for (void **function = functions; *names; names++, function++) {
        *function = dlsym(handle, *names);
        if (!*function) {
            wg_spool_fail("%s is too old: it lacks %s", library, *names);
            return false;
        }
    }
    return true;
}

void *wg_vendor_find(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *function = handle ? dlsym(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    return function;
}

bool wg_vendor_is_loaded(const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        dlclose(handle);
    return handle != NULL;
}
