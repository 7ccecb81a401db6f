/* Pins the buffers that are copied often enough to pay for it. */
#include <inttypes.h>
#include <math.h>

#include "analyzer/actions/host.h"
#include "analyzer/program/run_time.h"
#include "analyzer/quantity.h"
#include "analyzer/sentences.h"
#include "base/memory.h"
#include "model/host.h"

/* Pinning is done once, and takes up to twice as long one time as another. So it must save this
 * many times its cost. */
static const double MARGIN = 2;

/* A buffer with less than this share of the best one's saving is not worth the edit. */
static const double NOTABLE_SHARE = 0.02;

struct choice {
    struct wg_host_buffer sum;
    struct wg_notes sizes;
    size_t count;
};

static double saving_us(const struct wg_host_buffer *buffer, bool is_bound)
{
    double margin = is_bound ? 1 : MARGIN;
    return buffer->saved_us >= margin * buffer->cost_us ? buffer->saved_us - buffer->cost_us : 0;
}

static void take_buffer(const struct wg_report *report, const struct wg_host_buffer *buffer,
                        struct choice *choice, struct wg_action *action)
{
    enum { MOST_NAMED = 64 };
    choice->sum.copies += buffer->copies;
    choice->sum.moved_bytes += buffer->moved_bytes;
    choice->sum.total_us += buffer->total_us;
    choice->sum.expected_us += buffer->expected_us;
    choice->sum.cost_us += buffer->cost_us;
    if (choice->count++ >= MOST_NAMED)
        return;
    wg_notes_add(&choice->sizes, "%s", wg_quantity_bytes((double)buffer->bytes).text);
    const struct wg_program_array *array = wg_array_at(report, buffer->device_address);
    if (array)
        wg_notes_add(&action->arrays, "%s", array->name);
    for (size_t i = 0; i < WG_COUNT(buffer->calls); i++)
        if (buffer->calls[i] && buffer->calls[i]->file)
            wg_action_locate(report->profile, buffer->calls[i]->file, buffer->calls[i]->line, 0,
                             action);
}

static char *advise(const struct choice *choice, size_t others, bool is_bound)
{
    WG_AUTO_FREE char *sizes = wg_sentence_list(&choice->sizes);
    const struct wg_host_buffer *sum = &choice->sum;
    char *advice = wg_format(
        "Pin %zu buffer%s (%s) once, with cudaHostRegister: %" PRIu64 " %s %s through pageable "
        "memory, at %s/s.",
        choice->count, wg_plural(choice->count), sizes, sum->copies,
        sum->copies == 1 ? "copy moves" : "copies move", wg_quantity_bytes(sum->moved_bytes).text,
        wg_quantity_bytes(1e6 * sum->moved_bytes / sum->total_us).text);
    wg_sentence_add(&advice, "The %s that pinning takes are subtracted%s.",
                    wg_quantity_time(sum->cost_us).text,
                    is_bound ? ", but that cost varies by as much as is left" : "");
    if (others > 0)
        wg_sentence_add(&advice, "Leave the other %zu: too little is copied.", others);
    return advice;
}

/* Pageable copies go at the pace of the host's memory, which other work shares. */
static void note_slow_copies(const struct wg_host_buffer *sum, struct wg_action *action)
{
    const double tolerated_miss = 0.25;
    if (sum->total_us > (1 + tolerated_miss) * sum->expected_us)
        wg_notes_add(&action->notes,
                     "The price is for copies at the calibration's %s/s. These took %s longer, "
                     "which pinning may save too.",
                     wg_quantity_bytes(1e6 * sum->moved_bytes / sum->expected_us).text,
                     wg_quantity_time(sum->total_us - sum->expected_us).text);
}

struct wg_action wg_pin_memory_action(const struct wg_report *report, bool is_bound)
{
    const struct wg_host_buffer *buffers = report->time.buffers;
    struct wg_action action = {.evidence = is_bound ? WG_BOUND : WG_PREDICTED};
    struct choice choice = {0};
    double most_us = 0;
    for (size_t i = 0; i < report->time.buffer_count; i++)
        most_us = fmax(most_us, saving_us(&buffers[i], is_bound));
    for (size_t i = 0; i < report->time.buffer_count; i++) {
        double saved_us = saving_us(&buffers[i], is_bound);
        if (saved_us > NOTABLE_SHARE * most_us) {
            action.saved_us += saved_us;
            take_buffer(report, &buffers[i], &choice, &action);
        }
    }
    wg_action_add_cures(WG_CURE(PIN_MEMORY), &action);
    action.title = wg_title_with_arrays("Pin the host's side of the copies", &action);
    action.advice = advise(&choice, report->time.buffer_count - choice.count, is_bound);
    wg_notes_clear(&choice.sizes);
    note_slow_copies(&choice.sum, &action);
    wg_note_host_stand_ins(report->calibration, "pinning", &action.notes);
    wg_note_host_sources(report, "copies", &action);
    return action;
}
