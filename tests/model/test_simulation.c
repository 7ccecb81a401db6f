/* The simulated SM, on made-up code whose time can be worked out by hand. */
#include <math.h>

#include "model/timing/stalls.h"
#include "tests/base/testing.h"

enum { MOST_SITES = 4, L2 = 300, DRAM = 700, TURNOVER = 200 };

struct launch {
    struct wg_listing listing;
    struct wg_site sites[MOST_SITES];
    struct wg_site_usage usage[MOST_SITES];
    struct wg_trace trace;
    struct wg_sm_share share;
    struct wg_step_stalls *stalls;
};

static struct launch launch_of(uint32_t blocks, uint32_t block_warps)
{
    return (struct launch){.share = {blocks, blocks * block_warps, block_warps, 64, 32, 1, 0, 1e5}};
}

/* Appends `length` instructions that each warp runs so many times. Returns the last. */
static struct wg_listing_step *add(struct launch *launch, enum wg_unit unit, unsigned length,
                                   unsigned stall_cycles, double runs)
{
    for (unsigned i = 0; i < length; i++)
        wg_listing_add(&launch->listing, unit, runs * launch->share.grid_warps, stall_cycles);
    launch->listing.decoded = launch->listing.count;
    return &launch->listing.steps[launch->listing.count - 1];
}

static void add_load(struct launch *launch, double runs, double l2_share, double dram_share)
{
    size_t site = launch->trace.site_count++;
    struct wg_listing_step *load = add(launch, WG_UNIT_MEMORY, 1, 1, runs);
    load->site = load->witness = site;
    load->instruction.result_scoreboard = 0;
    launch->sites[site] = (struct wg_site){.requests = (uint64_t)load->count};
    launch->usage[site] =
        (struct wg_site_usage){.l2_share = l2_share, .dram_share = dram_share, .destinations = 1};
}

static void add_use(struct launch *launch, double runs)
{
    add(launch, WG_UNIT_OTHER, 1, 1, runs)->instruction.awaited_scoreboards = 1;
}

static void close_loop(struct launch *launch, size_t head)
{
    launch->listing.steps[head].loop_end = launch->listing.count;
}

/* Every delay that is not named takes next to no time. */
static struct wg_delays delays(void)
{
    struct wg_delays cycles = {{
        [WG_DELAY_ISSUE] = 1,
        [WG_DELAY_SWITCH] = 1,
        [WG_DELAY_STALL_COUNT] = 1,
        [WG_DELAY_WIDE_ISSUE] = 3,
        [WG_DELAY_FP32] = 2,
        [WG_DELAY_INTEGER] = 2,
        [WG_DELAY_FP64] = 16,
        [WG_DELAY_CONSTANT] = 8,
        [WG_DELAY_CONSTANT_LATENCY] = 30,
        [WG_DELAY_PORT_WRITE] = 1,
        [WG_DELAY_L1_PASS] = 1,
        [WG_DELAY_FETCH] = 24,
        [WG_DELAY_L2_LATENCY] = L2,
        [WG_DELAY_FAR_LATENCY] = 200,
        [WG_DELAY_DRAM_LATENCY] = DRAM,
        [WG_DELAY_TURNOVER] = TURNOVER,
        [WG_DELAY_RECONVERGE] = 10,
    }};
    for (size_t i = 0; i < WG_DELAY_COUNT; i++)
        cycles.of[i] = fmax(cycles.of[i], 1e-6);
    return cycles;
}

/* Uses the launch up. */
static double cycles_of(struct launch *launch)
{
    launch->trace.sites = launch->sites;
    struct wg_simulation simulation =
        wg_simulation_create(&launch->listing, &launch->trace, launch->usage, launch->share);
    struct wg_delays cycles = delays();
    struct wg_critical_paths paths = wg_simulation_run(&simulation, &cycles, launch->stalls);
    wg_simulation_clear(&simulation);
    free(launch->listing.steps);
    return fmax(wg_delays_total(&paths.body, &cycles, 0) + wg_delays_total(&paths.tail, &cycles, 0),
                wg_delays_total(&paths.straggler, &cycles, 0));
}

static double arithmetic_cycles(enum wg_unit unit, uint32_t warps)
{
    struct launch launch = launch_of(1, warps);
    add(&launch, unit, 1000, 4, 1);
    return cycles_of(&launch);
}

