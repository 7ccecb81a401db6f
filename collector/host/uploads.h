/* Whether a copy to the GPU carries the same bytes as the last one between the same two addresses,
 * by a hash of all of them. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wg_upload {
    uint64_t destination, source;
    uint64_t bytes;   /* 0 if they are not in one piece. */
    bool is_blocking; /* The call returns only when it has read its source. */
};

/* For every copy that may go to the GPU, as its call returns with success. False if in doubt. */
bool wg_upload_is_unchanged(const struct wg_upload *upload);

/* Says that copies may have gone unseen. */
void wg_uploads_forget(void);
