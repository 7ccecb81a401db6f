#include "collector/trace/api.h"

#include <stddef.h>

struct wg_sanitizer wg_sanitizer;

bool wg_sanitizer_load(const char *library)
{
    static const char *const names[] = {WG_SANITIZER_FUNCTIONS(WG_VENDOR_NAME) NULL};
    return wg_vendor_load(library, names, &wg_sanitizer);
}