UNIT(warps_hide_each_other_s_stalls_until_a_pipe_is_full)
{
    assert_near(arithmetic_cycles(WG_UNIT_FP32, 1), 4000, 0.01);
    assert_near(arithmetic_cycles(WG_UNIT_FP32, 16), 4000, 0.01);
    assert_near(arithmetic_cycles(WG_UNIT_FP32, 32), 8000, 0.01);
    assert_near(arithmetic_cycles(WG_UNIT_INTEGER, 32), 8 * 2000, 0.01);
    assert_near(arithmetic_cycles(WG_UNIT_UNIFORM, 32), 8 * 2000, 0.01);
    assert_near(arithmetic_cycles(WG_UNIT_FP64, 8), 2 * 16000, 0.01);
}

static double cycles_of_reading(uint8_t second, uint8_t third, bool is_kept)
{
    struct launch launch = launch_of(1, 1);
    for (unsigned i = 0; i < 1000; i++) {
        struct wg_register_read *reads = add(&launch, WG_UNIT_FP32, 1, 1, 1)->instruction.reads;
        reads[0] = (struct wg_register_read){0, 1, is_kept};
        reads[1] = (struct wg_register_read){second, 1, false};
        reads[2] = (struct wg_register_read){third, 1, false};
    }
    return cycles_of(&launch);
}

UNIT(each_register_bank_gives_one_operand_in_a_cycle)
{
    assert_near(cycles_of_reading(2, 4, false), 3000, 0.01);
    assert_near(cycles_of_reading(1, 2, false), 2000, 0.01);
    assert_near(cycles_of_reading(1, 2, true), 1000, 0.01);
}

UNIT(a_wide_product_keeps_other_instructions_from_issuing)
{
    struct launch launch = launch_of(1, 32);
    for (unsigned i = 0; i < 200; i++) {
        add(&launch, WG_UNIT_MULTIPLY, 1, 1, 1)->instruction.is_double_pass = true;
        add(&launch, WG_UNIT_OTHER, 3, 1, 1);
    }
    assert_near(cycles_of(&launch), 8 * 200 * (3 + 3), 0.02);
}

UNIT(a_warp_waits_where_its_lanes_reconverge)
{
    struct launch launch = launch_of(1, 1);
    for (unsigned i = 0; i < 200; i++)
        add(&launch, WG_UNIT_OTHER, 1, 5, 1)->instruction.reconverges = true;
    assert_near(cycles_of(&launch), 200 * (5 + 10), 0.01);
}

static double cycles_of_code(unsigned length)
{
    struct launch launch = launch_of(1, 1);
    add(&launch, WG_UNIT_OTHER, length, 1, 10);
    return cycles_of(&launch) / 10 / length;
}

UNIT(a_loop_that_outgrows_the_instruction_cache_waits_for_each_line)
{
    assert_near(cycles_of_code(2000), 1, 0.01);
    assert_near(cycles_of_code(4000), 1 + 24.0 / 8, 0.01);
}

UNIT(loads_in_flight_together_are_awaited_once)
{
    struct launch together = launch_of(1, 1), apart = together;
    for (unsigned i = 0; i < 3; i++) {
        add_load(&together, 1, 1, 1);
        add_load(&apart, 1, 1, 1);
        add_use(&apart, 1);
    }
    add_use(&together, 1);
    assert_near(cycles_of(&together), DRAM, 0.02);
    assert_near(cycles_of(&apart), 3 * DRAM, 0.02);
}

UNIT(an_instruction_that_is_taken_out_leaves_its_wait)
{
    struct launch launch = launch_of(1, 1);
    add_load(&launch, 1, 1, 1);
    add_use(&launch, 0);
    add(&launch, WG_UNIT_OTHER, 10, 10, 1);
    assert_near(cycles_of(&launch), DRAM + 100, 0.02);
}

/* Each trip has a load, its use, and 100 cycles of work. */
static struct launch loading_loop(uint32_t warps, double trips, double l2_share)
{
    struct launch launch = launch_of(1, warps);
    add(&launch, WG_UNIT_OTHER, 1, 1, 1);
    add_load(&launch, trips, l2_share, 0);
    add_use(&launch, trips);
    add(&launch, WG_UNIT_OTHER, 10, 10, trips);
    close_loop(&launch, 1);
    return launch;
}

