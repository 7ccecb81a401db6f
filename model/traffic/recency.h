/* Reuse distances: how many distinct bytes were used since a line was last used. Both caches are
 * modelled on it, as the chance that a line survives that distance. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct wg_recency {
    struct wg_recency_slot {
        uint64_t key;
        uint32_t entry; /* 1 + index; 0 for a free slot. */
    } * slots;
    size_t slot_mask;
    uint32_t *used_at, *bytes; /* Per entry. */
    uint32_t *sums;            /* A Fenwick tree over time. */
    uint32_t capacity, now, entry_count, total_bytes;
};

/* An empty record, with room for `uses` calls of wg_recency_use, and for `keys` keys. */
struct wg_recency wg_recency_create(size_t uses, size_t keys);
void wg_recency_destroy(struct wg_recency *recency);

/* Numbers the keys from 0, in order of first appearance. */
uint32_t wg_recency_entry(struct wg_recency *recency, uint64_t key);

/* The entry's reuse distance in bytes; negative if it was never used. */
double wg_recency_distance(const struct wg_recency *recency, uint32_t entry);

/* Makes the entry the most recent, occupying `bytes`. */
void wg_recency_use(struct wg_recency *recency, uint32_t entry, uint32_t bytes);

/* The chance that a line is still there. Real caches have a soft edge: they are set-associative,
 * and warps do not keep to the modelled order. */
double wg_survival(double distance_bytes, double capacity_bytes, double sharpness);
