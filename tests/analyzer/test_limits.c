/* The findings that are not about coalescing. */
#include "analyzer/cures/loading_ahead.h"
#include "tests/analyzer/expect.h"

#include "analyzer/accesses/counted.h"
#include "base/memory.h"
#include "base/mix.h"

static void copy(const struct thread *t)
{
    for (int64_t k = 0; k < t->p[1]; k++) {
        load(t, 0, 1, t->p[0], k * t->threads + t->x);
        store(t, 1, 0, t->p[0], k * t->threads + t->x);
    }
}

static void expect_advice(struct launch launch, const char *pattern, const char *part)
{
    struct run *run = record_and_analyse(launch);
    const struct wg_finding *finding = finding_of(run, pattern, -1);
    assert_int_equal(finding->verdict, WG_VERDICT_FIX);
    assert_false(finding->is_coalescing);
    expect_text(finding->advice, part);
    assert_true(run->report.predicted_fixed_us == run->report.prediction.time_us);
    run_destroy(run);
}

TEST(a_copy_at_full_bandwidth_has_no_finding)
{
    struct run *run = record_and_analyse((struct launch){copy, {1024}, {256}, {16, 1}, 0});
    assert_int_equal(run->report.finding_count, 0);
    run_destroy(run);
}

TEST(each_cause_of_low_parallelism_has_its_own_advice)
{
    expect_advice((struct launch){copy, {1024}, {256}, {1, 1}, 0}, "low-parallelism", "work of 4");
    expect_advice((struct launch){copy, {1024}, {256}, {1, 1}, 0}, "low-parallelism",
                  "asm volatile");
    expect_advice((struct launch){copy, {8192}, {32}, {4, 1}, 0}, "low-parallelism",
                  "instead of 32×1×1. The grid goes from 8192×1×1 to ");
    expect_advice((struct launch){copy, {48}, {256}, {4, 20}, 128}, "low-parallelism",
                  "instead of 128");
}

/* p: how many elements lie between the rows of two blocks. */
static void look_up(const struct thread *t)
{
    load(t, 0, 0, 4, t->bx * t->p[0] + t->tx);
    for (int64_t k = 0; k < 64; k++)
        load(t, 1, 1, 4, wg_mix32(t->x * 64 + k) % 4096);
}

static bool cuts_blocks(uint32_t blocks, int64_t pitch)
{
    struct run *run = record_and_analyse((struct launch){look_up, {blocks}, {1024}, {pitch}, 0});
    bool cuts = false;
    for (size_t i = 0; i < run->report.finding_count; i++)
        cuts |= run->report.findings[i].cures == WG_CURE(BLOCK_SHAPE);
    run_destroy(run);
    return cuts;
}

TEST(few_blocks_are_cut_up_unless_the_code_depends_on_them)
{
    assert_true(cuts_blocks(2, 1024));
    assert_false(cuts_blocks(2, 2048));
    assert_false(cuts_blocks(16, 1024));
}

/* Each step loads what the one before stored. */
static void chain(const struct thread *t)
{
    for (int64_t k = 0; k < t->p[1]; k++) {
        load(t, 0, 0, 4, k * t->threads + t->x);
        store(t, 1, 0, 4, (k + 1) * t->threads + t->x);
    }
}

static uint32_t cures_of_loop(void (*kernel)(const struct thread *), bool is_closed,
                              bool is_recurrence)
{
    struct run *run = record((struct launch){kernel, {8}, {256}, {4, 100}, 0});
    if (is_closed)
        close_loop(run, is_recurrence);
    analyse(run);
    uint32_t cures = 0;
    for (size_t i = 0; i < run->report.finding_count; i++)
        cures |= run->report.findings[i].cures;
    run_destroy(run);
    return cures & (WG_CURE(SPLIT_LOOP) | WG_CURE(LOAD_AHEAD));
}

TEST(a_loop_is_split_only_if_its_steps_are_known_to_be_independent)
{
    assert_int_equal(cures_of_loop(copy, true, false), WG_CURE(SPLIT_LOOP));
    assert_int_equal(cures_of_loop(copy, true, true), WG_CURE(LOAD_AHEAD));
    assert_int_equal(cures_of_loop(copy, false, false), 0);
    assert_int_equal(cures_of_loop(chain, true, false), 0);
}

