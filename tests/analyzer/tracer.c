#include "tests/analyzer/tracer.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/accesses/lanes.h"
#include "base/memory.h"
#include "base/mix.h"
#include "base/occupancy.h"
#include "model/calibration.h"
#include "model/parameters.h"
#include "model/traffic/coalescing.h"

enum { MAX_REQUESTS = 512, SAMPLE_LEVEL = 5, ACCESS_SPACING = 3 * WG_INSTRUCTION_BYTES };

static const struct wg_device DEVICE = {
    .name = "Small GPU",
    .architecture = 90,
    .sm_count = 8,
    .warps_per_sm = 64,
    .blocks_per_sm = 32,
    .registers_per_sm = 65536,
    .shared_bytes_per_sm = 233472,
    .reserved_shared_bytes_per_block = 1024,
    .l2_bytes = 1 << 20,
    .clock_khz = 1980000,
    .memory_clock_khz = 2619000,
    .memory_bus_bits = 320,
};

struct recorder {
    struct wg_trace *trace;
    struct pending {
        uint32_t site;
        struct wg_lane_addresses lanes;
    } requests[MAX_REQUESTS];
    uint32_t count;
    uint16_t made[TRACER_SITES], begun[TRACER_SITES]; /* By this lane, and by any. */
    uint16_t slots[TRACER_SITES][MAX_REQUESTS];
};

int64_t draw(uint32_t *seed, int64_t limit)
{
    return (wg_mix32(++*seed) >> 4) % limit;
}

void line_access(const struct thread *t, uint32_t site, enum wg_space space, enum wg_access access,
                 uint32_t width, uint64_t address)
{
    struct recorder *recorder = t->recorder;
    uint32_t occurrence = recorder->made[site]++;
    if (occurrence == recorder->begun[site]) {
        struct wg_site *at = &recorder->trace->sites[site];
        at->space = space;
        at->access = access;
        at->width_bytes = width;
        recorder->trace->site_count = MAX(recorder->trace->site_count, site + 1);
        recorder->slots[site][recorder->begun[site]++] = recorder->count;
        recorder->requests[recorder->count++] = (struct pending){.site = site};
    }
    struct wg_lane_addresses *lanes = &recorder->requests[recorder->slots[site][occurrence]].lanes;
    lanes->mask |= 1U << t->lane;
    lanes->lane[t->lane] = address;
}

void load(const struct thread *t, uint32_t site, int array, uint32_t width, int64_t index)
{
    line_access(t, site, WG_SPACE_GLOBAL, WG_ACCESS_LOAD, width, ARRAY(array) + index * width);
}

void store(const struct thread *t, uint32_t site, int array, uint32_t width, int64_t index)
{
    line_access(t, site, WG_SPACE_GLOBAL, WG_ACCESS_STORE, width, ARRAY(array) + index * width);
}

static void run_warp(const struct launch *launch, const struct wg_geometry *geometry,
                     uint64_t block, uint32_t warp, struct recorder *recorder)
{
    int64_t threads = wg_geometry_threads(geometry);
    struct wg_dim3 b = wg_dim3_of(block, geometry->grid);
    const uint32_t *size = geometry->block;
    recorder->count = 0;
    memset(recorder->begun, 0, sizeof recorder->begun);
    for (uint32_t lane = 0; lane < WG_LANES && warp * WG_LANES + lane < threads; lane++) {
        struct wg_dim3 t = wg_dim3_of(warp * WG_LANES + lane, size);
        memset(recorder->made, 0, sizeof recorder->made);
        launch->kernel(&(struct thread){
            b.at[0] * size[0] + t.at[0], b.at[1] * size[1] + t.at[1], b.at[2] * size[2] + t.at[2],
            t.at[0], t.at[1], t.at[2], b.at[0], b.at[1], b.at[2],
            (int64_t)block * threads + warp * WG_LANES + lane,
            (int64_t)wg_geometry_blocks(geometry) * threads, launch->p, recorder, lane});
    }
}

