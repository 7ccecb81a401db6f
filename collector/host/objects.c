#include "collector/host/objects.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/map.h"
#include "collector/guest/spool_writer.h"
#include "collector/host/labels.h"

struct search {
    struct wg_spool_return *returns;
    size_t count;
};

static struct wg_map *ids;
static uint32_t object_count;

/* The executable has an empty name. */
static uint32_t identify(const char *name)
{
    uint64_t key = wg_hash(WG_HASH_START, name, strlen(name));
    uintptr_t id = (uintptr_t)wg_map_find(ids, key);
    if (id)
        return id;
    static char path[PATH_MAX];
    struct stat status;
    bool exists = realpath(*name ? name : "/proc/self/exe", path) && stat(path, &status) == 0;
    id = ++object_count;
    struct wg_spool_object object = {id, wg_label(exists ? path : name),
                                     exists ? status.st_mtime : 0};
    wg_spool_write(WG_RECORD_OBJECT, &object, sizeof object, NULL, 0);
    wg_map_add(&ids, key, (void *)id);
    return id;
}

static int search_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        for (size_t i = 0; i < search->count; i++) {
            uint64_t address = search->returns[i].address - object->dlpi_addr;
            if (!search->returns[i].object && address - segment->p_vaddr < segment->p_memsz)
                search->returns[i] = (struct wg_spool_return){address, identify(object->dlpi_name)};
        }
    }
    return 0;
}

void wg_objects_locate(struct wg_spool_return *returns, size_t count)
{
    dl_iterate_phdr(search_object, &(struct search){returns, count});
}
