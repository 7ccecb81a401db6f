#include "base/probe_code.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

void wg_probe_kernel_name(const struct wg_probe *probe, char name[WG_PROBE_NAME_BYTES])
{
    static const char *const plain_names[WG_PROBE_KIND_COUNT] = {[WG_PROBE_EMPTY] = "empty",
                                                                 [WG_PROBE_LOCAL] = "local_array",
                                                                 [WG_PROBE_OPERANDS] = "operands",
                                                                 [WG_PROBE_MIXED] = "mixed"};
    const char *plain = probe->kind < WG_PROBE_KIND_COUNT ? plain_names[probe->kind] : NULL;
    if (plain)
        snprintf(name, WG_PROBE_NAME_BYTES, "_Z%zu%s18wg_probe_arguments", strlen(plain), plain);
    else if (probe->loads + probe->stores > 0)
        snprintf(name, WG_PROBE_NAME_BYTES,
                 "_Z6streamILi%hhuELi%hhuELi%hhuELi%hhuEEv18wg_probe_arguments",
                 (uint8_t)probe->kind, (uint8_t)probe->loads, (uint8_t)probe->stores,
                 (uint8_t)(probe->width_bytes / 4));
    else
        snprintf(name, WG_PROBE_NAME_BYTES, "_Z7computeILi%uELi%uEEv18wg_probe_arguments",
                 probe->kind, probe->work);
}

void wg_probe_code_add(struct wg_probe_code *code, const struct wg_probe *probe,
                       const void *instructions, uint32_t bytes)
{
    char name[WG_PROBE_NAME_BYTES];
    wg_probe_kernel_name(probe, name);
    size_t size = code->size + strlen(name) + 1 + sizeof bytes + bytes;
    unsigned char *all = wg_allocate(size, 1), *at = all;
    if (code->size)
        at = mempcpy(at, code->bytes, code->size);
    at = mempcpy(at, name, strlen(name) + 1);
    memcpy(mempcpy(at, &bytes, sizeof bytes), instructions, bytes);
    free(code->bytes);
    code->bytes = all;
    code->size = size;
}

const unsigned char *wg_probe_code_find(const struct wg_probe_code *code,
                                        const struct wg_probe *probe, size_t *bytes)
{
    char name[WG_PROBE_NAME_BYTES];
    wg_probe_kernel_name(probe, name);
    for (size_t at = 0; at < code->size;) {
        const char *own = (const char *)code->bytes + at;
        uint32_t length;
        at += strnlen(own, code->size - at) + 1 + sizeof length;
        if (at > code->size)
            break;
        memcpy(&length, code->bytes + at - sizeof length, sizeof length);
        if (length <= code->size - at && strcmp(own, name) == 0) {
            *bytes = length;
            return code->bytes + at;
        }
        at += length;
    }
    *bytes = 0;
    return NULL;
}
