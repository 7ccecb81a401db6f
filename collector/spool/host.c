#include "collector/spool/host.h"

#include "base/memory.h"
#include "db/operation.h"

static bool is_sound(const struct wg_spool_interval *interval)
{
    return interval->start_ns > 0 && interval->start_ns <= interval->end_ns &&
           interval->end_ns <= INT64_MAX;
}

static bool is_new(struct wg_map *map, uint64_t id)
{
    return id && !wg_map_find(map, id);
}

static void add_definition(struct wg_host_records *host, const struct wg_record *record)
{
    const uint64_t *id = record->head;
    const struct wg_spool_object *object = record->head;
    const struct wg_spool_host_call *call = record->head;
    if (record->type == WG_RECORD_LABEL && is_new(host->labels, *id))
        wg_map_add(&host->labels, *id, wg_record_text(record));
    else if (record->type == WG_RECORD_STACK && is_new(host->stacks, *id))
        wg_map_add(&host->stacks, *id, wg_duplicate(&record->tail, 1, sizeof record->tail));
    else if (record->type == WG_RECORD_OBJECT && is_new(host->objects, object->id))
        wg_map_add(&host->objects, object->id, (void *)object);
    else if (record->type == WG_RECORD_HOST_CALL && is_new(host->calls, call->correlation))
        wg_map_add(&host->calls, call->correlation, (void *)call);
}

void wg_host_records_add(struct wg_host_records *host, const struct wg_record *record)
{
    const struct wg_spool_transfer *transfer = record->head;
    const struct wg_spool_wait *wait = record->head;
    if (record->type == WG_RECORD_TRANSFER && is_sound(&transfer->interval) &&
        transfer->kind <= WG_MEMSET && transfer->bytes <= INT64_MAX) {
        host->transfers = wg_grow(host->transfers, host->transfer_count, sizeof(void *));
        host->transfers[host->transfer_count++] = transfer;
    } else if (record->type == WG_RECORD_WAIT && is_sound(&wait->interval)) {
        host->waits = wg_grow(host->waits, host->wait_count, sizeof(void *));
        host->waits[host->wait_count++] = wait;
    } else if (record->type == WG_RECORD_BREAK) {
        *WG_APPEND(host->breaks, host->break_count) = *(const uint64_t *)record->head;
    } else if (record->type == WG_RECORD_LOAD) {
        *WG_APPEND(host->loads, host->load_count) = *(const uint64_t *)record->head;
    } else if (record->type == WG_RECORD_NARROWING) {
        host->narrowing = *(const uint64_t *)record->head;
    } else {
        add_definition(host, record);
    }
}

void wg_host_records_clear(struct wg_host_records *host)
{
    free(host->transfers);
    free(host->waits);
    free(host->breaks);
    free(host->loads);
    wg_map_clear(&host->calls, NULL);
    wg_map_clear(&host->labels, free);
    wg_map_clear(&host->objects, NULL);
    wg_map_clear(&host->stacks, free);
    *host = (struct wg_host_records){0};
}
