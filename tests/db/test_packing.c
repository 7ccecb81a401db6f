#include <string.h>

#include "db/limits.h"
#include "db/packing.h"
#include "tests/base/testing.h"

enum { SITES = 5, WARPS = 12, LISTS = 3, LINE_ACCESSES = 200, LONGEST_WARP = 20 };

static const struct wg_geometry geometry = {.grid = {100, 3, 1}, .block = {64, 2, 1}};

static uint64_t random_word(uint32_t *seed)
{
    uint64_t high = random_below(seed, UINT32_MAX);
    return (high << 32 | random_below(seed, UINT32_MAX)) >> random_below(seed, 64);
}

static void add_warp(struct wg_trace *trace, uint32_t *seed)
{
    uint32_t count = random_below(seed, LONGEST_WARP);
    struct wg_warp *warp = WG_APPEND(trace->warps, trace->warp_count);
    warp->block = random_below(seed, 300);
    warp->warp = random_below(seed, 4);
    warp->first_request = trace->request_count;
    warp->request_count = warp->total_requests = count;
    for (uint32_t order = 0; order < count; order++) {
        struct wg_request *request = WG_APPEND(trace->requests, trace->request_count);
        request->base = random_word(seed);
        request->stride = (int64_t)-random_word(seed);
        request->list = random_below(seed, 2) ? WG_AFFINE : random_below(seed, LISTS);
        request->mask = 1 + random_below(seed, UINT32_MAX);
        request->site = random_below(seed, SITES);
        request->order = order;
    }
}

static struct wg_trace random_trace(uint32_t seed)
{
    struct wg_trace trace = {.sample_level = 3};
    for (int64_t i = 0; i < SITES; i++) {
        struct wg_site *site = WG_APPEND(trace.sites, trace.site_count);
        site->offset = (i - 1) * WG_INSTRUCTION_BYTES;
        site->width_bytes = 4;
        site->requests = random_word(&seed) | 1;
        site->highest_address = random_word(&seed);
    }
    for (int i = 0; i < WARPS; i++)
        add_warp(&trace, &seed);
    for (int i = 0; i < LISTS; i++) {
        struct wg_lane_offsets *list = WG_APPEND(trace.lists, trace.list_count);
        for (int lane = 0; lane < WG_LANES; lane++)
            list->lane[lane] = (int64_t)-random_word(&seed);
    }
    for (int i = 0; i < LINE_ACCESSES; i++) {
        struct wg_line_access *line_access =
            WG_APPEND(trace.line_accesses, trace.line_access_count);
        line_access->line = random_word(&seed);
        line_access->block = random_below(&seed, 300);
        line_access->words = 1 + random_below(&seed, UINT32_MAX);
        line_access->site = random_below(&seed, SITES);
        line_access->thread = random_below(&seed, 128);
    }
    return trace;
}

#define assert_same(a, b, items, count)                                                            \
    do {                                                                                           \
        assert_int_equal((a).count, (b).count);                                                    \
        assert_memory_equal((a).items, (b).items, (a).count * sizeof *(a).items);                  \
    } while (0)

static void assert_refused(struct wg_error *error, const char *words)
{
    assert_non_null(strstr(error ? error->message : "", words));
    wg_error_destroy(error);
}

UNIT(any_trace_comes_back_as_it_was)
{
    for (uint32_t seed = 0; seed < 50; seed++) {
        struct wg_trace trace = random_trace(seed << 16), copy = {0};
        struct wg_blob packed;
        assert_null(wg_trace_pack(&trace, &geometry, &packed));
        assert_null(wg_trace_unpack(packed, &geometry, &copy));
        assert_same(trace, copy, sites, site_count);
        assert_same(trace, copy, warps, warp_count);
        assert_same(trace, copy, requests, request_count);
        assert_same(trace, copy, lists, list_count);
        assert_same(trace, copy, line_accesses, line_access_count);
        wg_trace_clear(&trace);
        wg_trace_clear(&copy);
        free(packed.bytes);
    }
}

UNIT(every_shortening_is_refused)
{
    struct wg_trace trace = random_trace(7);
    struct wg_blob packed, plain;
    assert_null(wg_trace_pack(&trace, &geometry, &packed));
    assert_null(wg_blob_expand(packed, WG_LIMIT_UNPACKED_BYTES, &plain));
    for (size_t size = 0; size < plain.size; size += 97) {
        struct wg_blob shortened = wg_blob_compress(plain.bytes, size);
        wg_trace_clear(&trace);
        assert_refused(wg_trace_unpack(shortened, &geometry, &trace), "ends early");
        free(shortened.bytes);
    }
    wg_trace_clear(&trace);
    free(plain.bytes);
    free(packed.bytes);
}

UNIT(a_trace_must_fit_its_grid_and_its_sites)
{
    struct wg_trace trace = random_trace(1), copy = {0};
    struct wg_geometry smaller = {.grid = {1, 1, 1}, .block = {64, 2, 1}};
    struct wg_blob packed;
    assert_null(wg_trace_pack(&trace, &geometry, &packed));
    assert_refused(wg_trace_unpack(packed, &smaller, &copy), "outside its grid");
    free(packed.bytes);
    trace.requests[0].site = SITES;
    assert_refused(wg_trace_pack(&trace, &geometry, &packed), "a request makes no sense");
    wg_trace_clear(&trace);
    wg_trace_clear(&copy);
}

UNIT(compressed_data_is_checked_and_bounded)
{
    static const char zeros[4096];
    struct wg_blob packed = wg_blob_compress(zeros, sizeof zeros), plain;
    assert_refused(wg_blob_expand(packed, sizeof zeros - 1, &plain), "past the limit");
    packed.bytes[packed.size - 1] ^= 1;
    assert_refused(wg_blob_expand(packed, sizeof zeros, &plain), "damaged");
    free(packed.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_trace_comes_back_as_it_was),
        cmocka_unit_test(every_shortening_is_refused),
        cmocka_unit_test(a_trace_must_fit_its_grid_and_its_sites),
        cmocka_unit_test(compressed_data_is_checked_and_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
