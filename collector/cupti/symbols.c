#include "collector/cupti/symbols.h"

#include <pthread.h>

#include "base/hash.h"
#include "collector/guest/allocations.h"
#include "collector/guest/spool_writer.h"

enum { MAX_SYMBOLS = 256, LARGEST_BYTES = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uint64_t address;
    uint32_t hash;
} symbols[MAX_SYMBOLS];
static atomic_uint combined;

void wg_symbols_saw_upload(const struct wg_transfer *copy)
{
    struct wg_allocation allocation;
    if (copy->width_bytes > LARGEST_BYTES || wg_allocations_find(copy->destination, &allocation))
        return;
    pthread_mutex_lock(&lock);
    uint64_t i = 0;
    while (i < MAX_SYMBOLS && symbols[i].address && symbols[i].address != copy->destination)
        i++;
    if (i < MAX_SYMBOLS) {
        uint64_t hash = wg_hash(WG_HASH_START + i, (const void *)copy->source, copy->width_bytes);
        uint32_t folded = hash ^ hash >> 32;
        uint32_t change = symbols[i].hash ^ folded;
        uint64_t now = atomic_fetch_xor(&combined, change) ^ change;
        if (change)
            wg_spool_write(WG_RECORD_SYMBOLS, &now, sizeof now, NULL, 0);
        symbols[i].address = copy->destination;
        symbols[i].hash = folded;
    }
    pthread_mutex_unlock(&lock);
}

uint32_t wg_symbols_hash(void)
{
    return combined;
}
