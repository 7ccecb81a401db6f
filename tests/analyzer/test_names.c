#include "tests/analyzer/expect.h"

#include <stdio.h>
#include <string.h>

#include "analyzer/cubin/names.h"
#include "analyzer/cubin/paths.h"
#include "analyzer/source/parameters.h"
#include "base/memory.h"

TEST(names_lose_their_return_type_and_parameters)
{
    static const char *const cases[][2] = {
        {"f", "f"},
        {"sweep$_omp_fn$0", "sweep$_omp_fn$0"},
        {"_Z", "_Z"},
        {"_ZN4main4bumpB2v1B3cw5Ei", "main::bump"},
        {"_Z4copyPfPKf", "copy"},
        {"_Z4stepIfLi3EEvPT_", "step<float, 3>"},
        {"_ZN12_GLOBAL__N_14fillIjEEvPT_PFvS1_E", "(anonymous namespace)::fill<unsigned int>"},
        {"_Z3mapIZ4mainEUliE_EvT_", "map<main::{lambda(int)#1}>"},
    };
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        WG_AUTO_FREE char *name = wg_demangle(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
    }
}

TEST(a_name_that_would_expand_without_bound_stays_mangled)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char mangled[512] = "_Z1f1AIiiE";
    for (size_t i = 0, at = strlen(mangled); i < 35; i++)
        at += snprintf(mangled + at, sizeof mangled - at, "S_IS%c_S%c_E", digits[i], digits[i]);
    WG_AUTO_FREE char *name = wg_demangle(mangled);
    assert_string_equal(name, mangled);
}

static void expect_sound_labels(const char *const *names, size_t count)
{
    char **labels = wg_labels_create(names, count);
    for (size_t i = 0; i < count; i++) {
        assert_in_range(strlen(labels[i]), 0, WG_LABEL_BYTES);
        for (size_t k = 0; k < i; k++)
            assert_int_equal(strcmp(labels[i], labels[k]) == 0, strcmp(names[i], names[k]) == 0);
    }
    for (size_t i = 0; i < count; i++)
        free(labels[i]);
    free(labels);
}

TEST(huge_names_that_differ_at_the_end_show_the_difference)
{
    WG_AUTO_FREE char *first = wg_format("kernel<%065536d, float>", 0);
    WG_AUTO_FREE char *second = wg_format("kernel<%065536d, double>", 0);
    const char *names[] = {first, second};
    WG_AUTO_FREE char **labels = wg_labels_create(names, 2);
    expect_text(labels[0], "kernel<");
    expect_text(labels[0], "float>");
    expect_text(labels[1], "double>");
    free(labels[0]);
    free(labels[1]);
}

TEST(labels_are_short_and_tell_any_names_apart)
{
    enum { NAMES = 24, LONGEST = 200 };
    for (uint32_t seed = 4, round = 0; round < 200; round++) {
        char texts[NAMES][LONGEST + 1] = {0};
        const char *names[NAMES];
        for (size_t i = 0; i < NAMES; i++) {
            size_t length = 50 * (1 + draw(&seed, 4));
            memset(texts[i], 'a', length);
            for (int64_t changes = draw(&seed, 3); changes > 0; changes--)
                texts[i][draw(&seed, (int64_t)length / 10) * 10] = "b\xc3\xa9"[draw(&seed, 3)];
            names[i] = texts[i];
        }
        expect_sound_labels(names, NAMES);
    }
}

TEST(a_name_too_long_to_demangle_still_starts_plainly)
{
    WG_AUTO_FREE char *mangled = wg_format("_ZN2at6kernelI65536x%065535dEEvPf", 0);
    WG_AUTO_FREE char *name = wg_demangle(mangled);
    assert_memory_equal(name, "at::kernel<", strlen("at::kernel<"));
    expect_text(name, "0EEvPf>");
}

