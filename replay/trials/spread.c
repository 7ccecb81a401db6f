/* Judges a trial's result, for kernels that repeat themselves exactly and for those that do not. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "replay/trials/session.h"

enum { RERUNS = 5, LEAST_RERUNS = 2 };

static bool matches(const struct wg_trial_session *session)
{
    const struct wg_memory *memory = &session->memory;
    return !memcmp(memory->now, session->expected, memory->count * sizeof *memory->now);
}

static bool has_atomics(const struct wg_target *target)
{
    return !target->code || target->summary.has_atomics;
}

/* Takes the memory as it now is for the expected result, and copies what has changed. */
static struct wg_error *keep_result(struct wg_trial_session *session)
{
    struct wg_memory *memory = &session->memory;
    struct wg_spread *spread = &session->spread;
    WG_AUTO_FREE struct wg_chunk *chunks = NULL;
    size_t count = 0, numbered = 0, bytes = 0;
    for (size_t i = 0; i < memory->count; i++) {
        if (memory->now[i] != memory->before[i] || session->expected[i] != memory->before[i]) {
            *WG_APPEND(spread->chunks, numbered) = i;
            *WG_APPEND(chunks, count) = (struct wg_chunk){.address = bytes,
                                                          .source = memory->chunks[i].address,
                                                          .bytes = memory->chunks[i].bytes};
            bytes += (memory->chunks[i].bytes + 15) / 16 * 16;
        }
        session->expected[i] = memory->now[i];
    }
    WG_TRY(wg_buffer_reserve(&spread->first, bytes));
    for (size_t i = 0; i < count; i++)
        chunks[i].address += spread->first.address;
    WG_TRY(wg_chunk_list_set(&spread->list, chunks, count));
    WG_TRY(wg_memory_restore(memory, &spread->list));
    for (size_t i = 0; i < count; i++)
        chunks[i] = (struct wg_chunk){chunks[i].source, chunks[i].address, chunks[i].bytes, 0};
    spread->by_region = wg_allocate(memory->region_count, sizeof *spread->by_region);
    return wg_chunk_list_set(&spread->list, chunks, count);
}

/* Free the result, which has an entry for each region. */
static struct wg_error *differences_by_region(struct wg_trial_session *session,
                                              struct wg_difference **result)
{
    struct wg_memory *memory = &session->memory;
    const struct wg_spread *spread = &session->spread;
    WG_AUTO_FREE struct wg_difference *parts = wg_allocate(spread->list.count + 1, sizeof *parts);
    *result = wg_allocate(memory->region_count, sizeof **result);
    WG_TRY(wg_memory_compare(memory, &spread->list, parts));
    for (size_t i = 0; i < spread->list.count; i++)
        wg_difference_add(&(*result)[memory->region_of[spread->chunks[i]]], &parts[i]);
    return NULL;
}

static struct wg_error *widen_spread(struct wg_trial_session *session)
{
    WG_AUTO_FREE struct wg_difference *found = NULL;
    WG_TRY(differences_by_region(session, &found));
    for (size_t i = 0; i < session->memory.region_count; i++) {
        wg_difference_widen(&session->spread.by_region[i], &found[i]);
    }
    return NULL;
}

struct wg_error *wg_spread_measure(struct wg_trial_session *session)
{
    /* A long kernel gets fewer runs, as they come out of the time for its trials. */
    double share = (session->deadline_s - wg_clock_s()) / 8;
    int reruns = share > 2 * RERUNS * session->check_s ? RERUNS : LEAST_RERUNS;
    int left = has_atomics(session->target) ? reruns : 1;
    while (left-- > 0) {
        WG_TRY(wg_loaded_run(session, &session->original, &(double){0}));
        if (session->spread.by_region) {
            WG_TRY(widen_spread(session));
        } else if (!matches(session)) {
            WG_TRY(wg_error_wrap(keep_result(session), "its result varies, and cannot be kept"));
            left = reruns;
        }
        WG_TRY(wg_memory_reset(&session->memory));
    }
    return NULL;
}

void wg_spread_clear(struct wg_trial_session *session)
{
    wg_buffer_release(&session->bench, &session->spread.first);
    wg_buffer_release(&session->bench, &session->spread.list.table);
    free(session->spread.chunks);
    free(session->spread.by_region);
}

/* The chunks that are not as expected, but for those that the spread has a copy of. */
static size_t count_wrong_chunks(const struct wg_trial_session *session)
{
    const struct wg_spread *spread = &session->spread;
    size_t wrong = 0;
    for (size_t i = 0, kept = 0; i < session->memory.count; i++) {
        if (kept < spread->list.count && spread->chunks[kept] == i)
            kept++;
        else
            wrong += session->memory.now[i] != session->expected[i];
    }
    return wrong;
}

struct wg_error *wg_judge_memory(struct wg_trial_session *session, struct wg_trial *trial)
{
    const struct wg_spread *spread = &session->spread;
    size_t wrong = count_wrong_chunks(session);
    trial->result = spread->by_region ? WG_TRIAL_CLOSE : WG_TRIAL_IDENTICAL;
    if (wrong) {
        WG_AUTO_FREE char *reason =
            wg_format("%zu %s of memory, of up to 64 KiB, came out different", wrong,
                      wrong == 1 ? "piece" : "pieces");
        wg_trial_explain(trial, WG_TRIAL_DIFFERS, reason);
    }
    if (wrong || !spread->by_region)
        return NULL;
    WG_AUTO_FREE struct wg_difference *found = NULL;
    WG_TRY(differences_by_region(session, &found));
    for (size_t i = 0; i < session->memory.region_count; i++) {
        if (wg_is_within_spread(&found[i], &spread->by_region[i]))
            continue;
        double times = wg_spreads_apart(&found[i], &spread->by_region[i]);
        WG_AUTO_FREE char *factor =
            isfinite(times) && times > 2 ? wg_format("%.3g times ", times) : NULL;
        WG_AUTO_FREE char *reason =
            wg_format("its result is %sfurther from the original's than two runs of that are",
                      factor ? factor : "");
        wg_trial_explain(trial, WG_TRIAL_DIFFERS, reason);
    }
    return NULL;
}
