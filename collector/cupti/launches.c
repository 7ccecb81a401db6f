#include "collector/cupti/launches.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "collector/cupti/activity.h"
#include "collector/cupti/counting.h"
#include "collector/cupti/filter.h"
#include "collector/cupti/operations.h"
#include "collector/cupti/pause.h"
#include "collector/cupti/repeats.h"
#include "collector/cupti/replaying.h"
#include "collector/cupti/timing.h"
#include "collector/guest/gate.h"
#include "collector/guest/spool_writer.h"

enum {
    VARIANTS = 8,
    UNLIKE_LAUNCHES = 4,
    MAX_OBSTACLES = 3,
    /* Past this many counted launches or seconds, only shapes that prove hot are counted. */
    COUNT_BUDGET = 256,
    COUNT_BUDGET_S = 10,
    HOT_LAUNCHES = 100,
    LONGEST_COUNTED_NS = 250000000,
};
static const double patience_s = 0.5;

/* The second launch of each variant is counted, so that the first gives a clean time. If the
 * arguments never repeat, as with a step number, a launch after UNLIKE_LAUNCHES is. */
struct wg_count_schedule {
    struct variant {
        uint32_t hash, launches, correlation;
        bool is_counted, ends_alone;
    } variants[VARIANTS];
    uint32_t variant_count, launches, counted, obstacles, correlation;
};

enum treatment { TIME, WATCH_END, COUNT };

static const struct wg_collector_config *config;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Of all schedules and the budget. */
static uint32_t counted_launches;
static double counting_s;

static _Thread_local struct {
    struct wg_node node;
    struct wg_spool_call record;
    struct variant *variant; /* NULL if the shape has too many. */
    enum treatment treatment;
    uint32_t earlier_correlation;
    bool is_taken;
    bool may_count; /* In the program itself. */
    struct wg_pause pause;
} current;

void wg_launches_start(const struct wg_collector_config *given)
{
    config = given;
}

static struct variant *find_variant(struct wg_count_schedule *schedule, uint32_t hash)
{
    for (uint32_t i = 0; i < schedule->variant_count; i++)
        if (schedule->variants[i].hash == hash)
            return &schedule->variants[i];
    if (schedule->variant_count == VARIANTS)
        return NULL;
    schedule->variants[schedule->variant_count].hash = hash;
    return &schedule->variants[schedule->variant_count++];
}

static bool is_affordable(const struct wg_count_schedule *schedule)
{
    int budgets = schedule->launches >= HOT_LAUNCHES && schedule->counted == 0 ? 2 : 1;
    return (int)counted_launches < budgets * COUNT_BUDGET && counting_s < budgets * COUNT_BUDGET_S;
}

static enum treatment choose(const struct wg_count_schedule *schedule,
                             const struct variant *variant)
{
    const struct wg_call *call = &current.node.call;
    const struct wg_code *code = call->binding.code;
    if (config->examination == WG_EXAMINE_NOTHING || config->examination == WG_EXAMINE_TARGETS ||
        current.record.flags & WG_LAUNCH_SNAPSHOT || code->waits ||
        schedule->obstacles >= MAX_OBSTACLES)
        return TIME;
    if (code->record.traits & WG_CODE_MAY_WAIT && !(variant && variant->ends_alone))
        return variant ? WATCH_END : TIME;
    bool is_due = (variant && variant->launches > 0 && !variant->is_counted) ||
                  (schedule->counted == 0 && schedule->launches >= UNLIKE_LAUNCHES);
    bool is_possible = current.may_count && wg_counting_is_possible(call->binding.device) &&
                       is_affordable(schedule);
    return is_due && is_possible ? COUNT : TIME;
}

static enum treatment plan_treatment(struct wg_shape *shape)
{
    enum treatment treatment = TIME;
    pthread_mutex_lock(&lock);
    if (!shape->counting)
        shape->counting = calloc(1, sizeof(struct wg_count_schedule));
    struct wg_count_schedule *schedule = shape->counting;
    if (schedule) {
        struct variant *variant = current.variant =
            find_variant(schedule, current.node.call.variant);
        treatment = choose(schedule, variant);
        current.earlier_correlation =
            variant && variant->launches ? variant->correlation : schedule->correlation;
        schedule->launches++;
        schedule->correlation = current.record.correlation;
        schedule->counted += treatment == COUNT;
        if (variant) {
            variant->launches++;
            variant->correlation = current.record.correlation;
            variant->is_counted |= treatment == COUNT;
        }
    }
    pthread_mutex_unlock(&lock);
    return treatment;
}

/* Lets a later launch of the shape try again. */
static void postpone(const char *obstacle)
{
    struct wg_count_schedule *schedule = current.node.call.shape->counting;
    pthread_mutex_lock(&lock);
    if (current.treatment == COUNT) {
        schedule->counted--;
        if (current.variant)
            current.variant->is_counted = false;
    }
    schedule->obstacles++;
    pthread_mutex_unlock(&lock);
    wg_spool_note(current.record.shape, "A launch could not be examined, because %s.", obstacle);
    current.treatment = TIME;
}