static void count_request(struct wg_trace *trace, const struct pending *request,
                          struct wg_line_access by)
{
    struct wg_site *site = &trace->sites[request->site];
    site->requests++;
    site->lanes += __builtin_popcount(request->lanes.mask);
    WG_EACH_LANE (lane, request->lanes.mask) {
        site->lowest_address = MIN(site->lowest_address, request->lanes.lane[lane]);
        site->highest_address = MAX(site->highest_address, request->lanes.lane[lane]);
    }
    if (site->space != WG_SPACE_GLOBAL)
        return;
    struct wg_coalescing shape;
    wg_coalesce_lanes(request->lanes.lane, request->lanes.mask, site->width_bytes, &shape);
    site->sectors += shape.sectors;
    site->ideal_sectors += shape.ideal_sectors;
    site->lines += shape.line_count;
    for (uint32_t i = 0; i < shape.line_count; i++) {
        uint64_t line = shape.lines[i].line, chunk = line * WG_LINE_BYTES / WG_CHUNK_BYTES;
        if (wg_mix32(wg_mix32(chunk) ^ chunk >> 32) >> (32 - SAMPLE_LEVEL) != 0)
            continue;
        uint32_t first = 0;
        while (!(request->lanes.mask >> first & 1) ||
               request->lanes.lane[first] / WG_LINE_BYTES != line)
            first++;
        *WG_APPEND(trace->line_accesses, trace->line_access_count) = (struct wg_line_access){
            line, by.block, by.order, shape.lines[i].words, request->site, by.thread + first};
    }
}

static void keep_warp(struct wg_trace *trace, const struct recorder *recorder, struct wg_warp warp)
{
    warp.first_request = trace->request_count;
    warp.request_count = warp.total_requests = recorder->count;
    *WG_APPEND(trace->warps, trace->warp_count) = warp;
    for (uint32_t k = 0; k < recorder->count; k++) {
        const struct wg_lane_addresses *lanes = &recorder->requests[k].lanes;
        uint64_t base = lanes->lane[__builtin_ctz(lanes->mask)];
        *WG_APPEND(trace->requests, trace->request_count) = (struct wg_request){
            base, 0, trace->list_count, lanes->mask, recorder->requests[k].site, k};
        struct wg_lane_offsets *offsets = WG_APPEND(trace->lists, trace->list_count);
        WG_EACH_LANE (lane, lanes->mask)
            offsets->lane[lane] = (int64_t)(lanes->lane[lane] - base);
    }
}

static void sample_block(const struct launch *launch, const struct wg_geometry *geometry,
                         uint64_t block, uint32_t run, struct recorder *recorder)
{
    for (uint32_t warp = 0; warp < wg_geometry_warps(geometry); warp++) {
        run_warp(launch, geometry, block, warp, recorder);
        keep_warp(recorder->trace, recorder,
                  (struct wg_warp){.block = block, .warp = warp, .run = run});
    }
}

/* One run of two waves from the middle of the grid, and the neighbours of its first block. */
static void sample_warps(const struct launch *launch, const struct wg_geometry *geometry,
                         struct recorder *recorder)
{
    uint64_t groups = MAX(wg_geometry_blocks(geometry) / DEVICE.sm_count, 1);
    uint64_t length = MIN(2 * (uint64_t)wg_resident_blocks(&DEVICE, geometry), groups), origin = 0;
    for (uint64_t i = 0, group = (groups - length) * 3 / 7; i < length; i++, group++) {
        uint64_t block = (group * DEVICE.sm_count + (wg_mix32(group + 1) >> 8) % DEVICE.sm_count) %
                         wg_geometry_blocks(geometry);
        origin = i == 0 ? block : origin;
        sample_block(launch, geometry, block, 0, recorder);
    }
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        struct wg_dim3 next = wg_dim3_of(origin, geometry->grid);
        next.at[d] += next.at[d] + 1 < geometry->grid[d] ? 1 : -1;
        if (next.at[d] >= 0)
            sample_block(launch, geometry, wg_index_of(next, geometry->grid), WG_NEIGHBOUR_RUN,
                         recorder);
    }
}

