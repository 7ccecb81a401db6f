#include "collector/spool/replays.h"

#include "base/memory.h"

enum { MAX_NOTES = 8 };

static struct wg_replay *replay_of(struct wg_replays *replays, uint64_t ticket)
{
    struct wg_replay *replay = wg_map_find(replays->by_ticket, ticket);
    if (!replay)
        wg_map_add(&replays->by_ticket, ticket, replay = wg_allocate(1, sizeof *replay));
    return replay;
}

static void add_verdict(struct wg_replays *replays, const struct wg_record *record)
{
    const struct wg_spool_verdict *verdict = record->head;
    struct wg_replay *replay = replay_of(replays, verdict->ticket);
    free(replay->reason);
    replay->trust = verdict->trust <= WG_TRUST_PART ? verdict->trust : WG_TRUST_NONE;
    replay->reason = wg_record_text(record);
}

static void add_text(struct wg_replays *replays, const struct wg_record *record)
{
    WG_AUTO_FREE char *text = wg_record_text(record);
    if (replays->notes.count >= MAX_NOTES)
        return;
    if (record->type == WG_RECORD_FAILURE)
        wg_notes_add(&replays->notes, "A replay process could not start: %s.", text);
    else
        wg_notes_add(&replays->notes, "%s", text);
}

struct wg_error *wg_replays_add(struct wg_replays *replays, struct wg_span file)
{
    struct wg_spool_reader reader;
    WG_TRY(wg_spool_reader_open(file, &reader));
    if (reader.header.met_size_limit)
        wg_notes_add(&replays->notes, "The record of a replay process reached " WG_SIZE_LIMIT ".");
    const unsigned char *at = reader.rest.bytes, *trace_start = NULL;
    for (struct wg_record record; wg_spool_reader_next(&reader, &record); at = reader.rest.bytes) {
        if (record.type == WG_RECORD_SITES)
            trace_start = at;
        else if (record.type == WG_RECORD_TRACE && trace_start)
            replay_of(replays, ((const struct wg_spool_trace *)record.head)->id)->trace =
                (struct wg_span){trace_start, reader.rest.bytes - trace_start};
        else if (record.type == WG_RECORD_COUNTS)
            replay_of(replays, ((const struct wg_spool_counts *)record.head)->ordinal)->counts =
                record.tail;
        else if (record.type == WG_RECORD_VERDICT)
            add_verdict(replays, &record);
        else if (record.type == WG_RECORD_NOTE || record.type == WG_RECORD_FAILURE)
            add_text(replays, &record);
    }
    return NULL;
}

static void destroy_replay(void *replay)
{
    free(((struct wg_replay *)replay)->reason);
    free(replay);
}

void wg_replays_clear(struct wg_replays *replays)
{
    wg_map_clear(&replays->by_ticket, destroy_replay);
    wg_notes_clear(&replays->notes);
}
