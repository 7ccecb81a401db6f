/* What the replay processes have made of the snapshots. It points into the spool files, which must
 * outlive it. */
#pragma once

#include "base/map.h"
#include "base/notes.h"
#include "collector/spool/reader.h"

struct wg_replay {
    enum wg_trust trust;
    char *reason;          /* Why it is not trusted; NULL if there is no verdict. */
    struct wg_span counts; /* wg_count[], or empty. */
    struct wg_span trace;  /* Its records, or empty. */
};

struct wg_replays {
    struct wg_map *by_ticket;
    struct wg_notes notes; /* On the whole run. */
};

struct wg_error *wg_replays_add(struct wg_replays *replays, struct wg_span file);
void wg_replays_clear(struct wg_replays *replays);

static inline const struct wg_replay *wg_replays_find(const struct wg_replays *replays,
                                                      uint32_t ticket)
{
    return wg_map_find(replays->by_ticket, ticket);
}

static inline bool wg_replay_is_usable(const struct wg_replay *replay)
{
    return replay && replay->trust != WG_TRUST_NONE && replay->trace.size > 0;
}