static void trace_launch(const struct launch *launch, const struct wg_geometry *geometry,
                         struct wg_trace *trace)
{
    WG_AUTO_FREE struct recorder *recorder = wg_allocate(1, sizeof *recorder);
    recorder->trace = trace;
    trace->sample_level = SAMPLE_LEVEL;
    trace->sites = wg_allocate(TRACER_SITES, sizeof *trace->sites);
    for (int i = 0; i < TRACER_SITES; i++)
        trace->sites[i] =
            (struct wg_site){.offset = i * ACCESS_SPACING, .lowest_address = UINT64_MAX};
    for (uint64_t block = 0; block < wg_geometry_blocks(geometry); block++) {
        for (uint32_t warp = 0; warp < wg_geometry_warps(geometry); warp++) {
            run_warp(launch, geometry, block, warp, recorder);
            for (uint32_t k = 0; k < recorder->count; k++)
                count_request(
                    trace, &recorder->requests[k],
                    (struct wg_line_access){.block = block, .order = k, .thread = warp * WG_LANES});
            trace->longest_warp_requests = MAX(trace->longest_warp_requests, recorder->count);
        }
    }
    sample_warps(launch, geometry, recorder);
}

static void assemble(unsigned char *code, uint64_t operation, uint64_t result_board,
                     uint64_t awaits)
{
    const uint64_t always = 7, no_board = 7, stall_cycles = 2;
    uint64_t words[] = {operation | always << 12,
                        stall_cycles << 41 | result_board << 46 | no_board << 49 | awaits << 52};
    memcpy(code, words, sizeof words);
}

static struct wg_count count_of(const struct run *run, uint32_t index, uint32_t bytes_after)
{
    const struct wg_trace *trace = &run->recorded.recording.trace;
    const struct wg_site *site = &trace->sites[index];
    struct wg_count count = {
        .offset = site->offset + bytes_after, .warps = site->requests, .threads = site->lanes};
    if (bytes_after > 0)
        return count;
    const struct wg_request *example = trace->requests;
    while (site->space == WG_SPACE_SHARED && example->site != index)
        example++;
    struct wg_coalescing shape = {0};
    if (site->space == WG_SPACE_SHARED)
        wg_coalesce_request(trace, example, &shape);
    count.wavefronts = shape.wavefronts * site->requests;
    count.ideal_wavefronts = shape.ideal_wavefronts * site->requests;
    count.sectors = site->sectors;
    count.ideal_sectors = site->ideal_sectors;
    count.local_sectors = site->space == WG_SPACE_LOCAL ? 4 * site->requests : 0;
    return count;
}

/* Each site gets its access and two other instructions. Consecutive loads are in flight together.
 */
static void compile(struct run *run)
{
    enum { IMAD = 0x024, FADD = 0x021, EXIT = 0x14d, NO_BOARD = 7 };
    static const uint64_t operations[][2] = {[WG_SPACE_GLOBAL] = {0x181, 0x186},
                                             [WG_SPACE_SHARED] = {0x184, 0x188},
                                             [WG_SPACE_LOCAL] = {0x183, 0x187}};
    const struct wg_trace *trace = &run->recorded.recording.trace;
    unsigned char *at = run->code;
    for (size_t i = 0; i < trace->site_count; i++) {
        const struct wg_site *site = &trace->sites[i];
        bool loads = site->requests > 0 && site->access == WG_ACCESS_LOAD;
        bool is_last_load = loads && (i + 1 == trace->site_count || site[1].requests == 0 ||
                                      site[1].access != WG_ACCESS_LOAD);
        assemble(at, operations[site->space][!loads], loads ? 0 : NO_BOARD, 0);
        assemble(at + WG_INSTRUCTION_BYTES, IMAD, NO_BOARD, 0);
        assemble(at + 2 * WG_INSTRUCTION_BYTES, FADD, NO_BOARD, is_last_load);
        for (uint32_t k = 0; k < ACCESS_SPACING && site->requests > 0; k += WG_INSTRUCTION_BYTES)
            *WG_APPEND(run->recorded.recording.counts, run->recorded.recording.count_count) =
                count_of(run, i, k);
        at += ACCESS_SPACING;
    }
    assemble(at, EXIT, NO_BOARD, 0);
    struct wg_kernel *kernel = &run->recorded.kernel;
    kernel->code = run->code;
    kernel->code_bytes = at + WG_INSTRUCTION_BYTES - run->code;
    kernel->counts = run->recorded.recording.counts;
    kernel->count_count = run->recorded.recording.count_count;
}

