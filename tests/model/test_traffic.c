/* The simulations, on probes whose traffic can be worked out by hand. Figures are per warp. */
#include "base/memory.h"
#include "microbench/sweep.h"
#include "model/fit/probe.h"
#include "model/timing/timing.h"
#include "model/traffic/block_reuse.h"
#include "model/traffic/local_memory.h"
#include "model/traffic/lone_warp.h"
#include "tests/base/testing.h"
#include "tests/model/shipped.h"

static const struct wg_device DEVICE = {
    .sm_count = 100,
    .warps_per_sm = 64,
    .blocks_per_sm = 32,
    .shared_bytes_per_sm = 228 << 10,
    .l2_bytes = 48 << 20,
    .clock_khz = 2000000,
};

static struct wg_calibration *h100; /* For the code of the probes. */

static struct wg_demand demand_of(struct wg_probe probe)
{
    probe.resident_blocks = 8;
    struct wg_parameters parameters = wg_parameters_start(&DEVICE);
    return wg_probe_demand(
        &probe,
        &(struct wg_calibration){.device = DEVICE, .code = h100->code, .parameters = &parameters});
}

static struct wg_flow flow_of(struct wg_probe probe, uint64_t mib)
{
    probe.resident_blocks = 8;
    probe = wg_probe_spanning(&(struct wg_sweep_plan){.device = &DEVICE, .buffer_bytes = 1 << 30},
                              probe, mib << 20);
    struct wg_demand demand = demand_of(probe);
    struct wg_flow flow = {0};
    wg_flow_add(&flow, &demand.flow, 1 / (demand.blocks * demand.block_warps));
    wg_demand_clear(&demand);
    return flow;
}

UNIT(a_copy_moves_each_byte_once)
{
    struct wg_flow flow = flow_of(wg_probe_stream(1, 1, 4), 512);
    assert_near(flow.l2_read_sectors, 4, 0.01);
    assert_near(flow.l2_write_sectors, 4, 0.01);
    assert_near(flow.dram_read_bytes, 128, 0.01);
    assert_near(flow.dram_write_sectors, 4, 0.01);
}

UNIT(a_small_copy_stays_in_l2_between_launches)
{
    struct wg_flow flow = flow_of(wg_probe_stream(1, 1, 4), 8);
    assert_true(flow.dram_read_bytes + flow.dram_write_sectors < 0.01);
}

UNIT(dram_serves_loads_64_bytes_at_a_time)
{
    struct wg_probe probe = wg_probe_stream(1, 0, 4);
    probe.load_stride_bytes = 256;
    struct wg_flow flow = flow_of(probe, 1024);
    assert_near(flow.dram_read_bytes, 32 * 64, 0.01);
    assert_near(flow.dram_read_lone_fetches, 32, 0.01);
    assert_near(flow.l1_cycles, 32, 0.01);
}

UNIT(l1_serves_the_other_fields_of_a_record)
{
    struct wg_probe probe = wg_probe_stream(4, 0, 4);
    probe.load_step_bytes = 4;
    probe.load_stride_bytes = 16;
    struct wg_flow flow = flow_of(probe, 512);
    assert_near(flow.l2_read_sectors, 16, 0.01);
    assert_near(flow.dram_read_bytes, 512, 0.01);
}

UNIT(a_partial_store_reads_its_sector_first)
{
    struct wg_probe probe = wg_probe_stream(0, 1, 4);
    probe.store_stride_bytes = 8;
    struct wg_flow flow = flow_of(probe, 512);
    assert_near(flow.dram_read_bytes, 256, 0.01);
    assert_near(flow.dram_write_sectors, 8, 0.01);
}

UNIT(a_shifted_store_splits_one_sector_and_reads_nothing)
{
    struct wg_probe probe = wg_probe_stream(1, 1, 4);
    probe.store_shift_bytes = 4;
    struct wg_flow flow = flow_of(probe, 512);
    assert_near(flow.l2_write_sectors, 5, 0.01);
    assert_near(flow.dram_split_near, 7.0 / 8, 0.02);
    assert_near(flow.dram_split_far, 1.0 / 8, 0.1);
    assert_near(flow.dram_read_bytes, 128, 0.01);
}