/* p: the steps of the outer loop, and of the inner. */
static void nested(const struct thread *t)
{
    for (int64_t row = 0; row < t->p[0]; row++) {
        for (int64_t k = 0; k < t->p[1]; k++)
            load(t, 0, 1, 4, (row * t->p[1] + k) * t->threads + t->x);
        store(t, 1, 0, 4, row * t->threads + t->x);
    }
}

TEST(the_loop_that_is_split_has_steps_enough_for_it)
{
    for (int is_short = 0; is_short <= 1; is_short++) {
        struct run *run = record(
            (struct launch){nested, {4}, {256}, {is_short ? 100 : 3, is_short ? 3 : 100}, 0});
        close_loop(run, false);
        close_inner_loop(run, 1);
        analyse(run);
        const struct wg_finding *finding = finding_of(run, "low-parallelism", -1);
        expect_text(finding->advice, is_short ? "thread's outer loop over" : "thread's loop over");
        assert_int_equal(finding->access, is_short ? WG_ACCESS_STORE : WG_ACCESS_LOAD);
        run_destroy(run);
    }
}

/* p: how many steps' loads come together, and whether the loop stores. */
static void batch(const struct thread *t)
{
    for (int64_t k = 0; k < 96; k += t->p[0]) {
        for (uint32_t i = 0; i < t->p[0]; i++)
            load(t, i, 1, 4, (k + i) * t->threads + t->x);
        for (uint32_t i = 0; i < t->p[0] * t->p[1]; i++)
            store(t, t->p[0] + i, 0, 4, (k + i) * t->threads + t->x);
    }
}

/* -1 if loading ahead is not advised. */
static int evidence_of_loading_ahead(int64_t together, bool stores)
{
    struct run *run = record((struct launch){batch, {4}, {64}, {together, stores}, 0});
    close_loop(run, true);
    analyse(run);
    int evidence = -1;
    for (size_t i = 0; i < run->report.finding_count; i++)
        if (run->report.findings[i].cures == WG_CURE(LOAD_AHEAD))
            evidence = (int)wg_finding_evidence(&run->report.findings[i]);
    run_destroy(run);
    return evidence;
}

TEST(loading_ahead_is_promised_where_stores_hold_the_loads_back)
{
    assert_int_equal(evidence_of_loading_ahead(1, true), WG_PREDICTED);
    assert_int_equal(evidence_of_loading_ahead(1, false), WG_BOUND);
    assert_int_equal(evidence_of_loading_ahead(8, true), -1);
}

static uint32_t rounds_joined(int64_t together, uint32_t steps)
{
    struct run *run = record((struct launch){batch, {4}, {64}, {together, true}, 0});
    close_loop(run, true);
    struct wg_kernel_analysis analysis;
    wg_kernel_analysis_init(&(struct wg_profile){0}, &run->recorded, NULL, NULL, &analysis);
    struct wg_variant variant;
    wg_variant_init(analysis.kernel, &variant);
    wg_load_ahead(&analysis, steps, &variant);
    uint32_t rounds = variant.kernel.change.rounds_ahead;
    wg_variant_clear(&variant);
    wg_kernel_analysis_clear(&analysis);
    run_destroy(run);
    return rounds;
}

TEST(a_loop_that_is_unrolled_already_gains_less_from_loading_ahead)
{
    assert_int_equal(rounds_joined(1, 8), 8);
    assert_int_equal(rounds_joined(4, 8), 2);
}

/* p: how far the store moves at each step, and the array that is read. */
static void accumulate(const struct thread *t)
{
    for (int64_t k = 0; k < 32; k++) {
        load(t, 0, (int)t->p[1], 4, k * 32 + t->tx % 32);
        store(t, 1, 0, 4, k * t->p[0] * t->threads + t->x);
    }
}

TEST(a_total_that_is_stored_at_every_step_is_never_clean)
{
    static const int64_t cases[][2] = {{0, 1}, {1, 1}, {0, 0}};
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        struct run *run =
            record((struct launch){accumulate, {64}, {256}, {cases[i][0], cases[i][1]}, 0});
        close_loop(run, false);
        analyse(run);
        if (i == 0) {
            const struct wg_finding *finding = finding_of(run, "aliasing", -1);
            expect_text(finding->description, "the same element at every step");
            assert_int_equal(finding->verdict, WG_VERDICT_FIX);
        }
        for (size_t k = 0; i > 0 && k < run->report.finding_count; k++)
            assert_string_not_equal(run->report.findings[k].pattern, "aliasing");
        run_destroy(run);
    }
}

