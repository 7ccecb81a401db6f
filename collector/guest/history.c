#include "collector/guest/history.h"

#include <pthread.h>
#include <string.h>

#include "collector/guest/allocations.h"
#include "collector/guest/memory_calls.h"
#include "collector/guest/spool_writer.h"

enum { RING = WG_MAX_PREDECESSORS + 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_history histories[WG_MAX_DEVICES]; /* Pages that are never touched cost nothing. */

static void add(int device, struct wg_spool_work record, const struct wg_call *call)
{
    if (device < 0 || device >= WG_MAX_DEVICES)
        return;
    pthread_mutex_lock(&lock);
    struct wg_work *work = &histories[device].ring[histories[device].count++ % RING];
    work->record = record;
    work->code = call ? call->binding.code : NULL;
    if (call)
        memcpy(work->arguments, call->arguments, record.argument_bytes);
    pthread_mutex_unlock(&lock);
}

void wg_history_add_launch(const struct wg_call *call)
{
    const struct wg_code *code = call->binding.code;
    add(call->binding.device,
        (struct wg_spool_work){.shape = call->shape->record.key,
                               .variant = call->variant,
                               .argument_count = code->argument_count,
                               .argument_bytes = code->argument_bytes},
        call);
}

void wg_history_add_transfer(uint64_t address, uint64_t size)
{
    struct wg_allocation allocation;
    if (wg_allocations_find(address, &allocation))
        add(allocation.device, (struct wg_spool_work){.address = address, .size = size}, NULL);
}

void wg_history_add_copy(const struct wg_transfer *transfer)
{
    wg_history_add_transfer(transfer->source, wg_transfer_extent(transfer, transfer->source_pitch));
    wg_history_add_transfer(transfer->destination,
                            wg_transfer_extent(transfer, transfer->destination_pitch));
}

void wg_history_add_node(const struct wg_node *node)
{
    if (node->call.shape)
        wg_history_add_launch(&node->call);
    else
        wg_history_add_copy(&node->transfer);
}

void wg_history_copy(int device, struct wg_history *history)
{
    pthread_mutex_lock(&lock);
    *history = histories[device];
    pthread_mutex_unlock(&lock);
}

static void spool_work(const struct wg_work *work)
{
    unsigned char body[WG_MAX_ARGUMENTS * sizeof(uint32_t[2]) + WG_MAX_ARGUMENT_BYTES], *end = body;
    const struct wg_spool_work *record = &work->record;
    if (record->argument_count > 0) {
        end = mempcpy(end, work->code->layout, record->argument_count * sizeof(uint32_t[2]));
        end = mempcpy(end, work->arguments, record->argument_bytes);
    }
    wg_spool_write(WG_RECORD_WORK, record, sizeof *record, body, end - body);
}

void wg_history_spool(const struct wg_history *history)
{
    for (uint64_t age = 1; age <= RING && age <= history->count; age++)
        spool_work(&history->ring[(history->count - age) % RING]);
}