UNIT(l2_serves_a_stencil_s_other_planes)
{
    struct wg_probe probe = wg_probe_stream(4, 0, 4);
    probe.load_step_bytes = 1 << 20;
    struct wg_flow flow = flow_of(probe, 512);
    assert_near(flow.l2_read_sectors, 16, 0.02);
    assert_near(flow.dram_read_bytes, 128, 0.03);
}

UNIT(l1_joins_the_stores_of_a_short_record_but_not_of_a_long_one)
{
    struct wg_probe probe = wg_probe_stream(0, 4, 4);
    probe.store_step_bytes = 4;
    probe.store_stride_bytes = 16;
    assert_near(flow_of(probe, 512).l2_write_sectors, 16, 0.01);
    probe.store_stride_bytes = 80;
    assert_true(flow_of(probe, 512).l2_write_sectors >= 4 * 32);
}

/* The resident threads' lines are more than L1 holds, and each is read four times. */
static double sectors_per_reading(uint32_t loads)
{
    struct wg_probe probe = wg_probe_stream(loads, 0, 4);
    probe.load_step_bytes = 32 / loads;
    probe.load_stride_bytes = 132;
    probe.rounds = 4;
    probe.blocks = 1 << 13;
    struct wg_demand demand = demand_of(probe);
    double sectors = demand.flow.l2_read_sectors / probe.blocks / probe.threads / probe.rounds;
    wg_demand_clear(&demand);
    return sectors;
}

UNIT(warps_that_keep_l1_busy_do_not_push_out_each_other_s_lines)
{
    assert_true(sectors_per_reading(1) > 0.8);
    assert_true(sectors_per_reading(8) < 0.5);
}

UNIT(lines_written_down_columns_are_late)
{
    struct wg_probe probe = wg_probe_stream(0, 1, 4);
    probe.kind = WG_PROBE_TILE;
    probe.block_x = 32;
    probe.grid_x = 256;
    probe.load_pitch_bytes = probe.store_pitch_bytes = 4;
    probe.store_stride_bytes = 4 * 8192;
    probe.blocks = 256 * 1024;
    struct wg_demand demand = demand_of(probe);
    assert_near(demand.flow.l2_write_late_lines, 8192.0 * 8192 / 32, 0.05);
    wg_demand_clear(&demand);
}

UNIT(atomics_are_spread_over_their_table)
{
    struct wg_probe probe = wg_probe_stream(0, 1, 4);
    probe.kind = WG_PROBE_SCATTER_ATOMIC;
    probe.run_bytes = 4;
    probe.store_window_bytes = 1 << 18;
    probe.blocks = 1 << 14;
    struct wg_demand demand = demand_of(probe);
    assert_near(demand.atomic_window_bytes, 1 << 18, 0.02);
    wg_demand_clear(&demand);
}

static struct wg_flow flow_of_tiles(uint32_t block_x, uint32_t in_place)
{
    enum { SIDE = 8192 };
    struct wg_probe probe = wg_probe_stream(1, 1, 4);
    probe.kind = WG_PROBE_TILE;
    probe.block_x = block_x;
    probe.grid_x = SIDE / block_x;
    probe.load_pitch_bytes = probe.store_pitch_bytes = 4 * SIDE;
    probe.in_place = in_place;
    return flow_of(probe, 512);
}

UNIT(stores_of_all_blocks_to_one_line_are_a_hot_spot)
{
    struct wg_probe probe = wg_probe_stream(0, 1, 4);
    probe.threads = 32;
    probe.blocks = 10000;
    probe.store_window_bytes = 128;
    struct wg_demand hot = demand_of(probe);
    probe.store_window_bytes = 0;
    struct wg_demand spread = demand_of(probe);
    assert_near(hot.hot_spot.stored_pairs, 10000 * 2, 0.01);
    assert_true(spread.hot_spot.stored_pairs == 0);
    wg_demand_clear(&hot);
    wg_demand_clear(&spread);
}

UNIT(a_store_that_passes_its_load_costs_l1_the_sector)
{
    WG_FOR (kind, WG_PROBE_STREAM, WG_PROBE_EXCHANGE) {
        struct wg_probe probe = wg_probe_stream(1, 1, 4);
        probe.kind = kind;
        probe.in_place = probe.blocks = 1;
        probe.threads = 32;
        probe.rounds = 64;
        probe.load_stride_bytes = probe.store_stride_bytes = 1024;
        probe.load_advance_bytes = probe.store_advance_bytes = 4;
        struct wg_demand demand = demand_of(probe);
        assert_near(demand.flow.l2_read_sectors, 32 * (kind == WG_PROBE_STREAM ? 8 : 64), 0.01);
        wg_demand_clear(&demand);
    }
}

