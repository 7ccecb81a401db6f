#include "collector/cupti/operations.h"

#include "collector/cupti/filter.h"
#include "collector/cupti/transfers.h"
#include "collector/guest/gate.h"
#include "collector/guest/spool_writer.h"
#include "collector/host/host_calls.h"
#include "collector/host/labels.h"
#include "collector/host/overhead.h"
#include "collector/host/python.h"
#include "collector/host/stacks.h"

enum {
    QUOTA = 500000,
    RECENT = 1 << 15,
    LAUNCH_SLOTS = 1 << 14,
    SITES_PER_SHAPE = 32,
    /* Python's line costs as much as some dozens of small calls. So it is taken for the first calls
     * from each stack, and for large copies. */
    SCRIPT_LINES_PER_STACK = 512,
    STACK_SLOTS = 1 << 13,
    LARGE_COPY_BYTES = 1 << 20,
};

static bool locates_launches, records_operations;
static atomic_bool is_in_stretch;    /* The last call that could be recorded was. */
static atomic_uint left_out[RECENT]; /* By correlation id, modulo RECENT. */

static _Thread_local struct wg_spool_wait current_wait; /* Starts at 0 if it is not recorded. */

void wg_operations_start(const struct wg_collector_config *config)
{
    const struct wg_filter *filter = &config->filter;
    uint64_t narrowing = (filter->kernel[0] || filter->devices ? WG_NARROWED_BY_KERNEL : 0) |
                         (filter->skip || filter->count ? WG_NARROWED_BY_NUMBER : 0);
    if (config->examination == WG_EXAMINE_TARGETS)
        return;
    locates_launches = true;
    records_operations = !(narrowing & WG_NARROWED_BY_KERNEL);
    if (narrowing)
        wg_spool_write(WG_RECORD_NARROWING, &narrowing, sizeof narrowing, NULL, 0);
    if (records_operations)
        wg_transfers_start();
    wg_stacks_start();
    wg_python_start();
}

bool wg_operations_watch(uint32_t id)
{
    return records_operations && wg_host_call_role(id) != WG_HOST_IGNORED;
}

bool wg_operations_may_have_taken(uint32_t correlation)
{
    return !correlation || left_out[correlation % RECENT] != correlation;
}

bool wg_quota_take(struct wg_quota *quota)
{
    uint64_t number = quota->taken++;
    if (number == QUOTA && quota->what)
        wg_spool_note(0,
                      "Only the first %d %s of a process are recorded, so the time of such calls "
                      "is too low, and what a cure would save too.",
                      QUOTA, quota->what);
    return number < QUOTA;
}

/* Marks where a stretch of recorded calls ends, so that the time until the next is not idle time.
 */
static void follow_stretch(bool is_recorded, uint64_t correlation)
{
    static struct wg_quota quota = {.what = "stretches that pass the filters"};
    if (atomic_load_explicit(&is_in_stretch, memory_order_relaxed) == is_recorded)
        return;
    is_in_stretch = is_recorded;
    if (!is_recorded && records_operations && wg_quota_take(&quota))
        wg_spool_write(WG_RECORD_BREAK, &correlation, sizeof correlation, NULL, 0);
    wg_uploads_forget();
}

static bool takes(uint32_t correlation)
{
    bool is_taken = wg_filter_covers_call() && !wg_filter_is_spent();
    follow_stretch(is_taken, correlation);
    if (!is_taken)
        left_out[correlation % RECENT] = correlation;
    return is_taken;
}

static struct wg_spool_site site_here(uint32_t id, bool needs_script_line)
{
    static atomic_uint api_labels[WG_API_IDS], calls_from[STACK_SLOTS];
    if (!api_labels[id])
        api_labels[id] = wg_label(wg_host_call_name(id));
    struct wg_spool_site site = {wg_stack_here(), api_labels[id],
                                 .range = wg_label(wg_filter_range_name())};
    atomic_uint *calls = &calls_from[site.stack % STACK_SLOTS];
    if (needs_script_line || (*calls < SCRIPT_LINES_PER_STACK && ++*calls))
        wg_python_locate(&site);
    return site;
}

