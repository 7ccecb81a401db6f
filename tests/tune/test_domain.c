#include <string.h>

#include "tests/base/testing.h"
#include "tune/domain.h"
#include "tune/features.h"

static void assert_refused(struct wg_error *error, const char *cause)
{
    assert_non_null(error);
    assert_non_null(strstr(error->message, cause));
    wg_error_destroy(error);
}

UNIT(bad_parameters_name_their_fault)
{
    WG_CLEANUP(wg_domain_clear) struct wg_domain domain = {0};
    assert_null(wg_domain_add(&domain, "a=1,2"));
    assert_refused(wg_domain_add(&domain, "b"), "NAME=V1,V2");
    assert_refused(wg_domain_add(&domain, "=1"), "NAME=V1,V2");
    assert_refused(wg_domain_add(&domain, "b=1,,2"), "empty value");
    assert_refused(wg_domain_add(&domain, "b=1,1"), "value 1 twice");
    assert_refused(wg_domain_add(&domain, "a=3"), "given twice");
    assert_refused(wg_domain_check_command(&domain, (char *[]){"run", "{aa}", NULL}), "{a}");
    assert_int_equal(wg_domain_size(&domain), 2);
}

UNIT(too_many_configurations_are_refused)
{
    WG_CLEANUP(wg_domain_clear) struct wg_domain domain = {0};
    char text[] = "a=0,1,2,3,4,5,6,7,8,9";
    for (; text[0] < 'g'; text[0]++)
        assert_null(wg_domain_add(&domain, text));
    assert_refused(wg_domain_add(&domain, text), "more than 1000000 configurations");
}

UNIT(values_replace_placeholders_and_stay_text)
{
    WG_CLEANUP(wg_domain_clear) struct wg_domain domain = {0};
    assert_null(wg_domain_add(&domain, "x=1,{xy} $(é)"));
    assert_null(wg_domain_add(&domain, "xy=7,8"));
    char **command =
        wg_domain_command(&domain, 3, (char *[]){"{x}:{xy}{xy}", "${x_}{{xy}}{", NULL});
    assert_string_equal(command[0], "{xy} $(é):88");
    assert_string_equal(command[1], "${x_}{8}{");
    assert_null(command[2]);
    wg_domain_free_command(command);
}

UNIT(varying_changes_one_parameter_only)
{
    WG_CLEANUP(wg_domain_clear) struct wg_domain domain = {0};
    assert_null(wg_domain_add(&domain, "a=1,2,3"));
    assert_null(wg_domain_add(&domain, "b=1"));
    assert_null(wg_domain_add(&domain, "c=1,2,3,4,5"));
    for (size_t from = 0; from < wg_domain_size(&domain); from++) {
        size_t to = wg_domain_vary(&domain, from, 0, 1);
        assert_string_equal(wg_domain_value(&domain, to, 0), "2");
        assert_int_equal(wg_domain_choice(&domain, to, 2), from % 5);
    }
}

UNIT(shapes_split_into_axes_on_a_logarithmic_scale)
{
    WG_CLEANUP(wg_domain_clear) struct wg_domain domain = {0};
    assert_null(wg_domain_add(&domain, "block=64x2,16,256x4"));
    assert_null(wg_domain_add(&domain, "pad=0,4,8"));
    assert_null(wg_domain_add(&domain, "order=rows,8"));
    WG_AUTO_FREE struct wg_features *features = wg_features_create(&domain);
    assert_int_equal(features->count, 4);
    struct wg_feature_vector point = wg_features_locate(features, &domain, 3);
    const double expected[] = {0.5, 0.5, 0.5, 1, 0.5};
    for (size_t i = 0; i < WG_COUNT(expected); i++)
        assert_float_equal(point.at[i], expected[i], 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_parameters_name_their_fault),
        cmocka_unit_test(too_many_configurations_are_refused),
        cmocka_unit_test(values_replace_placeholders_and_stay_text),
        cmocka_unit_test(varying_changes_one_parameter_only),
        cmocka_unit_test(shapes_split_into_axes_on_a_logarithmic_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
