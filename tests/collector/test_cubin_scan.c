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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inlined_code_knows_its_spaces_and_cannot_wait),
        cmocka_unit_test(a_debug_build_calls_and_so_may_wait),
        cmocka_unit_test(unknown_code_may_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