static void write_launch_call(uint32_t id, uint32_t correlation, bool needs_script_line)
{
    struct wg_spool_host_call call = {
        .correlation = correlation, .site = site_here(id, needs_script_line), .is_launch = true};
    wg_spool_write(WG_RECORD_HOST_CALL, &call, sizeof call, NULL, 0);
}

/* A class is a shape, or some variants of it. So the first launch of each variant is located,
 * unless the variants never end. */
void wg_operations_saw_launch(uint32_t id, const struct wg_spool_call *launch, bool is_taken)
{
    static _Atomic uint64_t located[LAUNCH_SLOTS];
    static atomic_uchar sites_of_shape[LAUNCH_SLOTS * 4];
    static struct wg_quota quota;
    follow_stretch(is_taken, launch->correlation);
    uint64_t key = launch->shape ^ launch->variant;
    atomic_uchar *sites = &sites_of_shape[launch->shape % sizeof sites_of_shape];
    if (!is_taken || !locates_launches || *sites >= SITES_PER_SHAPE ||
        located[key % LAUNCH_SLOTS] == key || !wg_quota_take(&quota))
        return;
    located[key % LAUNCH_SLOTS] = key;
    write_launch_call(id, launch->correlation, (*sites)++ == 0);
}

/* A call that is captured copies nothing yet. The GPU's work then bears the graph's correlation. */
static void leave_transfer(uint32_t id, const CUpti_CallbackData *api)
{
    static struct wg_quota quota = {.what = "copies and memsets"};
    struct wg_host_transfer transfer = wg_host_call_transfer(id, api->functionParams);
    if ((transfer.stream && wg_gate_is_capturing(transfer.stream)) || !wg_quota_take(&quota))
        return;
    struct wg_spool_host_call call = {
        transfer.copy.destination, transfer.copy.source, api->correlationId,
        .site = site_here(id, transfer.copy.bytes >= LARGE_COPY_BYTES)};
    if (transfer.may_upload && transfer.copy.destination)
        call.is_unchanged = wg_upload_is_unchanged(&transfer.copy);
    else if (transfer.may_upload)
        wg_uploads_forget();
    wg_spool_write(WG_RECORD_HOST_CALL, &call, sizeof call, NULL, 0);
}

static void enter_wait(uint32_t id, uint32_t correlation)
{
    static struct wg_quota quota = {.what = "waits"};
    current_wait.interval.start_ns = 0;
    if (takes(correlation) && wg_quota_take(&quota)) {
        current_wait.site = site_here(id, false);
        current_wait.interval.start_ns = wg_overhead_now_ns();
    }
}

static void enter_graph(uint32_t id, uint32_t correlation)
{
    static struct wg_quota quota = {.what = "launches of graphs, with their copies and memsets,"};
    wg_uploads_forget();
    if (takes(correlation) && wg_quota_take(&quota))
        write_launch_call(id, correlation, false);
}

static void enter_load(uint64_t correlation)
{
    static struct wg_quota quota;
    if (wg_quota_take(&quota))
        wg_spool_write(WG_RECORD_LOAD, &correlation, sizeof correlation, NULL, 0);
}

/* A wait is located before it begins, while the GPU is still busy. */
void wg_operations_enter(uint32_t id, const CUpti_CallbackData *api)
{
    enum wg_host_role role = wg_host_call_role(id);
    if (role == WG_HOST_WAIT && records_operations)
        enter_wait(id, api->correlationId);
    else if (role == WG_HOST_GRAPH && locates_launches)
        enter_graph(id, api->correlationId);
    else if (role == WG_HOST_LOAD && records_operations)
        enter_load(api->correlationId);
    else if (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop)
        follow_stretch(false, api->correlationId);
}

void wg_operations_leave(uint32_t id, const CUpti_CallbackData *api)
{
    enum wg_host_role role = records_operations ? wg_host_call_role(id) : WG_HOST_IGNORED;
    if (role == WG_HOST_WAIT && current_wait.interval.start_ns) {
        current_wait.interval.end_ns = wg_overhead_now_ns();
        wg_spool_write(WG_RECORD_WAIT, &current_wait, sizeof current_wait, NULL, 0);
    } else if (role == WG_HOST_TRANSFER &&
               *(const CUresult *)api->functionReturnValue == CUDA_SUCCESS &&
               takes(api->correlationId)) {
        leave_transfer(id, api);
    }
}
