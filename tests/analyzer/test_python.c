/* Kernels that are written for Triton or Numba. */
#include "tests/analyzer/expect.h"

#include <string.h>

#include "analyzer/program/languages.h"
#include "base/memory.h"

static const char NUMBA[] = "_ZN8__main__"
                            "4bumpB2v1B96cw51cXTLSUwv1sCUt9Ww0FEw09RRQPKzLTg4gaGKFsG2oMQGEYakJSQB1P"
                            "QBk0Bynm21OiwU1a0UoLGhDpQE8oxrNQE_3dE5ArrayIiLi1E1C7mutable7alignedE";

TEST(languages_are_told_apart)
{
    assert_int_equal(wg_language_of(NUMBA, &(struct wg_frame){0}), WG_NUMBA);
    assert_int_equal(wg_language_of("softmax", &(struct wg_frame){.file = "/a/model.py"}),
                     WG_TRITON);
    assert_int_equal(wg_language_of("_ZN2ns4stepEPf", &(struct wg_frame){.file = "/a.py/step.cu"}),
                     WG_CUDA);
}

TEST(numbas_arguments_are_counted_as_python_has_them)
{
    /* A 6 by 4 matrix, a number, a column of 5 by 1, and a vector. */
    uint64_t words[] = {0, 0,        24, 4, ARRAY(0), 6, 4, 16, 4, 7, 0,        0, 5,
                        8, ARRAY(1), 5,  1, 8,        8, 0, 0,  9, 4, ARRAY(2), 9, 4};
    struct wg_argument layout[WG_COUNT(words)];
    for (uint32_t i = 0; i < WG_COUNT(words); i++)
        layout[i] = (struct wg_argument){i * sizeof *words, sizeof *words};
    const struct wg_arguments arguments = {(unsigned char *)words, sizeof words, layout,
                                           WG_COUNT(words)};
    assert_int_equal(wg_numba_parameter(&arguments, 4), 0);
    assert_int_equal(wg_numba_parameter(&arguments, 14), 2);
    assert_int_equal(wg_numba_parameter(&arguments, 23), 3);
}

TEST(parameters_are_named_from_the_definition)
{
    static const char source[] =
        "def other(a):\r\n@triton.jit\r\ndef step(\r\n\tgröße,  # in, (rows)\r\n"
        "\tTILE: tl.constexpr, out: T[1, 2] = (3, 4)):\r\n";
    static const char *const names[] = {"größe", "out", NULL};
    for (size_t i = 0; i < WG_COUNT(names); i++) {
        WG_AUTO_FREE char *name = wg_python_parameter_name(source, 2, i);
        assert_true(names[i] ? name && strcmp(name, names[i]) == 0 : !name);
    }
    assert_null(wg_python_parameter_name("def cut(a, b", 1, 2));
}

static void columns(const struct thread *t)
{
    store(t, 0, 0, 4, t->x * 512 + t->y);
}

TEST(tritons_users_hear_of_tiles)
{
    struct run *run = record_and_analyse((struct launch){columns, {16, 16}, {32, 8}, {0}, 0});
    run->report.language = WG_TRITON;
    wg_translate_findings(&run->report);
    const struct wg_finding *finding = finding_of(run, "swapped-axes", 0);
    expect_text(finding->advice, "tile");
    assert_true(!strstr(finding->advice, "Idx") && !strstr(finding->description, "Idx"));
    run_destroy(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(languages_are_told_apart),
        cmocka_unit_test(numbas_arguments_are_counted_as_python_has_them),
        cmocka_unit_test(parameters_are_named_from_the_definition),
        cmocka_unit_test(tritons_users_hear_of_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
