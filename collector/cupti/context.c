#include "collector/cupti/context.h"

#include <pthread.h>

#include "collector/cupti/filter.h"
#include "collector/guest/history.h"
#include "collector/guest/spool_writer.h"

/* The records of two contexts must not mingle. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_history history;

static void spool_region(const struct wg_spool_region *region)
{
    wg_spool_write(WG_RECORD_REGION, region, sizeof *region, NULL, 0);
}

/* Variables are left to the replay, which has them at addresses of its own. */
static void spool_regions(const struct wg_reach *reach)
{
    bool are_few = reach->live_count <= WG_FEW_REGIONS;
    for (size_t i = 0; are_few && i < reach->live_count; i++)
        spool_region(&reach->live[i].region);
    for (size_t i = 0; !are_few && i < reach->region_count && i < WG_MAX_REGIONS; i++)
        if (reach->regions[i].region.kind != WG_MEMORY_VARIABLE)
            spool_region(&reach->regions[i].region);
}

void wg_context_spool(const struct wg_node *node, uint32_t correlation, uint32_t ticket,
                      const struct wg_snapshot *snapshot)
{
    const struct wg_call *call = &node->call;
    struct wg_spool_snapshot record = {call->shape->record.key, correlation, node->occurrence,
                                       ticket, snapshot->takes_everything};
    if (!call->shape->is_spooled)
        wg_registry_spool(call->shape, wg_driver_device(call->binding.device),
                          wg_filter_range_name());
    pthread_mutex_lock(&lock);
    wg_spool_write(WG_RECORD_SNAPSHOT, &record, sizeof record, NULL, 0);
    spool_regions(&snapshot->reach);
    wg_history_copy(call->binding.device, &history);
    wg_history_spool(&history);
    pthread_mutex_unlock(&lock);
}

void wg_context_replace_history(int device, uint32_t ticket)
{
    uint64_t record = ticket;
    pthread_mutex_lock(&lock);
    wg_spool_write(WG_RECORD_LATER_HISTORY, &record, sizeof record, NULL, 0);
    wg_history_copy(device, &history);
    wg_history_spool(&history);
    pthread_mutex_unlock(&lock);
}