TEST(paths_lose_their_escapes_and_detours)
{
    static const char *const cases[][2] = {
        {"/a/build/../kernels/./x.cu", "/a/kernels/x.cu"},
        {"//a//b/../../../x.cu", "/../x.cu"},
        {"../../a/../x.cu", "../../x.cu"},
        {"a/../x.cu", "x.cu"},
        {"./.x/..y", ".x/..y"},
        {"/caf\\303\\251/a\\tb\\\\c\\\".cu", "/caf\xc3\xa9/a\tb\\c\".cu"},
        {"odd\\q\\", "odd\\q\\"},
        {"/d\\303\\274r/gr\\303\\266\\303/237e.cu", "/dür/größe.cu"},
        {"/a/\\346\\265/213.cu", "/a/测.cu"},
        {"/d\\303\\274/256.cu", "/dü/256.cu"},
        {"/a\\/b.cu", "/a\\b.cu"},
        {"", ""},
    };
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        WG_AUTO_FREE char *path = wg_path_tidy(cases[i][0]);
        assert_string_equal(path, cases[i][1]);
    }
}

static void expect_parameter(const char *source, size_t count, size_t index, const char *expected)
{
    struct wg_parameter_list list = wg_parameter_list_find(source, "ns::step<float, 3>", 3, count);
    WG_AUTO_FREE char *name = wg_parameter_name(&list, index);
    free(list.items);
    assert_string_equal(name ? name : "", expected);
}

TEST(parameters_are_named_only_from_a_plain_definition)
{
    const char *source = "void substep(int a, int b, int c) {} void step(int);\r\n"
                         "void step (T *__restrict__ next /* out, all */, pair<A, B> p[],\r\n"
                         "\tconst T *, int n = max(1, 2))\r\n"
                         "{ step(a, b, c, d); }\r\n"
                         "void step(int w, int x, int y, int z) {}";
    static const char *const names[] = {"next", "p", "", "n"};
    for (size_t i = 0; i < WG_COUNT(names); i++)
        expect_parameter(source, 4, i, names[i]);
    expect_parameter(source, 3, 0, "");
    expect_parameter("void step(float *größe, int a$b) {\n\n}", 2, 0, "größe");
    expect_parameter("void step(float *größe, int a$b) {\n\n}", 2, 1, "a$b");
    expect_parameter("def step(a, b):\n    a[0] = b[0]", 2, 0, "");
}

TEST(a_load_goes_back_only_to_the_sole_use_of_its_pointer)
{
    static const struct {
        const char *second, *third;
        uint32_t line;
    } cases[] = {
        {"x = in[i] + inner;", "use(x);", 2}, {"x = in[i];", "use(in, x);", 0},
        {"T &x = in[i];", "use(x);", 0},      {"T *x = in + i;", "use(x);", 0},
        {"x = 1;", "use(in[i]);", 0},
    };
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        WG_AUTO_FREE char *source =
            wg_format("void step(const T *in) {\n%s\n%s\n}", cases[i].second, cases[i].third);
        struct wg_parameter_list list = wg_parameter_list_find(source, "step", 1, 1);
        assert_int_equal(wg_parameter_read_above(&list, 0, 3), cases[i].line);
        free(list.items);
    }
}

TEST(any_text_is_safe_to_search_for_parameters)
{
    static const char *const parts[] = {" step", "(",  ")",  "{", ",", " a",
                                        "/*",    "*/", "//", "<", "\n"};
    for (uint32_t seed = 7, round = 0; round < 2000; round++) {
        char text[128] = "";
        for (int64_t count = draw(&seed, 20), at = 0; count > 0; count--)
            at += snprintf(text + at, sizeof text - at, "%s", parts[draw(&seed, WG_COUNT(parts))]);
        WG_AUTO_FREE char *source = wg_format("%s", text);
        struct wg_parameter_list list = wg_parameter_list_find(source, "step", 2, 1);
        WG_AUTO_FREE char *name = wg_parameter_name(&list, 0);
        free(list.items);
        assert_true(!name || strstr(source, name));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_their_return_type_and_parameters),
        cmocka_unit_test(a_name_that_would_expand_without_bound_stays_mangled),
        cmocka_unit_test(huge_names_that_differ_at_the_end_show_the_difference),
        cmocka_unit_test(labels_are_short_and_tell_any_names_apart),
        cmocka_unit_test(a_name_too_long_to_demangle_still_starts_plainly),
        cmocka_unit_test(paths_lose_their_escapes_and_detours),
        cmocka_unit_test(parameters_are_named_only_from_a_plain_definition),
        cmocka_unit_test(any_text_is_safe_to_search_for_parameters),
        cmocka_unit_test(a_load_goes_back_only_to_the_sole_use_of_its_pointer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
