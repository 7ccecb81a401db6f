#include "collector/cupti/memory.h"

#include "collector/cupti/symbols.h"
#include "collector/guest/allocations.h"
#include "collector/guest/history.h"
#include "collector/guest/memory_calls.h"
#include "collector/snapshot/room.h"

void wg_memory_enter(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api)
{
    if (kind == WG_API_ALLOCATE) {
        wg_room_claim(wg_api_wanted_bytes(id, api->functionParams));
    } else if (kind == WG_API_MEMORY_QUERY) {
        wg_room_claim_for_query();
    } else if (kind == WG_API_RELEASE) {
        struct wg_spool_region region = wg_api_released(id, api->functionParams);
        if (region.size > 0)
            wg_allocations_remove(region.address, region.size);
    }
}

static void add_allocation(uint32_t id, const CUpti_CallbackData *api)
{
    struct wg_spool_region region = wg_api_allocated(id, api->functionParams);
    if (region.size > 0)
        wg_allocations_add(region.address, region.size, region.kind,
                           region.kind == WG_MEMORY_HOST ? WG_HOST : wg_driver_current_device(),
                           region.kind == WG_MEMORY_MAPPED ? NULL : api->context);
}

static void add_transfer(uint32_t id, const CUpti_CallbackData *api)
{
    struct wg_transfer transfer = wg_api_transfer(id, api->functionParams);
    wg_history_add_copy(&transfer);
    if (wg_api_is_upload(id))
        wg_symbols_saw_upload(&transfer);
}

static void add_batch(const CUpti_CallbackData *api)
{
    struct wg_transfer copy;
    for (size_t i = 0; wg_api_batched_copy(api->functionParams, i, &copy); i++)
        wg_history_add_copy(&copy);
}

/* The new context is not current yet. */
static void warm_up(const CUpti_CallbackData *api)
{
    CUcontext before = NULL;
    wg_driver.cuCtxGetCurrent(&before);
    wg_driver.cuCtxSetCurrent(
        *((const cuDevicePrimaryCtxRetain_params *)api->functionParams)->pctx);
    wg_room_warm_up();
    wg_driver.cuCtxSetCurrent(before);
}

void wg_memory_leave(enum wg_api_kind kind, uint32_t id, const CUpti_CallbackData *api)
{
    wg_room_release();
    if (*(const CUresult *)api->functionReturnValue != CUDA_SUCCESS)
        return;
    if (kind == WG_API_ALLOCATE)
        add_allocation(id, api);
    else if (kind == WG_API_TRANSFER)
        add_transfer(id, api);
    else if (kind == WG_API_BATCH)
        add_batch(api);
    else if (kind == WG_API_CONTEXT_CREATE)
        warm_up(api);
}
