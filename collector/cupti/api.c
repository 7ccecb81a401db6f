#include "collector/cupti/api.h"

struct wg_cupti wg_cupti;

bool wg_cupti_load(const char *library)
{
    static const char *const names[] = {WG_CUPTI_FUNCTIONS(WG_VENDOR_NAME) NULL};
    return wg_vendor_load(library, names, &wg_cupti);
}