UNIT(the_atomics_that_end_one_wave_come_after_its_loads)
{
    struct wg_probe probe = wg_probe_stream(4, 1, 4);
    probe.kind = WG_PROBE_REDUCTION;
    probe.resident_blocks = 1;
    probe.store_window_bytes = 4;
    struct wg_demand demand = demand_of(wg_probe_looping(
        &(struct wg_sweep_plan){.device = &DEVICE, .buffer_bytes = 1 << 30}, probe, 32 << 20));
    struct wg_parameters parameters = wg_parameters_start(&DEVICE);
    struct wg_critical_paths paths = wg_settled_paths(&demand, &DEVICE, &parameters, NULL, 0);
    struct wg_timing timing = wg_timing_along(&paths, &demand, &DEVICE, &parameters);
    double additions = DEVICE.sm_count * probe.threads * parameters.hot_float_cycles;
    assert_near(timing.cycles, parameters.launch_cycles + timing.sm_cycles + additions, 0.02);
    wg_demand_clear(&demand);
}

UNIT(a_lone_lane_misses_once_in_each_sector)
{
    enum { REQUESTS = 256 };
    struct wg_request requests[REQUESTS];
    for (uint32_t i = 0; i < REQUESTS; i++)
        requests[i] = (struct wg_request){4ULL * i, 0, WG_AFFINE, .mask = 1, .order = i};
    struct wg_site site = {.width_bytes = 4, .requests = 1000, .lanes = 16000};
    struct wg_warp warp = {.request_count = REQUESTS, .total_requests = REQUESTS};
    struct wg_trace trace = {&site, 1, &warp, 1, .requests = requests, .request_count = REQUESTS};
    struct wg_site_usage *own = wg_lone_warp_usage(
        &trace,
        &(struct wg_site_usage){.flow.l1_cycles = 16000, .l2_share = 1, .destinations = 16});
    assert_near(own->l2_share, 1.0 / 8, 1e-9);
    assert_near(own->flow.l1_cycles, 1000, 1e-9);
    assert_near(own->destinations, 1, 1e-9);
    free(own);
}

UNIT(a_local_array_that_outgrows_l2_is_read_before_each_scattered_store)
{
    enum { STORES = 1 << 30 };
    struct wg_site site = {.space = WG_SPACE_LOCAL, .access = WG_ACCESS_STORE};
    struct wg_kernel kernel = {
        .geometry = {.grid = {800, 1, 1}, .block = {256, 1, 1}, .local_bytes = 1 << 16},
        .trace = &(struct wg_trace){.sites = &site, .site_count = 1}};
    struct wg_parameters parameters = wg_parameters_start(&DEVICE);
    struct wg_site_usage usage = {0};
    usage.flow.local_write_sectors = usage.flow.l2_write_lines = usage.flow.l2_write_partial_lines =
        STORES;
    wg_local_spill_to_dram(&(struct wg_cache_sim){&kernel, &DEVICE, &parameters, 8, 1, 1}, 0,
                           &usage);
    assert_near(usage.flow.dram_read_lone_fetches, STORES, 0.01);
    assert_near(usage.flow.dram_write_lone_lines, STORES, 0.01);
}

enum { TABLE_LINES = 512, SWEEPS = 8 };

/* One warp sweeps a table of 64 KiB, and reads `streamed` new lines after each of the table's.
 * Gives the table's misses, as sweeps. */
