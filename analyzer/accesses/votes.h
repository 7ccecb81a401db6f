/* Finds the commonest value of a stream in constant space (Misra and Gries). Boundary lanes and
 * periodic wraps break a pattern here and there, so every trait of a site is settled by vote. */
#pragma once

#include <stdint.h>

enum { WG_CANDIDATES = 4 };

struct wg_votes {
    int64_t values[WG_CANDIDATES];
    uint32_t counts[WG_CANDIDATES];
    uint32_t total;
};

struct wg_winner {
    int64_t value;
    double share; /* Of all votes; never too high. 0 if there was none. */
};

static inline void wg_vote(struct wg_votes *votes, int64_t value)
{
    int vacant = -1;
    votes->total++;
    for (int i = 0; i < WG_CANDIDATES; i++) {
        if (votes->counts[i] == 0) {
            vacant = vacant < 0 ? i : vacant;
        } else if (votes->values[i] == value) {
            votes->counts[i]++;
            return;
        }
    }
    if (vacant >= 0) {
        votes->values[vacant] = value;
        votes->counts[vacant] = 1;
        return;
    }
    for (int i = 0; i < WG_CANDIDATES; i++)
        votes->counts[i]--;
}

static inline struct wg_winner wg_votes_winner(const struct wg_votes *votes)
{
    int best = 0;
    for (int i = 1; i < WG_CANDIDATES; i++)
        best = votes->counts[i] > votes->counts[best] ? i : best;
    if (votes->counts[best] == 0)
        return (struct wg_winner){0, 0};
    return (struct wg_winner){votes->values[best], (double)votes->counts[best] / votes->total};
}
