#include "collector/host/uploads.h"

#include <pthread.h>
#include <string.h>

#include "collector/guest/driver.h"
#include "collector/host/overhead.h"
#include "db/operation.h"

enum {
    PAIR_BITS = 10,
    LANES = 8,
    MOST_CHANGES = 4,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pair {
    uint64_t destination, source, bytes;
    uint64_t hash; /* Of the last copy; 0 if it was not taken. */
    uint32_t era;
    uint32_t changes; /* In a row. */
} pairs[1 << PAIR_BITS];

static atomic_uint era;
static struct wg_ration ration = {.initial_s = 1, .share = 0.1};

/* One to one in each argument, so a change to a single word always shows. */
static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

static void mix_block(uint64_t lanes[LANES], const unsigned char *block)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES; i++) {
        uint64_t word;
        memcpy(&word, block + i * sizeof word, sizeof word);
        lanes[i] = mix(lanes[i], word);
    }
}

static uint64_t hash_bytes(const unsigned char *bytes, uint64_t size)
{
    uint64_t lanes[LANES] = {1, 2, 3, 4, 5, 6, 7, 8}, hash = size;
    unsigned char last[sizeof lanes] = {0};
    for (; size >= sizeof lanes; size -= sizeof lanes, bytes += sizeof lanes)
        mix_block(lanes, bytes);
    mix_block(lanes, memcpy(last, bytes, size));
    for (size_t i = 0; i < LANES; i++)
        hash = mix(hash, lanes[i]);
    return hash;
}

/* Any call has read pageable memory, which the driver does not know, by the time that it returns.
 * Pinned memory may change until the GPU gets to it. The call's name proves nothing: the driver
 * also takes a device's address as the "host" side. */
static bool holds_what_was_copied(const struct wg_upload *upload)
{
    unsigned type = 0, is_managed = 0;
    CUresult result =
        wg_driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, upload->source);
    if (result)
        return result == CUDA_ERROR_INVALID_VALUE;
    return upload->is_blocking && type == CU_MEMORYTYPE_HOST &&
           !wg_driver.cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                            upload->source) &&
           !is_managed;
}

static uint64_t try_hashing(const struct wg_upload *upload)
{
    uint64_t start_ns;
    if (upload->bytes == 0 || !wg_overhead_begin(&ration, &start_ns))
        return 0;
    uint64_t hash =
        holds_what_was_copied(upload) ? hash_bytes((const void *)upload->source, upload->bytes) : 0;
    wg_overhead_end(&ration, start_ns);
    return hash;
}

static bool is_of(const struct pair *pair, const struct wg_upload *upload)
{
    return pair->destination == upload->destination && pair->source == upload->source &&
           pair->bytes == upload->bytes;
}

bool wg_upload_is_unchanged(const struct wg_upload *upload)
{
    struct pair *pair =
        &pairs[mix(mix(0, upload->destination), upload->source) >> (64 - PAIR_BITS)];
    pthread_mutex_lock(&lock);
    bool is_worthwhile = is_of(pair, upload) ? pair->changes < MOST_CHANGES
                                             : upload->bytes <= WG_LARGEST_FIRST_HASHED_BYTES;
    pthread_mutex_unlock(&lock);
    uint64_t hash = is_worthwhile ? try_hashing(upload) : 0;
    pthread_mutex_lock(&lock);
    if (!is_of(pair, upload))
        *pair = (struct pair){upload->destination, upload->source, .bytes = upload->bytes};
    bool is_unchanged = hash && hash == pair->hash && pair->era == era;
    pair->changes =
        is_unchanged ? 0 : pair->changes + (is_worthwhile && pair->changes < MOST_CHANGES);
    pair->hash = hash;
    pair->era = era;
    pthread_mutex_unlock(&lock);
    return is_unchanged;
}

void wg_uploads_forget(void)
{
    era++;
}