UNIT(a_few_trips_stand_for_a_long_loop)
{
    struct launch always = loading_loop(1, 1e6, 1), seldom = loading_loop(1, 1e6, 0.25);
    assert_near(cycles_of(&always), 1e6 * (L2 + 100), 0.02);
    assert_near(cycles_of(&seldom), 1e6 * (L2 / 4.0 + 100), 0.03);
}

UNIT(half_of_what_another_sm_wrote_is_in_the_far_partition)
{
    struct launch launch = loading_loop(1, 250, 1);
    launch.usage[0].far_share = 1;
    assert_near(cycles_of(&launch), 250 * (L2 + 200 / 2.0 + 100), 0.04);
}

UNIT(loading_ahead_shares_the_wait_but_not_the_work)
{
    struct launch launch = loading_loop(1, 200, 1);
    launch.share.rounds_ahead = 4;
    assert_near(cycles_of(&launch), 200 * (L2 / 4.0 + 100), 0.03);
}

UNIT(a_coarsened_thread_waits_once_for_all_its_items)
{
    struct launch launch = loading_loop(1, 200, 1);
    launch.share.coarsening = 4;
    assert_near(cycles_of(&launch), 200 * (L2 + 100), 0.05);
}

static double cycles_of_lookups(uint32_t warps, double passes)
{
    struct launch launch = launch_of(1, warps);
    for (unsigned i = 0; i < 100; i++) {
        struct wg_listing_step *load = add(&launch, WG_UNIT_CONSTANT, 1, 1, 1);
        load->address_passes = passes;
        load->instruction.result_scoreboard = 0;
        add_use(&launch, 1);
    }
    return cycles_of(&launch) / 100;
}

UNIT(the_address_unit_takes_a_pass_for_each_distinct_address)
{
    assert_near(cycles_of_lookups(1, 1), 30 + 1, 0.02);
    assert_near(cycles_of_lookups(1, 32), 30 + 31 * 12 + 1, 0.02);
    assert_near(cycles_of_lookups(32, 32), 8 * 32 * 8, 0.03);
}

UNIT(a_return_and_a_wide_fence_hold_their_warp)
{
    struct launch returns = launch_of(1, 1), fences = returns;
    for (unsigned i = 0; i < 100; i++) {
        struct wg_listing_step *jump = add(&returns, WG_UNIT_OTHER, 1, 1, 1);
        jump->address_passes = 2;
        jump->instruction.is_indirect = true;
        add(&fences, WG_UNIT_FENCE, 1, 1, 1)->instruction.fences_device = true;
    }
    assert_near(cycles_of(&returns), 100 * (30 + 12), 0.02);
    assert_near(cycles_of(&fences), 100 * (2 * L2 + 16), 0.02);
}

UNIT(a_volatile_load_goes_to_the_home_partition)
{
    struct launch launch = loading_loop(1, 250, 1);
    for (size_t i = 0; i < launch.listing.count; i++)
        launch.listing.steps[i].instruction.is_volatile = true;
    assert_near(cycles_of(&launch), 250 * (L2 + 200 / 2.0 + 100), 0.04);
}

UNIT(a_partial_sector_holds_the_link_three_times_as_long)
{
    for (unsigned is_partial = 0; is_partial < 2; is_partial++) {
        struct launch launch = launch_of(1, 1);
        add(&launch, WG_UNIT_MEMORY, 1, 1, 200)->site = 0;
        launch.trace.site_count = 1;
        launch.sites[0] = (struct wg_site){.access = WG_ACCESS_STORE, .requests = 200};
        launch.usage[0].flow.l2_write_sectors = 200 * 32;
        launch.usage[0].flow.l2_write_partial_lines = 200 * 32 * is_partial;
        assert_near(cycles_of(&launch), 200 * 32 * (is_partial ? 3 : 1), 0.02);
    }
}

UNIT(bank_conflicts_take_turns_in_one_pipe)
{
    struct launch launch = launch_of(1, 16);
    for (unsigned i = 0; i < 100; i++)
        add(&launch, WG_UNIT_SHARED, 1, 1, 1)->wavefronts = 8 * 16;
    add(&launch, WG_UNIT_SHARED, 1, 1, 1)->instruction.result_scoreboard = 0;
    add_use(&launch, 1);
    assert_near(cycles_of(&launch), 16 * 100 * 8, 0.01);
}

