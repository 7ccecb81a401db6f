/* Contents that wait on the host until the program has ended. The broker lends the file. A chunk
 * that is there already, as zeros and unchanged arrays are, is not copied again. */
#pragma once

#include "collector/snapshot/digest.h"
#include "collector/snapshot/manifest.h"

/* Copies the memory of `digests`, and sets the offset of each chunk. Returns NULL, or a clause that
 * says why it did not. */
const char *wg_store_add(int device, const struct wg_digest *digests,
                         struct wg_snapshot_chunk *chunks, size_t count, double allowance_s);

/* Whether writing up to this size is safe: past RLIMIT_FSIZE it would kill the program. */
bool wg_file_may_reach(uint64_t size);
bool wg_file_write_at(int file, const void *bytes, size_t size, uint64_t offset);