static void sum_row(const struct thread *t)
{
    for (int64_t k = 0; k < 256; k++) {
        load(t, 0, 1, 4, t->x * 256 + k);
        store(t, 1, 0, 4, t->x);
    }
}

TEST(a_warp_for_each_row_is_priced_with_the_threads_that_it_adds)
{
    struct run *run = record((struct launch){sum_row, {8}, {32}, {0}, 0});
    close_loop(run, false);
    analyse(run);
    const struct wg_finding *finding = finding_of(run, "per-thread-run", 1);
    expect_text(finding->advice, "Give each run to a warp");
    assert_true(finding->verdict == WG_VERDICT_FIX && finding->saved_share > 0.7);
    run_destroy(run);
}

static void layers(const struct thread *t)
{
    load(t, 0, 1, 16, t->x);
    store(t, 1, 0, 16, t->flat);
}

static void passes(const struct thread *t)
{
    load(t, 0, 1, 16, t->x);
    load(t, 1, 1, 16, (t->x + t->threads / 2) % t->threads);
}

TEST(reading_again_after_l2_has_lost_it_is_poor_reuse)
{
    expect_advice((struct launch){layers, {512, 4}, {256}, {0}, 0}, "poor-reuse", "64×4×1");
    expect_advice((struct launch){layers, {512, 4}, {256}, {0}, 0}, "poor-reuse",
                  "from 512×4×1 to 2048×1×1.");
    expect_advice((struct launch){passes, {2048}, {256}, {0}, 0}, "poor-reuse", "together");
    struct run *run = record_and_analyse((struct launch){layers, {8, 256}, {256}, {0}, 0});
    assert_int_equal(run->report.finding_count, 0);
    run_destroy(run);
}

static void tile(const struct thread *t)
{
    load(t, 0, 1, 16, t->x);
    for (uint32_t k = 1; k <= 4; k++)
        line_access(t, k, WG_SPACE_SHARED, WG_ACCESS_LOAD, 4, 4 * (t->tx % 32 * t->p[0] + k));
}

TEST(bank_conflicts_are_padded_away)
{
    expect_advice((struct launch){tile, {256}, {256}, {32}, 0}, "bank-conflict",
                  "from 128 to 132 bytes");
    struct run *run = record_and_analyse((struct launch){tile, {256}, {256}, {33}, 0});
    for (size_t i = 0; i < run->report.finding_count; i++)
        assert_string_not_equal(run->report.findings[i].pattern, "bank-conflict");
    run_destroy(run);
}

static void spilling(const struct thread *t)
{
    load(t, 0, 1, 4, t->x);
    for (uint32_t k = 0; k < 24; k++)
        line_access(t, 1 + k / 12, WG_SPACE_LOCAL, k < 12 ? WG_ACCESS_STORE : WG_ACCESS_LOAD, 4,
                    4 * (k % 12));
}

static void fill_table(const struct thread *t)
{
    load(t, 0, 1, 4, t->x);
    for (uint32_t k = 0; k <= 24; k++)
        line_access(t, 1 + k / 24, WG_SPACE_LOCAL, k < 24 ? WG_ACCESS_STORE : WG_ACCESS_LOAD, 4,
                    4 * (k % 24));
}

TEST(local_memory_is_a_spill)
{
    expect_advice((struct launch){spilling, {256}, {256}, {0}, 0}, "spill", "private arrays");
    expect_advice((struct launch){fill_table, {256}, {256}, {0}, 0}, "spill", "is a table");
}

