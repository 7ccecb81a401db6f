#include "collector/cupti/transfers.h"

#include <stdatomic.h>

#include "collector/cupti/operations.h"
#include "collector/guest/spool_writer.h"
#include "collector/spool/host_format.h"
#include "db/operation.h"

static atomic_bool is_on;

/* The timer has turned on the records of other copies. */
void wg_transfers_start(void)
{
    is_on = true;
    wg_cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET);
    wg_cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2);
}

static enum wg_operation_kind direction(uint8_t kind)
{
    if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA)
        return WG_COPY_TO_DEVICE;
    if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH)
        return WG_COPY_TO_HOST;
    return WG_COPY_ON_DEVICE;
}

/* CUPTI's three structs have these members in common. */
#define TRANSFER(record, operation)                                                                \
    ((struct wg_spool_transfer){{(record)->start, (record)->end},                                  \
                                (record)->bytes,                                                   \
                                (record)->correlationId,                                           \
                                (record)->streamId,                                                \
                                operation,                                                         \
                                .is_in_graph = (record)->graphNodeId != 0})

/* Later versions of the records only append to these. */
void wg_transfers_record(const CUpti_Activity *activity)
{
    static struct wg_quota quota = {.what = "copies and memsets"};
    const CUpti_ActivityMemcpy5 *copy = (const void *)activity;
    struct wg_spool_transfer transfer;
    if (activity->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        transfer = TRANSFER((const CUpti_ActivityMemset4 *)activity, WG_MEMSET);
    } else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        transfer = TRANSFER((const CUpti_ActivityMemcpyPtoP4 *)activity, WG_COPY_ON_DEVICE);
    } else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY &&
               copy->copyKind != CUPTI_ACTIVITY_MEMCPY_KIND_HTOH) {
        transfer = TRANSFER(copy, direction(copy->copyKind));
        transfer.is_pageable = copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                               copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    } else {
        return;
    }
    if (is_on && wg_operations_may_have_taken(transfer.correlation) && wg_quota_take(&quota))
        wg_spool_write(WG_RECORD_TRANSFER, &transfer, sizeof transfer, NULL, 0);
}
