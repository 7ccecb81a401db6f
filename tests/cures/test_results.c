/* Whatever the search builds, under any timings, computes what the original does and compiles. */
#include <math.h>
#include <setjmp.h>
#include <string.h>

#include "tests/cures/cases.h"

#include <cmocka.h>

#include "isa/ptx/containers.h"
#include "replay/trials/assembler.h"
#include "replay/trials/search.h"

static void assemble(const struct fixture *fixture, const struct wg_recipe *recipe)
{
    struct wg_candidate candidate;
    require(wg_candidate_build(fixture->target, recipe, &candidate));
    WG_AUTO_FREE char *ptx = wg_candidate_module(&candidate);
    struct wg_assembler assembler = wg_assembler_for(WG_TOOLS "/ptxas", 80, "", NULL, 0);
    struct wg_cubin_image cubin = {0};
    if (ptx)
        require(
            wg_error_wrap(wg_assemble(&assembler, ptx, 60, &cubin), "%s", fixture->launch->name));
    free(cubin.bytes);
    wg_candidate_clear(&candidate);
}

/* Gives the cures that were tried. The times are made up, so that more cures tend to win. */
static uint32_t check_case(const char *name)
{
    struct fixture *fixture = fixture_create(name, true);
    struct machine expected = fixture_run(fixture, &(struct wg_recipe){0});
    assert_true(expected.stores > 0);
    struct wg_search search = {.target = fixture->target};
    struct wg_recipe largest = {0};
    uint32_t tried = 0;
    for (size_t i = wg_search_next(&search); i < search.count;
         i = i + 1 < search.count ? i + 1 : wg_search_next(&search)) {
        struct wg_search_entry *entry = &search.entries[i];
        if (!wg_recipe_is_feasible(fixture->target, &entry->recipe))
            continue;
        struct machine got = fixture_run(fixture, &entry->recipe);
        if (memcmp(got.memory, expected.memory, expected.bytes) != 0)
            fail_msg("%s differs with cures %#x", name, entry->recipe.cures);
        free(got.memory);
        int cures = __builtin_popcount(entry->recipe.cures);
        entry->ran = true;
        entry->ratio = pow(0.85, cures) + (double)(wg_recipe_key(&entry->recipe) % 100) / 1000;
        tried |= entry->recipe.cures;
        largest = cures > __builtin_popcount(largest.cures) ? entry->recipe : largest;
    }
    assert_true(search.count < 150);
    assemble(fixture, &largest);
    wg_search_clear(&search);
    free(expected.memory);
    fixture_destroy(fixture);
    return tried;
}

static void test_no_cure_changes_a_result(void **state)
{
    (void)state;
    uint32_t tried = 0;
    for (size_t i = 0; strcmp(launch_cases[i].name, "indirect") != 0; i++)
        tried |= check_case(launch_cases[i].name);
    assert_int_equal(tried, (1 << WG_TRIAL_CURES) - 1);
}

static size_t code_bytes(const char *ptx, const char *section)
{
    struct wg_assembler assembler = wg_assembler_for(WG_TOOLS "/ptxas", 90, "", NULL, 0);
    struct wg_cubin_image cubin = {0};
    size_t bytes = 0;
    require(wg_assemble(&assembler, ptx, 60, &cubin));
    assert_non_null(wg_cubin_section(cubin.bytes, cubin.size, section, &bytes));
    free(cubin.bytes);
    return bytes;
}

/* The assembler unrolls the loop of the twin further, and must do so to the rewritten one too. */
static void test_restrict_compiles_as_the_edit_does(void **state)
{
    (void)state;
    struct fixture *fixture = fixture_create("column_sums", false);
    struct wg_candidate candidate;
    require(wg_candidate_build(fixture->target,
                               &(struct wg_recipe){.cures = WG_TRIAL_BIT(WG_TRIAL_RESTRICT)},
                               &candidate));
    WG_AUTO_FREE char *ptx = wg_candidate_module(&candidate);
    size_t by_hand = code_bytes(test_kernels_ptx, ".text.column_sums_by_hand");
    assert_in_range(code_bytes(ptx, ".text.column_sums"), by_hand * 9 / 10, by_hand * 11 / 10);
    wg_candidate_clear(&candidate);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_no_cure_changes_a_result),
                                       cmocka_unit_test(test_restrict_compiles_as_the_edit_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
