#include "model/timing/schedule.h"
#include "tests/base/testing.h"

enum { SITES = 3, WARPS = 4 };

static struct wg_listing listing;
static struct wg_site sites[SITES];

static void load(uint32_t site, unsigned scoreboard, double count)
{
    struct wg_listing_step *step = wg_listing_add(&listing, WG_UNIT_MEMORY, WARPS * count, 1);
    step->site = site;
    step->instruction.result_scoreboard = scoreboard;
    sites[site] = (struct wg_site){.requests = WARPS * count};
}

static void work(unsigned awaited_scoreboards, unsigned cycles, double count)
{
    wg_listing_add(&listing, WG_UNIT_OTHER, WARPS * count, cycles)
        ->instruction.awaited_scoreboards = awaited_scoreboards;
}

/* For warps whose loads all miss. Gives the rounds, and their mean cover. */
static double rounds_of_listing(double *covered_cycles)
{
    struct wg_site_usage usage[SITES];
    for (size_t i = 0; i < SITES; i++)
        usage[i] = (struct wg_site_usage){
            .l2_share = 1, .warp_destinations = 1, .block_destinations = 1, .critical_factor = 1};
    struct wg_parameters parameters = wg_parameters_start(&(struct wg_device){.clock_khz = 1});
    struct wg_schedule schedule =
        wg_schedule_create(&listing, &(struct wg_trace){.sites = sites, .site_count = SITES}, usage,
                           &parameters, WARPS);
    double rounds = 0, covered = 0;
    for (size_t i = 0; i < schedule.round_count; i++) {
        rounds += schedule.rounds[i].count;
        covered += schedule.rounds[i].count * schedule.rounds[i].covered_cycles;
    }
    free(schedule.rounds);
    free(listing.steps);
    listing = (struct wg_listing){0};
    if (covered_cycles)
        *covered_cycles = covered / rounds;
    return rounds;
}

UNIT(independent_loads_share_a_round)
{
    load(0, 2, 1);
    load(1, 3, 1);
    work(1 << 2, 4, 1);
    work(1 << 3, 4, 1);
    assert_near(rounds_of_listing(NULL), 1, 1e-6);
}

UNIT(a_dependent_load_takes_another)
{
    load(0, 2, 1);
    work(1 << 2, 4, 1);
    load(1, 2, 1);
    work(1 << 2, 4, 1);
    assert_near(rounds_of_listing(NULL), 2, 1e-6);
}

UNIT(a_loop_takes_a_round_per_trip)
{
    work(0, 1, 1);
    load(0, 2, 50);
    work(1 << 2, 4, 50);
    listing.steps[1].loop_end = listing.count;
    assert_near(rounds_of_listing(NULL), 50, 1e-6);
}

UNIT(a_prefetch_hides_behind_the_rest_of_its_trip)
{
    load(0, 2, 1);
    work(1 << 2, 1, 50);
    load(1, 2, 50);
    for (int i = 0; i < 20; i++)
        work(0, 10, 50);
    listing.steps[1].loop_end = listing.count;
    double covered;
    assert_near(rounds_of_listing(&covered), 51, 1e-6);
    assert_near(covered, 200, 0.05);
}

UNIT(a_rare_branch_adds_only_its_share)
{
    load(0, 2, 1);
    work(1 << 2, 4, 1);
    load(1, 2, 0.25);
    work(1 << 2, 4, 0.25);
    work(0, 1, 1);
    assert_near(rounds_of_listing(NULL), 1.25, 1e-6);
}

UNIT(requests_that_l1_serves_do_not_wait_for_dram)
{
    load(0, 2, 1);
    work(1 << 2, 4, 1);
    struct wg_site_usage usage = {.l2_share = 0.25,
                                  .dram_share = 0.125,
                                  .warp_destinations = 32,
                                  .block_destinations = 32,
                                  .critical_factor = 1};
    struct wg_parameters parameters = wg_parameters_start(&(struct wg_device){.clock_khz = 1});
    struct wg_schedule schedule = wg_schedule_create(
        &listing, &(struct wg_trace){.sites = sites, .site_count = 1}, &usage, &parameters, WARPS);
    assert_near(schedule.rounds[0].dram_share, 0.25, 1e-6);
    free(schedule.rounds);
    free(listing.steps);
    listing = (struct wg_listing){0};
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_loads_share_a_round),
        cmocka_unit_test(a_dependent_load_takes_another),
        cmocka_unit_test(a_loop_takes_a_round_per_trip),
        cmocka_unit_test(a_prefetch_hides_behind_the_rest_of_its_trip),
        cmocka_unit_test(a_rare_branch_adds_only_its_share),
        cmocka_unit_test(requests_that_l1_serves_do_not_wait_for_dram),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
