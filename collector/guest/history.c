#include "collector/guest/history.h"

#include <pthread.h>
#include <string.h>

#include "collector/guest/spool_writer.h"

enum { RING = WG_MAX_PREDECESSORS + 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wg_history histories[WG_MAX_DEVICES]; /* Pages that are never touched cost nothing. */

size_t wg_work_size(const struct wg_code *code)
{
    return offsetof(struct wg_work, arguments) + (code ? code->argument_bytes : 0);
}

void wg_work_from_call(const struct wg_call *call, struct wg_work *work)
{
    const struct wg_code *code = work->code = call->binding.code;
    work->record = (struct wg_spool_work){.shape = call->shape->record.key,
                                          .variant = call->variant,
                                          .argument_count = code->argument_count,
                                          .argument_bytes = code->argument_bytes};
    memcpy(work->arguments, call->arguments, code->argument_bytes);
}

void wg_history_add(int device, const struct wg_work *work)
{
    if (device < 0 || device >= WG_MAX_DEVICES)
        return;
    struct wg_history *history = &histories[device];
    pthread_mutex_lock(&lock);
    memcpy(&history->ring[history->count++ % RING], work, wg_work_size(work->code));
    pthread_mutex_unlock(&lock);
}

void wg_history_add_transfer(int device, uint64_t address, uint64_t size)
{
    struct wg_work transfer = {.record = {.address = address, .size = size}};
    wg_history_add(device, &transfer);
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