static void pass_arrays(struct wg_recording *recording)
{
    struct wg_arguments *arguments = &recording->arguments;
    arguments->size = TRACER_ARRAYS * sizeof(uint64_t);
    arguments->bytes = wg_allocate(arguments->size, 1);
    for (uint32_t i = 0; i < TRACER_ARRAYS; i++) {
        uint64_t pointer = ARRAY(i);
        memcpy(arguments->bytes + i * sizeof pointer, &pointer, sizeof pointer);
        *WG_APPEND(arguments->layout, arguments->count) =
            (struct wg_argument){i * sizeof pointer, sizeof pointer};
        *WG_APPEND(recording->regions, recording->region_count) =
            (struct wg_region){pointer - (1 << 20), 1 << 30, i, NULL, false};
    }
}

struct run *record(struct launch launch)
{
    static struct wg_parameters parameters;
    static struct wg_calibration calibration;
    parameters = wg_parameters_start(&DEVICE);
    parameters.launch_cycles /= 16;
    calibration = (struct wg_calibration){.device = DEVICE, .parameters = &parameters};

    struct run *run = wg_allocate(1, sizeof *run);
    struct wg_geometry geometry = {.registers = launch.registers ? launch.registers : 32};
    for (int d = 0; d < WG_DIMENSIONS; d++) {
        geometry.grid[d] = MAX(launch.grid[d], 1);
        geometry.block[d] = MAX(launch.block[d], 1);
    }
    run->class = (struct wg_class){
        .name = "kernel", .geometry = geometry, .median_ns = NAN, .counted = true, .traced = true};
    run->options = (struct wg_analysis_options){.calibration = &calibration, .ranks_shapes = true};
    run->recorded.class = &run->class;
    run->recorded.kernel = (struct wg_kernel){
        .geometry = geometry, .architecture = 90, .trace = &run->recorded.recording.trace};
    trace_launch(&launch, &geometry, &run->recorded.recording.trace);
    compile(run);
    pass_arrays(&run->recorded.recording);
    return run;
}

static void branch_to_start(const struct run *run, unsigned char *branch)
{
    enum { BRA = 0x147, WORDS = 4 };
    uint64_t words = -(uint64_t)((branch + WG_INSTRUCTION_BYTES - run->code) / WORDS);
    uint64_t low = BRA | (words & UINT8_MAX) << 16 | words >> 8 << 34;
    memcpy(branch, &low, sizeof low);
}

void close_inner_loop(struct run *run, uint32_t sites)
{
    branch_to_start(run, run->code + (size_t)sites * ACCESS_SPACING - WG_INSTRUCTION_BYTES);
}

void close_loop(struct run *run, bool is_recurrence)
{
    enum { ZERO = 255, RESULT_BYTE = 2 };
    struct wg_kernel *kernel = &run->recorded.kernel;
    unsigned char *branch = run->code + kernel->code_bytes - WG_INSTRUCTION_BYTES;
    /* As compiled, all instructions read and write the first register. */
    for (unsigned char *at = run->code; at < branch; at += WG_INSTRUCTION_BYTES)
        at[RESULT_BYTE] = is_recurrence ? 0 : ZERO;
    memcpy(branch + WG_INSTRUCTION_BYTES, branch, WG_INSTRUCTION_BYTES);
    branch_to_start(run, branch);
    kernel->code_bytes += WG_INSTRUCTION_BYTES;
}

void analyse(struct run *run)
{
    wg_kernel_report_clear(&run->report);
    wg_analyse_kernel(&(struct wg_profile){0}, &run->recorded, &run->options, &run->report);
}

struct run *record_and_analyse(struct launch launch)
{
    struct run *run = record(launch);
    analyse(run);
    return run;
}

void run_destroy(struct run *run)
{
    struct wg_recording *recording = &run->recorded.recording;
    wg_kernel_report_clear(&run->report);
    wg_trace_clear(&recording->trace);
    free(recording->counts);
    free(recording->arguments.bytes);
    free(recording->arguments.layout);
    free(recording->regions);
    free(run);
}
