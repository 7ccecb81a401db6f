/* Lists of names in the report's sentences. */
#include "analyzer/sentences.h"
#include "base/memory.h"
#include "tests/base/testing.h"

static void assert_listed(const char *first, const char *second, const char *expected)
{
    WG_CLEANUP(wg_notes_clear) struct wg_notes names = {0};
    wg_notes_add(&names, "%s", first);
    wg_notes_add(&names, "%s", second);
    WG_AUTO_FREE char *list = wg_sentence_names(&names);
    assert_string_equal(list, expected);
}

UNIT(only_the_users_own_words_are_quoted)
{
    assert_listed("cells", "argument 1 of step", "'cells' and argument 1 of step");
}

UNIT(a_kernel_is_named_once_for_all_its_arguments)
{
    assert_listed("argument 2 of step", "argument 0 of step", "argument 2 and argument 0 of step");
    assert_listed("argument 2 of step", "argument 0 of init",
                  "argument 2 of step and argument 0 of init");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_users_own_words_are_quoted),
        cmocka_unit_test(a_kernel_is_named_once_for_all_its_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
