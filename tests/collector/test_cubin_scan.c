#include "collector/guest/cubin_scan.h"
#include "collector/spool/format.h"
#include "tests/base/testing.h"

#include <stdio.h>

static struct wg_bytes read_cubin(const char *name)
{
    static unsigned char bytes[1 << 16];
    WG_AUTO_FREE char *path = wg_format(WG_TESTS_DIR "/analyzer/cubins/%s.cubin", name);
    FILE *file = fopen(path, "rbe");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (struct wg_bytes){bytes, size};
}

UNIT(inlined_code_knows_its_spaces_and_cannot_wait)
{
    struct wg_bytes cubin = read_cubin("sm_90");
    assert_false(wg_cubin_has_generic(cubin, false));
    assert_int_equal(wg_code_traits(wg_cubin_code(cubin, "flat"), 90), WG_CODE_STRAIGHT);
}

UNIT(a_debug_build_calls_and_so_may_wait)
{
    struct wg_bytes cubin = read_cubin("debug");
    assert_true(wg_cubin_has_generic(cubin, false));
    assert_false(wg_cubin_has_generic(cubin, true));
    assert_int_equal(wg_code_traits(wg_cubin_code(cubin, "nested"), 90),
                     WG_CODE_CALLS | WG_CODE_MAY_WAIT | WG_CODE_GENERIC);
}

UNIT(unknown_code_may_wait)
{
    assert_int_equal(wg_code_traits(wg_cubin_code(read_cubin("sm_90"), "absent"), 90),
                     WG_CODE_MAY_WAIT);
}

UNIT(parameters_are_where_the_driver_puts_them)
{
    static const char *const cubins[] = {"sm_75", "sm_90", "debug"};
    for (size_t i = 0, offset, size; i < WG_COUNT(cubins); i++) {
        struct wg_bytes cubin = read_cubin(cubins[i]);
        assert_true(wg_cubin_parameter(cubin, "nested", 1, &offset, &size));
        assert_int_equal(offset, 8);
        assert_int_equal(size, 8);
        assert_false(wg_cubin_parameter(cubin, "nested", 2, &offset, &size));
        assert_false(wg_cubin_parameter(cubin, "flat", 1, &offset, &size));
        assert_false(wg_cubin_parameter(cubin, "absent", 0, &offset, &size));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inlined_code_knows_its_spaces_and_cannot_wait),
        cmocka_unit_test(a_debug_build_calls_and_so_may_wait),
        cmocka_unit_test(unknown_code_may_wait),
        cmocka_unit_test(parameters_are_where_the_driver_puts_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