/* The first of eight warps works for 1,000 cycles, and then all do. */
static struct launch lopsided(bool has_barrier)
{
    struct launch launch = launch_of(1, 8);
    add(&launch, WG_UNIT_OTHER, 100, 10, 1.0 / 8);
    add(&launch, has_barrier ? WG_UNIT_BARRIER : WG_UNIT_OTHER, 1, 1, 1);
    add(&launch, WG_UNIT_OTHER, 100, 10, 1);
    return launch;
}

UNIT(a_barrier_holds_all_warps_for_the_slowest)
{
    struct launch launch = lopsided(true);
    WG_AUTO_FREE struct wg_step_stalls *stalls = launch.stalls =
        wg_allocate(launch.listing.count, sizeof *stalls);
    struct wg_listing listing = launch.listing;
    WG_AUTO_FREE struct wg_listing_step *steps = listing.steps =
        wg_duplicate(listing.steps, listing.count, sizeof *steps);
    double cycles = cycles_of(&launch);
    assert_near(cycles, 2000, 0.02);
    struct wg_prediction prediction = {0};
    wg_rank_stalls(&listing, &(struct wg_timing){.sm_cycles = cycles}, stalls, &prediction);
    assert_int_equal(prediction.stalls[0].cause, WG_STALL_BARRIER);
    assert_int_equal(prediction.stalls[0].offset, 100 * WG_INSTRUCTION_BYTES);
    assert_near(prediction.stalls[0].share, 7.0 / 16, 0.03);
}

UNIT(a_few_waves_stand_for_many_and_the_last_may_be_partial)
{
    struct launch launch = launch_of(2 * 1000 + 1, 32);
    add_load(&launch, 1, 1, 1);
    add_use(&launch, 1);
    assert_near(cycles_of(&launch), 1001 * (DRAM + 2 * 32 + TURNOVER), 0.02);
}

UNIT(new_blocks_get_some_of_the_slots_of_warps_that_have_ended)
{
    struct launch launch = launch_of(30, 16);
    add(&launch, WG_UNIT_OTHER, 1, 1, 1);
    add(&launch, WG_UNIT_OTHER, 1000, 15, 1.0 / 16);
    assert_near(cycles_of(&launch), 30 / 5.0 * 15000, 0.03); /* Five at a time, not four. */
}

UNIT(a_callee_runs_where_it_is_called)
{
    struct launch launch = launch_of(1, 1);
    add_load(&launch, 1, 1, 1);
    add(&launch, WG_UNIT_CALL, 1, 1, 1)->instruction.callee = 1;
    add_use(&launch, 1);
    add(&launch, WG_UNIT_OTHER, 50, 10, 1);
    assert_near(cycles_of(&launch), DRAM, 0.02);
}

/* Of the first site, each with one lane and a line of its own. */
static void fill_requests(struct wg_request *requests, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        requests[i] = (struct wg_request){(uint64_t)i * WG_LINE_BYTES, 0, WG_AFFINE, .mask = 1};
}

UNIT(the_sample_says_which_warps_do_the_work_and_the_longest_counts)
{
    enum { WARPS = 4, REQUESTS = 70 + 3 * 10 };
    struct wg_request requests[REQUESTS];
    fill_requests(requests, REQUESTS);
    struct wg_warp warps[WARPS];
    for (uint32_t i = 0; i < WARPS; i++)
        warps[i] = (struct wg_warp){0, i, 0, 10 * i, i < 3 ? 10 : 70, i < 3 ? 10 : 70};
    for (uint32_t longest = 70; longest <= 700; longest *= 10) {
        struct launch launch = loading_loop(WARPS, (double)REQUESTS / WARPS, 1);
        launch.trace.warps = warps;
        launch.trace.warp_count = WARPS;
        launch.trace.requests = requests;
        launch.trace.longest_warp_requests = longest;
        assert_near(cycles_of(&launch), longest * (L2 + 100), 0.03);
    }
}

/* Each warp has a loop of 20 loads. One that the sample lacks has 500 more in a second loop. */
UNIT(the_longest_warp_s_extra_work_is_in_the_loop_that_others_skip)
{
    enum { WARPS = 64, TRIPS = 20, EXTRA = 500 };
    struct wg_request requests[TRIPS];
    fill_requests(requests, TRIPS);
    struct wg_warp warps[] = {{0, 0, 0, 0, TRIPS, TRIPS}};
    struct launch launch = launch_of(WARPS, 1);
    launch.share.blocks = 1;
    for (size_t head = 0; head < 4; head += 2) {
        add_load(&launch, head ? (double)EXTRA / WARPS : TRIPS, 1, head == 0);
        add_use(&launch, head ? (double)EXTRA / WARPS : TRIPS);
        close_loop(&launch, head);
    }
    launch.trace.warps = warps;
    launch.trace.warp_count = 1;
    launch.trace.requests = requests;
    launch.trace.longest_warp_requests = TRIPS + EXTRA;
    assert_near(cycles_of(&launch), TRIPS * DRAM + EXTRA * L2, 0.05);
}

