#include "collector/guest/allocations.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum { MAX_LIVE = 1 << 20 };

struct live {
    struct wg_allocation allocation;
    const void *context; /* With which it ends, or NULL. */
};

struct listing {
    struct wg_allocation *items;
    size_t count;
    const void *context; /* Only those of this one, unless it is NULL. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static uint64_t live_count, next_ordinal;

/* Overlapping ranges compare equal. */
static int compare_ranges(const void *left, const void *right)
{
    const struct wg_spool_region *a = left, *b = right;
    return a->address + a->size <= b->address ? -1 : b->address + b->size <= a->address;
}

static void remove_overlapping(const struct wg_spool_region *range)
{
    for (struct live **found; (found = tfind(range, &tree, compare_ranges));) {
        struct live *entry = *found;
        tdelete(entry, &tree, compare_ranges);
        free(entry);
        live_count--;
    }
}

void wg_allocations_add(uint64_t address, uint64_t size, enum wg_memory_kind kind, int device,
                        const void *context)
{
    struct live *entry = size > 0 ? malloc(sizeof *entry) : NULL;
    if (!entry)
        return;
    pthread_mutex_lock(&lock);
    *entry = (struct live){{{address, size, next_ordinal++, kind}, device}, context};
    remove_overlapping(&entry->allocation.region);
    if (live_count < MAX_LIVE && tsearch(entry, &tree, compare_ranges))
        live_count++;
    else
        free(entry);
    pthread_mutex_unlock(&lock);
}

void wg_allocations_remove(uint64_t address, uint64_t size)
{
    pthread_mutex_lock(&lock);
    remove_overlapping(&(struct wg_spool_region){.address = address, .size = size});
    pthread_mutex_unlock(&lock);
}

bool wg_allocations_find(uint64_t address, struct wg_allocation *found)
{
    pthread_mutex_lock(&lock);
    struct live **entry =
        tfind(&(struct wg_spool_region){.address = address, .size = 1}, &tree, compare_ranges);
    if (entry)
        *found = (*entry)->allocation;
    pthread_mutex_unlock(&lock);
    return entry != NULL;
}

static void list_entry(const void *node, VISIT visit, void *context)
{
    struct listing *listing = context;
    const struct live *entry = *(const struct live *const *)node;
    if ((visit == postorder || visit == leaf) &&
        (!listing->context || entry->context == listing->context))
        listing->items[listing->count++] = entry->allocation;
}

static struct listing list(const void *context)
{
    pthread_mutex_lock(&lock);
    struct listing listing = {calloc(live_count + 1, sizeof *listing.items), 0, context};
    if (listing.items)
        twalk_r(tree, list_entry, &listing);
    pthread_mutex_unlock(&lock);
    return listing;
}

struct wg_allocation *wg_allocations_list(size_t *count)
{
    struct listing listing = list(NULL);
    *count = listing.count;
    return listing.items;
}

void wg_allocations_drop_context(const void *context)
{
    struct listing listing = list(context);
    for (size_t i = 0; i < listing.count; i++)
        wg_allocations_remove(listing.items[i].region.address, 1);
    free(listing.items);
}
