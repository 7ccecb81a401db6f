#include "base/folders.h"

#include "base/memory.h"

char *wg_user_folder(const char *variable, const char *usual)
{
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && *base)
        return wg_format("%s/warpgauge", base);
    return wg_format("%s/%s/warpgauge", home ? home : ".", usual);
}
