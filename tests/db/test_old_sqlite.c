/* A machine whose SQLite is older than the one that warpgauge was built with. */
#include "db/profile.h"
#include "tests/base/testing.h"

#include <sqlite3.h>
#include <string.h>

int sqlite3_libversion_number(void)
{
    return 3026000;
}

const char *sqlite3_libversion(void)
{
    return "3.26.0";
}

UNIT(it_is_named_as_the_cause)
{
    struct wg_profile *profile = NULL;
    const char *path = WG_TESTS_DIR "/db/test_old_sqlite.c";
    struct wg_error *error = wg_profile_open(&path, 1, &profile);
    assert_non_null(error);
    assert_non_null(strstr(error->message, "SQLite is 3.26.0, but warpgauge needs 3.33"));
    wg_error_destroy(error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_is_named_as_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
