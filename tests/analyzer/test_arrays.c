#include "tests/analyzer/expect.h"

#include "analyzer/accesses/arrays.h"
#include "base/memory.h"

#define POOL 0x7f0000000000ULL
#define MIB (1ULL << 20)

static struct wg_site site_at(uint64_t begin, uint64_t bytes)
{
    return (struct wg_site){.width_bytes = 4,
                            .requests = 1,
                            .lowest_address = begin,
                            .highest_address = begin + bytes - 4};
}

TEST(every_site_gets_the_name_that_the_programmer_knows)
{
    uint64_t words[] = {POOL + MIB, 1000, POOL, 7, POOL + 2 * MIB + 4096, POOL + 64 * MIB};
    struct wg_argument layout[] = {{0, 8}, {8, 4}, {16, 8}, {24, 16}, {40, 8}};
    struct wg_region regions[] = {{POOL, 4 * MIB, 0, NULL, false},
                                  {POOL + 8 * MIB, MIB, 5, NULL, false},
                                  {POOL + 16 * MIB, MIB, 0, "_ZN2ns5tableE", false}};
    const struct {
        struct wg_site site;
        const char *name;
    } cases[] = {
        {site_at(POOL, MIB), "argument 2"},
        {site_at(POOL + MIB, MIB), "argument 0"},
        {site_at(POOL + MIB + 512, 64), "argument 0"},
        /* The row above the one that the pointer is at. */
        {site_at(POOL + 2 * MIB, MIB), "argument 3 (pointer at byte 8)"},
        {site_at(POOL + 8 * MIB, MIB), "allocation 5"},
        {site_at(POOL + 16 * MIB, 64), "symbol ns::table"},
        {site_at(POOL + 65 * MIB, MIB), "argument 4"},
        {site_at(0x500000000000, MIB), "memory at 0x500000000000"},
    };
    struct wg_site sites[WG_COUNT(cases) + 1] = {[WG_COUNT(cases)] = {.space = WG_SPACE_SHARED}};
    for (size_t i = 0; i < WG_COUNT(cases); i++)
        sites[i] = cases[i].site;
    struct wg_recording recording = {
        .trace = {.sites = sites, .site_count = WG_COUNT(sites)},
        .arguments = {(unsigned char *)words, sizeof words, layout, WG_COUNT(layout)},
        .regions = regions,
        .region_count = WG_COUNT(regions),
    };
    struct wg_arrays arrays = wg_arrays_find(&recording);
    for (size_t i = 0; i < WG_COUNT(cases); i++)
        assert_string_equal(arrays.items[arrays.of_site[i]].name, cases[i].name);
    assert_int_equal(arrays.count, WG_COUNT(cases) - 1);
    assert_true(arrays.of_site[WG_COUNT(cases)] == WG_NO_ARRAY);
    wg_arrays_clear(&arrays);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_site_gets_the_name_that_the_programmer_knows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