UNIT(the_loop_of_one_thread_in_a_large_grid_is_not_averaged_away)
{
    enum { GRID_WARPS = 100 * 8 * 8, TRIPS = 1000 };
    struct launch launch = launch_of(8, 8);
    launch.share.grid_warps = GRID_WARPS;
    add(&launch, WG_UNIT_OTHER, 5, 1, 1);
    add(&launch, WG_UNIT_OTHER, 1, 1, 1.0 / GRID_WARPS);
    add(&launch, WG_UNIT_OTHER, 10, 10, (double)TRIPS / GRID_WARPS);
    close_loop(&launch, 6);
    assert_near(cycles_of(&launch), TRIPS * 100, 0.02);
}

UNIT(any_code_ends_and_takes_at_least_its_issue_slots)
{
    for (uint32_t seed = 0, round = 0; round < 200; round++) {
        struct launch launch =
            launch_of(1 + random_below(&seed, 4), 4 + 4 * random_below(&seed, 4));
        double slots = 0;
        for (unsigned part = 0; part < 8; part++) {
            double runs = 1 << random_below(&seed, 4);
            size_t head = launch.listing.count;
            struct wg_instruction *last =
                &add(&launch, random_below(&seed, WG_UNIT_COUNT), 3, random_below(&seed, 16), runs)
                     ->instruction;
            last->result_scoreboard = random_below(&seed, 8);
            last->awaited_scoreboards = random_below(&seed, 64);
            if (random_below(&seed, 2))
                close_loop(&launch, head);
            slots += 3 * runs * launch.share.grid_warps / WG_SCHEDULERS;
        }
        double cycles = cycles_of(&launch);
        assert_true(cycles >= slots - 1 && cycles < 100 * slots);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warps_hide_each_other_s_stalls_until_a_pipe_is_full),
        cmocka_unit_test(each_register_bank_gives_one_operand_in_a_cycle),
        cmocka_unit_test(a_wide_product_keeps_other_instructions_from_issuing),
        cmocka_unit_test(a_warp_waits_where_its_lanes_reconverge),
        cmocka_unit_test(a_loop_that_outgrows_the_instruction_cache_waits_for_each_line),
        cmocka_unit_test(loads_in_flight_together_are_awaited_once),
        cmocka_unit_test(an_instruction_that_is_taken_out_leaves_its_wait),
        cmocka_unit_test(a_few_trips_stand_for_a_long_loop),
        cmocka_unit_test(half_of_what_another_sm_wrote_is_in_the_far_partition),
        cmocka_unit_test(loading_ahead_shares_the_wait_but_not_the_work),
        cmocka_unit_test(a_coarsened_thread_waits_once_for_all_its_items),
        cmocka_unit_test(the_address_unit_takes_a_pass_for_each_distinct_address),
        cmocka_unit_test(a_return_and_a_wide_fence_hold_their_warp),
        cmocka_unit_test(a_volatile_load_goes_to_the_home_partition),
        cmocka_unit_test(a_partial_sector_holds_the_link_three_times_as_long),
        cmocka_unit_test(bank_conflicts_take_turns_in_one_pipe),
        cmocka_unit_test(a_barrier_holds_all_warps_for_the_slowest),
        cmocka_unit_test(a_few_waves_stand_for_many_and_the_last_may_be_partial),
        cmocka_unit_test(new_blocks_get_some_of_the_slots_of_warps_that_have_ended),
        cmocka_unit_test(a_callee_runs_where_it_is_called),
        cmocka_unit_test(the_sample_says_which_warps_do_the_work_and_the_longest_counts),
        cmocka_unit_test(the_longest_warp_s_extra_work_is_in_the_loop_that_others_skip),
        cmocka_unit_test(the_loop_of_one_thread_in_a_large_grid_is_not_averaged_away),
        cmocka_unit_test(any_code_ends_and_takes_at_least_its_issue_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
