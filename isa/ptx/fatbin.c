#include "isa/ptx/fatbin.h"

#include <lz4.h>
#include <string.h>
#include <zstd.h>

#include "base/memory.h"
#include "isa/ptx/module.h"

#define FATBIN_MAGIC 0xba55ed50u
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };

struct header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;
    uint32_t packed_bytes, options_offset, code_version, architecture, name_offset, name_bytes;
    uint64_t flags, reserved, unpacked_bytes;
};

bool wg_fatbin_open(const void *bytes, size_t size, struct wg_fatbin *fatbin)
{
    struct header header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    if (wg_span_fits(header.header_bytes, header.bytes, size))
        size = header.header_bytes + header.bytes;
    *fatbin = (struct wg_fatbin){bytes, header.header_bytes, size, false};
    return header.magic == FATBIN_MAGIC;
}

bool wg_fatbin_next(struct wg_fatbin *fatbin, struct wg_fatbin_entry *entry)
{
    struct entry_header header;
    if (!wg_span_fits(fatbin->at, sizeof header, fatbin->size))
        return false;
    memcpy(&header, fatbin->bytes + fatbin->at, sizeof header);
    size_t at = fatbin->at + header.header_bytes;
    fatbin->is_damaged =
        header.header_bytes < sizeof header || !wg_span_fits(at, header.bytes, fatbin->size);
    if (fatbin->is_damaged)
        return false;
    *entry = (struct wg_fatbin_entry){header.kind,  header.architecture, fatbin->bytes + at,
                                      header.bytes, header.packed_bytes, header.unpacked_bytes,
                                      header.flags};
    fatbin->at = at + header.bytes;
    return true;
}

struct wg_error *wg_fatbin_unpack(const struct wg_fatbin_entry *entry, char **bytes, size_t *size)
{
    const char *kind = entry->kind == WG_FATBIN_PTX ? "PTX" : "cubin";
    if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD))) {
        *bytes = wg_duplicate(entry->bytes, entry->size, 1);
        *size = entry->size;
        return NULL;
    }
    size_t packed = entry->packed_size, room = entry->unpacked_size;
    if (packed > entry->size || packed > WG_PTX_MAX_BYTES || room > WG_PTX_MAX_BYTES)
        return wg_error_create("the fatbin's %s is damaged or larger than %d MiB", kind,
                               WG_PTX_MAX_BYTES >> 20);
    WG_AUTO_FREE char *plain = wg_allocate(room + 1, 1);
    *size = entry->flags & FLAG_ZSTD
                ? ZSTD_decompress(plain, room, entry->bytes, packed)
                : (size_t)LZ4_decompress_safe(entry->bytes, plain, (int)packed, (int)room);
    if (*size > room)
        return wg_error_create("the fatbin's %s does not decompress", kind);
    *bytes = plain;
    plain = NULL;
    return NULL;
}
