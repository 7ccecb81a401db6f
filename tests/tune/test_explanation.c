#include "tests/base/testing.h"

#include <string.h>

#include "tests/formats/sample.h"
#include "tune/explanation.h"

static bool says(const struct wg_explanation *explanation, const char *words)
{
    for (size_t i = 0; i < explanation->sentences.count; i++)
        if (strstr(explanation->sentences.items[i], words))
            return true;
    return false;
}

UNIT(names_what_changed_and_nothing_else)
{
    WG_CLEANUP(sample_destroy) struct sample *slow = sample_create(1);
    WG_CLEANUP(sample_destroy) struct sample *fast = sample_create(1);
    sample_finding(slow, sample_kernel(slow, "step", 1000), "narrow-block", WG_VERDICT_FIX, 700);
    struct wg_kernel_report *winner = sample_kernel(fast, "step", 250);
    winner->sectors = 4e6;
    winner->prediction.resource_us[WG_RESOURCE_DRAM] = 260;
    struct wg_explanation explanation = wg_explain(sample_finish(slow), sample_finish(fast));
    assert_true(says(&explanation, "bound by l2, whose load is 8.00 ms there and 2.00 ms"));
    assert_true(says(&explanation, "winner is bound by dram"));
    assert_true(says(&explanation, "L1 sectors fall from 256M to 32.0M"));
    assert_true(says(&explanation, "'narrow-block'"));
    assert_false(says(&explanation, "DRAM bytes") || says(&explanation, "does not explain"));
    wg_notes_clear(&explanation.sentences);
}

UNIT(admits_a_win_that_the_model_does_not_see)
{
    WG_CLEANUP(sample_destroy) struct sample *slow = sample_create(1);
    WG_CLEANUP(sample_destroy) struct sample *fast = sample_create(1);
    sample_kernel(slow, "step", 1000);
    struct wg_kernel_report *winner = sample_kernel(fast, "step", 1000);
    winner->measured_us = 700;
    struct wg_explanation explanation = wg_explain(sample_finish(slow), sample_finish(fast));
    assert_true(says(&explanation, "does not explain"));
    wg_notes_clear(&explanation.sentences);

    sample_forget(winner);
    explanation = wg_explain(&slow->report, &fast->report);
    assert_true(says(&explanation, "could not predict"));
    assert_int_equal(explanation.sentences.count, 1);
    wg_notes_clear(&explanation.sentences);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_what_changed_and_nothing_else),
        cmocka_unit_test(admits_a_win_that_the_model_does_not_see),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