TEST(spills_that_were_only_counted_get_sites)
{
    const struct wg_site sites[] = {{.offset = 16}, {.offset = 64, .space = WG_SPACE_LOCAL}};
    const struct wg_count counts[] = {
        {.offset = 0, .warps = 2, .threads = 64, .local_sectors = 16},
        {.offset = 64, .warps = 2, .threads = 64, .local_sectors = 8},
        {.offset = 80, .warps = 2, .threads = 64, .local_sectors = 8},
    };
    struct wg_trace trace = {
        .sites = wg_duplicate(sites, WG_COUNT(sites), sizeof *sites),
        .site_count = WG_COUNT(sites),
        .requests = wg_allocate(1, sizeof *trace.requests),
        .request_count = 1,
    };
    wg_add_counted_spills(&(struct wg_kernel){.counts = counts, .count_count = WG_COUNT(counts)},
                          &trace);
    assert_int_equal(trace.site_count, 4);
    assert_int_equal(trace.sites[0].space, WG_SPACE_LOCAL);
    assert_int_equal(trace.sites[0].width_bytes, 8);
    assert_int_equal(trace.sites[trace.requests[0].site].offset, 16);
    assert_int_equal(trace.sites[3].offset, 80);
    wg_trace_clear(&trace);
}

static void merged_row(const struct thread *t)
{
    load(t, 0, 1, 4, t->x);
    for (uint32_t k = 0; k < 8; k++)
        line_access(t, 1 + k, WG_SPACE_SHARED, WG_ACCESS_LOAD, 16, 128 * (t->tx % 32) + 16 * k);
}

TEST(padding_keeps_the_width_of_merged_loads)
{
    expect_advice((struct launch){merged_row, {256}, {256}, {0}, 0}, "bank-conflict",
                  "from 128 to 144 bytes");
}

TEST(an_array_in_the_hosts_memory_is_bound_by_the_link)
{
    struct run *run = record((struct launch){copy, {4096}, {256}, {16, 1}, 0});
    run->recorded.recording.regions[1].is_on_host = true;
    run->class.launches = 100;
    analyse(run);
    const struct wg_finding *finding = finding_of(run, "host-memory", 1);
    assert_int_equal(run->report.prediction.bound, WG_RESOURCE_LINK);
    assert_true(finding->verdict == WG_VERDICT_FIX && finding->saved_share > 0.3);
    run_destroy(run);
}

static void count(const struct thread *t)
{
    line_access(t, 0, WG_SPACE_GLOBAL, WG_ACCESS_ATOMIC, 4, ARRAY(0));
}

static void expect_advice_on_atomic(uint16_t opcode, const char *part)
{
    struct run *run = record((struct launch){count, {4096}, {256}, {0}, 0});
    run->code[0] = opcode & 0xff;
    run->code[1] = (run->code[1] & 0xf0) | opcode >> 8;
    analyse(run);
    expect_text(finding_of(run, "contended-atomic", -1)->advice, part);
    run_destroy(run);
}

TEST(combined_atomics_still_return_what_the_code_uses)
{
    enum { RED = 0x18e, ATOMG = 0x1a8 };
    expect_advice_on_atomic(RED, "Combine each block's values");
    expect_advice_on_atomic(ATOMG, "share the result");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_at_full_bandwidth_has_no_finding),
        cmocka_unit_test(each_cause_of_low_parallelism_has_its_own_advice),
        cmocka_unit_test(few_blocks_are_cut_up_unless_the_code_depends_on_them),
        cmocka_unit_test(a_loop_is_split_only_if_its_steps_are_known_to_be_independent),
        cmocka_unit_test(the_loop_that_is_split_has_steps_enough_for_it),
        cmocka_unit_test(loading_ahead_is_promised_where_stores_hold_the_loads_back),
        cmocka_unit_test(a_loop_that_is_unrolled_already_gains_less_from_loading_ahead),
        cmocka_unit_test(a_total_that_is_stored_at_every_step_is_never_clean),
        cmocka_unit_test(a_warp_for_each_row_is_priced_with_the_threads_that_it_adds),
        cmocka_unit_test(reading_again_after_l2_has_lost_it_is_poor_reuse),
        cmocka_unit_test(bank_conflicts_are_padded_away),
        cmocka_unit_test(combined_atomics_still_return_what_the_code_uses),
        cmocka_unit_test(local_memory_is_a_spill),
        cmocka_unit_test(spills_that_were_only_counted_get_sites),
        cmocka_unit_test(padding_keeps_the_width_of_merged_loads),
        cmocka_unit_test(an_array_in_the_hosts_memory_is_bound_by_the_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
