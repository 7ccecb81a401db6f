/* The wall time of a process, against a count of its nanoseconds one by one. */
#include <stdbool.h>
#include <sys/param.h>

#include "base/memory.h"
#include "record/wall_time.h"
#include "tests/base/testing.h"

enum { SPAN_NS = 200, LONGEST_NS = 30, MOST = 8 };

static struct wg_spool_interval draw(uint32_t *seed, bool marks[SPAN_NS + LONGEST_NS])
{
    uint64_t start_ns = random_below(seed, SPAN_NS);
    uint64_t end_ns = start_ns + random_below(seed, LONGEST_NS);
    for (uint64_t ns = start_ns; ns < end_ns; ns++)
        marks[ns] = true;
    return (struct wg_spool_interval){start_ns, end_ns};
}

UNIT(pauses_count_only_under_work)
{
    for (uint32_t round = 0, seed = 0; round < 2000; round++) {
        bool is_busy[SPAN_NS + LONGEST_NS] = {0}, is_paused[SPAN_NS + LONGEST_NS] = {0};
        struct wg_gpu_work work[MOST] = {0};
        struct wg_spool_interval pauses[MOST];
        struct wg_process_time time = {work, 1 + round % MOST, pauses,
                                       .pause_count = round / MOST % MOST};
        uint64_t first_ns = SPAN_NS, last_ns = 0, expected_ns = 0;
        for (size_t i = 0; i < time.work_count; i++) {
            work[i].interval = draw(&seed, is_busy);
            first_ns = MIN(first_ns, work[i].interval.start_ns);
            last_ns = MAX(last_ns, work[i].interval.end_ns);
        }
        for (size_t i = 0; i < time.pause_count; i++)
            pauses[i] = draw(&seed, is_paused);
        for (uint64_t ns = first_ns; ns < last_ns; ns++)
            expected_ns += is_busy[ns] || !is_paused[ns];
        assert_int_equal(wg_wall_time_ns(&time), expected_ns);
    }
}

UNIT(only_a_long_gap_with_a_call_is_left_out)
{
    struct wg_gpu_work work[] = {{{500, 510}, 9}, {{100, 110}, 2}, {{130, 140}, 4}};
    struct wg_process_time time = {work, .work_count = WG_COUNT(work)};
    wg_pause_gaps(&time, (uint32_t[]){10, 6, 1}, 3, 0);
    wg_pause_gaps(&time, (uint32_t[]){3}, 1, 20);
    assert_int_equal(wg_wall_time_ns(&time), 40 + 10);
    assert_int_equal(time.pause_count, 1);
    assert_int_equal(time.pauses->end_ns - time.pauses->start_ns, 360);
    free(time.pauses);
}

UNIT(a_long_pause_takes_a_short_rest_of_its_gap_with_it)
{
    for (uint64_t rest_ns = 300000; rest_ns <= 3000000; rest_ns *= 10) {
        struct wg_spool_interval pause = {100, 5000100};
        struct wg_gpu_work work[] = {{{0, 100}, 1},
                                     {{pause.end_ns + rest_ns, pause.end_ns + rest_ns + 100}, 2}};
        struct wg_process_time time = {work, WG_COUNT(work), &pause, 1};
        assert_int_equal(wg_wall_time_ns(&time), 200 + (rest_ns > 1000000 ? rest_ns : 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pauses_count_only_under_work),
        cmocka_unit_test(only_a_long_gap_with_a_call_is_left_out),
        cmocka_unit_test(a_long_pause_takes_a_short_rest_of_its_gap_with_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
