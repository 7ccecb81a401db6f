#include "db/columns.h"
#include "db/limits.h"
#include "db/packing.h"

enum column { HEAD, OFFSET, WARPS, THREADS, GLOBAL, SHARED, LOCAL };

static void describe_counts(struct wg_columns *columns, void *traced)
{
    struct wg_recording *recording = traced;
    WG_ARRAY(columns, recording->counts, recording->count_count, WG_LIMIT_COUNTS);
    struct wg_count last = {0};
    for (size_t i = 0; i < recording->count_count && !columns->problem; i++) {
        struct wg_count *count = &recording->counts[i];
        WG_VALUE(columns, OFFSET, count->offset, last.offset);
        WG_VALUE(columns, WARPS, count->warps, last.warps);
        WG_VALUE(columns, THREADS, count->threads, count->warps * WG_LANES);
        WG_VALUE(columns, GLOBAL, count->sectors, 0);
        WG_VALUE(columns, GLOBAL, count->ideal_sectors, count->sectors);
        WG_VALUE(columns, GLOBAL, count->tags, 0);
        WG_VALUE(columns, SHARED, count->wavefronts, 0);
        WG_VALUE(columns, SHARED, count->ideal_wavefronts, count->wavefronts);
        WG_VALUE(columns, LOCAL, count->local_sectors, 0);
        wg_columns_require(columns,
                           count->offset % WG_INSTRUCTION_BYTES == 0 &&
                               (i == 0 || count->offset > last.offset),
                           "its instructions are out of order");
        last = *count;
    }
}

struct wg_error *wg_counts_pack(struct wg_recording *recording, struct wg_blob *packed)
{
    return wg_columns_pack(describe_counts, recording, packed);
}

struct wg_error *wg_counts_unpack(struct wg_blob packed, struct wg_recording *recording)
{
    return wg_columns_unpack(describe_counts, recording, packed);
}