static bool begin_counting(CUcontext context)
{
    wg_timing_flush(false);
    if (wg_activity_duration_ns(current.earlier_correlation) > LONGEST_COUNTED_NS) {
        wg_spool_note(current.record.shape,
                      "Its instructions were not counted: it runs too long to instrument twice.");
        return false;
    }
    current.pause = wg_pause_begin();
    wg_timing_borrow_serial(true);
    if (wg_counting_begin(context, current.node.call.binding.device, current.record.shape))
        return true;
    wg_timing_borrow_serial(false);
    return false;
}

static void take(const CUpti_CallbackData *api)
{
    struct wg_shape *shape = current.node.call.shape;
    if (!current.may_count && !(shape->code->record.traits & WG_CODE_MAY_WAIT))
        return;
    current.treatment = plan_treatment(shape);
    const char *obstacle =
        current.treatment == TIME ? NULL : wg_gate_close(api->context, patience_s);
    if (obstacle)
        postpone(obstacle);
    if (current.treatment == COUNT && !begin_counting(api->context))
        current.treatment = TIME;
}

void wg_launch_enter(uint32_t id, const CUpti_CallbackData *api)
{
    struct wg_call *call = &current.node.call;
    current.is_taken = false;
    current.treatment = TIME;
    wg_call_from_launch(id, api->context, api->functionParams, call);
    if (!call->shape || wg_gate_is_capturing(call->stream))
        return;
    current.record = (struct wg_spool_call){call->shape->record.key, api->correlationId,
                                            call->shape->launches++, call->variant, 0};
    if (wg_timing_prepare(call))
        current.record.flags |= WG_LAUNCH_CONCURRENT_TIMER;
    if (wg_repeats_note(call))
        current.record.flags |= WG_LAUNCH_REPEATED;
    current.is_taken =
        wg_filter_in_scope() && wg_filter_takes(call->binding.code, call->binding.device);
    if (current.is_taken && !call->shape->is_spooled)
        wg_registry_spool(call->shape, wg_driver_device(call->binding.device),
                          wg_filter_range_name());
    wg_operations_saw_launch(id, &current.record, current.is_taken);
    if (wg_pause_has_disturbed())
        current.record.flags |= WG_LAUNCH_AFTER_COUNTED;
    current.may_count = true;
    if (wg_replaying_is_on()) {
        struct wg_replaying replaying =
            wg_replaying_enter_launch(api, &current.node, current.record.ordinal, current.is_taken);
        current.record.flags |= replaying.flags;
        current.may_count = replaying.has_failed;
    }
    if (current.is_taken)
        take(api);
    else
        wg_filter_reject(api->correlationId);
}

static void finish_counting(CUcontext context)
{
    struct wg_counts counts = wg_counting_end(context, current.node.call.binding.device,
                                              current.node.call.binding.code->name);
    wg_counts_spool(&counts, current.record.shape, current.record.ordinal);
    wg_timing_borrow_serial(false);
    current.record.flags |= WG_LAUNCH_COUNTED;
    wg_pause_disturb_next();
    wg_pause_end(current.pause);
    pthread_mutex_lock(&lock);
    counted_launches++;
    counting_s += wg_clock_s() - current.pause.start_s;
    pthread_mutex_unlock(&lock);
}

static void note_lone_end(void)
{
    pthread_mutex_lock(&lock);
    if (current.is_taken && current.variant)
        current.variant->ends_alone = true;
    pthread_mutex_unlock(&lock);
}

/* Code that can spin is instrumented only after it was seen to end while nothing else could start.
 */
static void watch_end(CUcontext context)
{
    if (wg_gate_await(context, patience_s))
        note_lone_end();
    else
        current.node.call.binding.code->waits = true;
}

static bool ends_alone(void)
{
    if (!(current.node.call.binding.code->record.traits & WG_CODE_MAY_WAIT))
        return true;
    pthread_mutex_lock(&lock);
    bool is_proven = current.is_taken && current.variant && current.variant->ends_alone;
    pthread_mutex_unlock(&lock);
    return is_proven;
}

void wg_launch_leave(const CUpti_CallbackData *api)
{
    bool succeeded = *(const CUresult *)api->functionReturnValue == CUDA_SUCCESS;
    bool has_ended = wg_replaying_leave(api);
    if (has_ended)
        note_lone_end();
    if (current.treatment == COUNT)
        finish_counting(api->context);
    if (!succeeded)
        return;
    if (!current.node.call.shape) {
        wg_filter_lose_launch();
        wg_gate_suspect();
        return;
    }
    if (current.treatment == WATCH_END)
        watch_end(api->context);
    if (has_ended || ends_alone())
        current.record.flags |= WG_LAUNCH_ENDED_ALONE;
    else
        wg_gate_suspect();
    if (current.is_taken) {
        wg_spool_write(WG_RECORD_CALL, &current.record, sizeof current.record, NULL, 0);
        wg_launches_report_if_done(api->context);
    }
}

void wg_launches_report_if_done(CUcontext context)
{
    static atomic_bool has_reported;
    if (!config->will_kill || config->examination == WG_EXAMINE_TARGETS || has_reported ||
        !wg_filter_is_spent() || wg_gate_close(context, patience_s))
        return;
    has_reported = true;
    wg_timing_flush(false);
    wg_spool_end();
    wg_spool_mark(WG_DONE_PREFIX, getpid());
}
