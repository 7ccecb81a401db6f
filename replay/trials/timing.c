/* Times a trial and its baseline in turns, each on restored memory. */
#include <math.h>

#include "base/clock.h"
#include "replay/trials/session.h"

static const double short_us = 1500; /* Below this, what the caches hold makes a difference. */
static const double trial_s = 0.05;  /* No more pairs are added after this long. */

double wg_patience_s(const struct wg_trial_session *session, unsigned launches)
{
    double baseline_s = fmax(session->baseline_us, session->launch->program_us) * 1e-6;
    double left_s = fmax(session->deadline_s - wg_clock_s(), 0);
    if (!session->baseline_us)
        return 10 + 4 * baseline_s + left_s;
    return 2 + launches * (session->check_s + 2 * baseline_s) +
           fmin(launches * 60 * baseline_s, left_s);
}

static struct wg_error *time_alone(struct wg_trial_session *session, double *us, double *jitter)
{
    double times[WG_BENCH_TIMERS];
    double launch_s = session->baseline_us * 1e-6 + session->restore_s;
    unsigned count = launch_s < 2e-3 ? 7 : launch_s < 2e-2 ? 3 : 1;
    if (session->baseline_us < short_us)
        WG_TRY(wg_loaded_queue(session, &session->original, -1));
    for (unsigned i = 0; i < count; i++)
        WG_TRY(wg_loaded_queue(session, &session->original, (int)i));
    WG_TRY(wg_bench_drain(&session->bench, wg_patience_s(session, count + 1)));
    for (unsigned i = 0; i < count; i++)
        WG_TRY(wg_bench_read_timer(&session->bench, i, &times[i]));
    *us = wg_median(times, count);
    /* With one time, the run that was checked serves as a second. */
    *jitter = (count > 1 ? wg_scatter(times, count) : fabs(*us - session->baseline_us)) / *us;
    *jitter = fmax(*jitter, 0.001);
    return NULL;
}

struct wg_error *wg_time_original(struct wg_trial_session *session)
{
    struct wg_bench *bench = &session->bench;
    double program_us = session->launch->program_us, cold_us = 0, cold_jitter = 0;
    WG_TRY(time_alone(session, &session->baseline_us, &session->jitter));
    if (session->baseline_us < 0.95 * program_us - 1) {
        wg_error_destroy(wg_buffer_reserve(&bench->cold, 2 * (size_t)bench->l2_bytes));
        if (bench->cold.bytes)
            WG_TRY(time_alone(session, &cold_us, &cold_jitter));
        if (fabs(cold_us - program_us) < 0.5 * fabs(session->baseline_us - program_us)) {
            session->baseline_us = cold_us;
            session->jitter = cold_jitter;
        } else {
            wg_buffer_release(bench, &bench->cold);
        }
    }
    return wg_memory_recover(&session->memory);
}

/* Each launch leaves the caches to the next as it would in the program. With a moved array the two
 * kernels use different memory, so there each is first run untimed. */
static struct wg_error *time_pairs(struct wg_trial_session *session,
                                   const struct wg_loaded *kernels[2], unsigned count,
                                   struct wg_pairs *pairs)
{
    bool is_short = session->baseline_us < short_us && !session->bench.cold.bytes;
    for (unsigned timer = 0; timer < 2 * count; timer++) {
        if (is_short && (kernels[1]->move_count || (timer == 0 && !pairs->count)))
            WG_TRY(wg_loaded_queue(session, kernels[timer % 2], -1));
        WG_TRY(wg_loaded_queue(session, kernels[timer % 2], (int)timer));
    }
    WG_TRY(wg_bench_drain(&session->bench, wg_patience_s(session, 4 * count)));
    for (unsigned i = 0; i < count; i++, pairs->count++) {
        WG_TRY(wg_bench_read_timer(&session->bench, 2 * i, &pairs->baseline_us[pairs->count]));
        WG_TRY(wg_bench_read_timer(&session->bench, 2 * i + 1, &pairs->trial_us[pairs->count]));
    }
    return NULL;
}

struct wg_error *wg_time_trial(struct wg_trial_session *session, const struct wg_loaded *baseline,
                               const struct wg_loaded *loaded, double first_us,
                               struct wg_trial *trial)
{
    struct wg_pairs pairs = {.count = 0};
    struct wg_timed_ratio estimate;
    double start_s = wg_clock_s(),
           pair_s = (session->baseline_us + first_us) * 1e-6 + 2 * session->restore_s;
    /* A long kernel is not run again just to confirm that it gained nothing. */
    if (session->baseline_us >= short_us && baseline == &session->original &&
        first_us > (1 - fmax(0.01, 3 * session->jitter)) * session->baseline_us) {
        pairs = (struct wg_pairs){{session->baseline_us}, {first_us}, 1};
        estimate = wg_estimate_pairs(&pairs, session->jitter);
    } else {
        bool goes_on;
        do {
            unsigned count = pair_s < 8e-4 ? 4 : 1;
            WG_TRY(
                time_pairs(session, (const struct wg_loaded *[]){baseline, loaded}, count, &pairs));
            estimate = wg_estimate_pairs(&pairs, session->jitter);
            bool is_clear = fabs(estimate.baseline_us - estimate.us) > 3 * estimate.noise_us;
            goes_on = wg_clock_s() - start_s < trial_s || (!is_clear && pairs.count < 3);
            goes_on &= pairs.count + count <= WG_MAX_PAIRS &&
                       wg_clock_s() + count * pair_s < session->deadline_s;
        } while (goes_on && !estimate.settled);
    }
    trial->baseline_us = estimate.baseline_us;
    trial->us = estimate.us;
    trial->noise_us = estimate.noise_us;
    trial->repeats = pairs.count;
    return NULL;
}
