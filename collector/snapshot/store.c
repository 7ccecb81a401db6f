#include "collector/snapshot/store.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/map.h"
#include "collector/guest/spool_writer.h"
#include "collector/snapshot/request.h"

enum { BATCH_BYTES = 8 << 20, PATIENCE_S = 600 };
static const double bytes_per_s = 2e9; /* Through pageable memory, into fresh pages. */

static struct wg_map *stored; /* By digest, the offset plus one. Only with the gate closed. */

bool wg_file_may_reach(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

bool wg_file_write_at(int file, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, (const char *)bytes + done, size - done, offset + done);
        if (written <= 0)
            return false;
        done += written;
    }
    return true;
}

/* Returns the file's new size. */
static uint64_t place_chunks(const struct wg_digest *digests, struct wg_snapshot_chunk *chunks,
                             size_t count, uint64_t end)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t key = wg_digest_word(digests[i].value, digests[i].size);
        uintptr_t known = (uintptr_t)wg_map_find(stored, key);
        chunks[i].offset = known ? known - 1 : end;
        if (!known) {
            wg_map_add(&stored, key, (void *)(uintptr_t)(end + 1));
            end += digests[i].size;
        }
    }
    return end;
}

static bool copy_new_chunks(int file, const struct wg_digest *digests,
                            const struct wg_snapshot_chunk *chunks, size_t count, uint64_t end)
{
    void *batch = malloc(BATCH_BYTES);
    bool is_copied = batch != NULL;
    for (size_t first = 0, next; is_copied && first < count; first = next) {
        uint64_t size = 0;
        for (next = first; next < count && chunks[next].offset == end + size &&
                           digests[next].address == digests[first].address + size &&
                           size + digests[next].size <= BATCH_BYTES;
             next++)
            size += digests[next].size;
        next += size == 0;
        is_copied = size == 0 || (!wg_driver.cuMemcpyDtoH(batch, digests[first].address, size) &&
                                  wg_file_write_at(file, batch, size, end));
        end += size;
    }
    free(batch);
    return is_copied;
}

static const char *append(int file, uint64_t limit_bytes, const struct wg_digest *digests,
                          struct wg_snapshot_chunk *chunks, size_t count, double allowance_s)
{
    uint64_t start = lseek(file, 0, SEEK_END), end = place_chunks(digests, chunks, count, start);
    const char *obstacle = NULL;
    if (!wg_file_may_reach(end))
        obstacle = "the GPU had no room for a copy of its memory, and one on the host would "
                   "pass " WG_SIZE_LIMIT;
    else if (end > limit_bytes)
        obstacle = "the GPU had no room for a copy of its memory, and neither had the host";
    else if ((double)(end - start) / bytes_per_s > allowance_s)
        obstacle = "the GPU had no room for a copy of its memory, and copying that to the host "
                   "would have taken too long";
    else if (!copy_new_chunks(file, digests, chunks, count, start))
        obstacle = "its memory could not be copied to the host";
    if (obstacle)
        wg_map_clear(&stored, NULL);
    return obstacle;
}

const char *wg_store_add(int device, const struct wg_digest *digests,
                         struct wg_snapshot_chunk *chunks, size_t count, double allowance_s)
{
    int channel = wg_broker_ask(wg_spool_folder(), WG_BROKER_STORE, device, WG_NOTHING_ATTACHED);
    struct wg_broker_reply reply;
    struct wg_attached files;
    const char *obstacle = "the host had no place for its snapshot";
    if (wg_channel_receive(channel, &reply, sizeof reply, &files, PATIENCE_S) &&
        files.manifest >= 0)
        obstacle =
            append(files.manifest, reply.store_limit_bytes, digests, chunks, count, allowance_s);
    wg_attached_close(&files);
    if (channel >= 0)
        close(channel);
    return obstacle;
}
