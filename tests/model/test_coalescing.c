#include "model/traffic/coalescing.h"
#include "tests/base/testing.h"

static struct wg_coalescing strided(uint64_t base, int64_t stride, uint32_t width)
{
    uint64_t addresses[WG_LANES];
    for (int lane = 0; lane < WG_LANES; lane++)
        addresses[lane] = 0x100000 + base + lane * stride;
    struct wg_coalescing coalescing;
    wg_coalesce_lanes(addresses, ~0U, width, &coalescing);
    return coalescing;
}

UNIT(textbook_requests)
{
    assert_int_equal(strided(0, 4, 4).sectors, 4);
    assert_int_equal(strided(4, 4, 4).sectors, 5);
    assert_int_equal(strided(4, 4, 4).wavefronts, 1);
    assert_int_equal(strided(124, -4, 4).line_count, 1);
    assert_int_equal(strided(0, 0, 4).sectors, 1);
    assert_int_equal(strided(0, 0, 4).most_lanes_on_one_address, 32);
    assert_int_equal(strided(0, 76, 4).sectors, 32);
    assert_int_equal(strided(0, 76, 4).wavefronts, 1);
    assert_int_equal(strided(0, 128, 4).wavefronts, 32);
    assert_int_equal(strided(0, 16, 16).ideal_sectors, 16);
}

UNIT(counts_equal_those_made_byte_by_byte)
{
    enum { SPAN = 2048 };
    for (uint32_t seed = 7, round = 0; round < 500; round++) {
        uint32_t width = 1U << random_below(&seed, 5), mask = wg_mix32(++seed) | 1;
        uint64_t addresses[WG_LANES];
        bool sector[SPAN / 32] = {0}, byte[SPAN] = {0};
        uint32_t sectors = 0, bytes = 0;
        for (unsigned lane = 0; lane < WG_LANES; lane++) {
            addresses[lane] = random_below(&seed, SPAN / width) * width;
            for (uint64_t at = addresses[lane]; mask >> lane & 1 && at < addresses[lane] + width;
                 at++) {
                sectors += !sector[at / 32];
                bytes += !byte[at];
                sector[at / 32] = byte[at] = true;
            }
        }
        struct wg_coalescing coalescing;
        wg_coalesce_lanes(addresses, mask, width, &coalescing);
        assert_int_equal(coalescing.sectors, sectors);
        assert_int_equal(coalescing.ideal_sectors, (bytes + 31) / 32);
        assert_true(coalescing.wavefronts >= coalescing.ideal_wavefronts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textbook_requests),
        cmocka_unit_test(counts_equal_those_made_byte_by_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