static double missed_sweeps(uint32_t streamed)
{
    uint32_t steps = TABLE_LINES * SWEEPS, count = steps * (1 + streamed);
    WG_AUTO_FREE struct wg_line_access *accesses = wg_allocate(count, sizeof *accesses);
    struct wg_site sites[2] = {0};
    struct wg_site_usage usages[2] = {{.l2_share = 1}, {.l2_share = 1}};
    for (uint32_t i = 0; i < count; i++) {
        uint16_t site = i % (1 + streamed) != 0;
        uint64_t line = site ? TABLE_LINES + i : i / (1 + streamed) % TABLE_LINES;
        accesses[i] = (struct wg_line_access){.line = line, .order = i, .words = ~0U, .site = site};
        sites[site].requests++;
        sites[site].lines++;
        sites[site].sectors += 4;
        usages[site].flow.l2_read_sectors += 4;
    }
    struct wg_trace trace = {sites, 2, .line_accesses = accesses, .line_access_count = count};
    struct wg_kernel kernel = {.geometry = {.grid = {1, 1, 1}, .block = {32, 1, 1}},
                               .trace = &trace};
    struct wg_parameters parameters = wg_parameters_start(&DEVICE);
    wg_credit_block_reuse(&(struct wg_cache_sim){&kernel, &DEVICE, &parameters, 1, count, count}, 1,
                          usages);
    assert_near(usages[0].flow.l2_read_sectors, 4 * steps * usages[0].l2_share, 1e-9);
    return usages[0].l2_share * SWEEPS;
}

UNIT(a_block_that_comes_back_to_a_line_finds_it_while_all_between_fits_l1)
{
    assert_near(missed_sweeps(0), 1, 1e-9);
    assert_near(missed_sweeps(1), 1, 1e-9);      /* 128 KiB between two uses, of 576 in all. */
    assert_near(missed_sweeps(4), SWEEPS, 1e-9); /* 320 KiB. */
}

UNIT(narrow_blocks_that_update_a_line_contest_it)
{
    struct wg_flow narrow = flow_of_tiles(16, 1);
    assert_near(narrow.dram_read_bytes, 128, 0.03);
    assert_near(narrow.dram_contested_far, 1, 0.05);
    assert_true(flow_of_tiles(32, 1).dram_contested_far == 0);
    assert_true(flow_of_tiles(16, 0).dram_contested_far == 0);
}

UNIT(every_planned_probe_is_sound_and_stays_in_its_buffers)
{
    WG_FOR (l2_mib, 3, 6, 40, 96, 126) {
        struct wg_device device = DEVICE;
        device.l2_bytes = l2_mib << 20;
        struct wg_sweep_plan plan =
            wg_sweep_plan_create(&device, l2_mib > 100 ? 1 << 30 : 512 << 20);
        for (size_t i = 0; i < plan.sample_count; i++) {
            struct wg_probe probe = plan.samples[i].probe;
            probe.resident_blocks += !probe.resident_blocks;
            assert_true(wg_probe_is_sound(&probe));
            assert_true(!probe.grid_x || probe.blocks / probe.grid_x < 1 << 16);
            assert_true(wg_probe_span_bytes(&probe) <= plan.buffer_bytes + WG_PROBE_SLACK_BYTES);
        }
        free(plan.samples);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_moves_each_byte_once),
        cmocka_unit_test(a_small_copy_stays_in_l2_between_launches),
        cmocka_unit_test(dram_serves_loads_64_bytes_at_a_time),
        cmocka_unit_test(l1_serves_the_other_fields_of_a_record),
        cmocka_unit_test(a_partial_store_reads_its_sector_first),
        cmocka_unit_test(a_shifted_store_splits_one_sector_and_reads_nothing),
        cmocka_unit_test(l2_serves_a_stencil_s_other_planes),
        cmocka_unit_test(l1_joins_the_stores_of_a_short_record_but_not_of_a_long_one),
        cmocka_unit_test(warps_that_keep_l1_busy_do_not_push_out_each_other_s_lines),
        cmocka_unit_test(lines_written_down_columns_are_late),
        cmocka_unit_test(atomics_are_spread_over_their_table),
        cmocka_unit_test(stores_of_all_blocks_to_one_line_are_a_hot_spot),
        cmocka_unit_test(a_store_that_passes_its_load_costs_l1_the_sector),
        cmocka_unit_test(the_atomics_that_end_one_wave_come_after_its_loads),
        cmocka_unit_test(a_lone_lane_misses_once_in_each_sector),
        cmocka_unit_test(a_local_array_that_outgrows_l2_is_read_before_each_scattered_store),
        cmocka_unit_test(a_block_that_comes_back_to_a_line_finds_it_while_all_between_fits_l1),
        cmocka_unit_test(narrow_blocks_that_update_a_line_contest_it),
        cmocka_unit_test(every_planned_probe_is_sound_and_stays_in_its_buffers),
    };
    h100 = shipped("h100");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    wg_calibration_destroy(h100);
    return failures;
}
