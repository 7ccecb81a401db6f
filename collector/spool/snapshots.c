#include "collector/spool/snapshots.h"

#include "base/memory.h"

enum { MAX_SNAPSHOTS = 1 << 16 };

static void replace_history(struct wg_snapshot_reader *reader, struct wg_run *run, uint64_t ticket)
{
    reader->current = 0;
    for (size_t i = reader->first; i < run->snapshot_count && !reader->current; i++) {
        struct wg_run_snapshot *snapshot = &run->snapshots[i];
        if (snapshot->record->ticket == ticket && snapshot->own_count > 0) {
            snapshot->context_count = snapshot->own_count;
            reader->current = i + 1;
        }
    }
}

void wg_snapshots_read(struct wg_snapshot_reader *reader, struct wg_run *run,
                       const struct wg_record *record)
{
    if (record->type == WG_RECORD_SNAPSHOT && run->snapshot_count < MAX_SNAPSHOTS) {
        WG_APPEND(run->snapshots, run->snapshot_count)->record = record->head;
        reader->current = run->snapshot_count;
    } else if (record->type == WG_RECORD_LATER_HISTORY) {
        replace_history(reader, run, *(const uint64_t *)record->head);
    } else if (reader->current &&
               (record->type == WG_RECORD_REGION || record->type == WG_RECORD_WORK)) {
        struct wg_run_snapshot *snapshot = &run->snapshots[reader->current - 1];
        *WG_APPEND(snapshot->context, snapshot->context_count) = *record;
        if (record->type == WG_RECORD_WORK && snapshot->own_count == 0)
            snapshot->own_count = snapshot->context_count;
    }
}

void wg_snapshots_link(const struct wg_snapshot_reader *reader, struct wg_run *run)
{
    for (size_t i = reader->first; i < run->snapshot_count; i++) {
        const struct wg_spool_snapshot *record = run->snapshots[i].record;
        const struct wg_run_shape *shape = wg_map_find(run->shapes_by_key, record->shape);
        uint32_t occurrence = 0;
        for (size_t j = 0; shape && j < shape->launch_count; j++) {
            struct wg_run_launch *launch = &shape->launches[j];
            if (launch->flags & WG_LAUNCH_SNAPSHOT && launch->process == run->process_count - 1 &&
                launch->call->correlation == record->correlation &&
                occurrence++ == record->occurrence) {
                launch->snapshot = i + 1;
                break;
            }
        }
    }
}
