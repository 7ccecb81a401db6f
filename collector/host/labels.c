#include "collector/host/labels.h"

#include <pthread.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "collector/guest/spool_writer.h"

enum { MAX_LABELS = 32768 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_map *ids;
static uint64_t count;

uint32_t wg_label(const char *text)
{
    size_t size = strnlen(text, WG_PATH_BYTES);
    if (size == 0)
        return 0;
    uint64_t key = wg_hash(WG_HASH_START, text, size);
    pthread_mutex_lock(&lock);
    uint64_t id = (uintptr_t)wg_map_find(ids, key);
    if (!id && count < MAX_LABELS && wg_map_add(&ids, key, (void *)(count + 1))) {
        id = ++count;
        wg_spool_write(WG_RECORD_LABEL, &id, sizeof id, text, size);
        if (count == MAX_LABELS)
            wg_spool_note(0,
                          "Calls on the host used over %d names of NVTX ranges and files. The "
                          "later names were not recorded.",
                          MAX_LABELS);
    }
    pthread_mutex_unlock(&lock);
    return id;
}
