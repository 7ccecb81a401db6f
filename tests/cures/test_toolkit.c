/* Against NVIDIA's tools: PTX is found where they put it, and prints back to the same code. */
#include <stdio.h>

#include "tests/ptx/testing.h"

#include "isa/ptx/containers.h"
#include "replay/trials/assembler.h"

extern const char test_kernels_ptx[];

static struct wg_cubin_image assemble(const char *ptx, const char *option)
{
    struct wg_assembler assembler = wg_assembler_for(WG_TOOLS "/ptxas", 80, "sm_80", NULL, 0);
    struct wg_cubin_image cubin = {0};
    if (option)
        snprintf(assembler.options[assembler.option_count++], sizeof *assembler.options, "%s",
                 option);
    require(wg_assemble(&assembler, ptx, 60, &cubin));
    return cubin;
}

static struct wg_cubin_image assemble_printed(const char *kernel, const char *option)
{
    struct parsed parsed = parse(dialects_ptx, kernel);
    WG_AUTO_FREE char *printed = wg_ptx_code_print(parsed.code);
    release(parsed);
    return assemble(printed, option);
}

static void assert_round_trip(const struct wg_cubin_image *original, const char *text,
                              const char *kernel)
{
    struct parsed parsed = parse(text, kernel);
    WG_AUTO_FREE char *printed = wg_ptx_code_print(parsed.code),
                      *name = wg_format(".text.%s", kernel);
    struct wg_cubin_image again = assemble(printed, NULL);
    size_t size = 0, size_again = 1;
    const void *code = wg_cubin_section(original->bytes, original->size, name, &size);
    const void *code_again = wg_cubin_section(again.bytes, again.size, name, &size_again);
    assert_int_equal(size, size_again);
    assert_memory_equal(code, code_again, size);
    free(again.bytes);
    release(parsed);
}

static void test_printed_code_compiles_to_the_same(void **state)
{
    (void)state;
    struct wg_cubin_image original = assemble(test_kernels_ptx, NULL);
    assert_round_trip(&original, test_kernels_ptx, "two_sums");
    assert_round_trip(&original, test_kernels_ptx, "tiled");
    assert_round_trip(&original, test_kernels_ptx, "calling");
    free(original.bytes);
    free(assemble_printed("scopes", NULL).bytes);
    free(assemble_printed("indirect", NULL).bytes);
}

/* Whether a module is found; and if so, `has_lines` says whether it has its line numbers. */
static bool finds(struct wg_ptx_containers containers, const char *kernel, bool has_lines)
{
    struct wg_ptx_module *module = NULL;
    require(wg_ptx_find(&containers, kernel, &module));
    bool found = module;
    assert_true(!module || (module->file_count > 0) == has_lines);
    wg_ptx_module_destroy(module);
    return found;
}

static void test_ptx_in_a_cubin(void **state)
{
    (void)state;
    struct wg_cubin_image bare = assemble_printed("loops", NULL),
                          lined = assemble(dialects_ptx, "-lineinfo");
    assert_false(
        finds((struct wg_ptx_containers){bare.bytes, bare.size, NULL, 0, 80}, "loops", false));
    assert_false(
        finds((struct wg_ptx_containers){lined.bytes, lined.size, NULL, 0, 80}, "twice", false));
    assert_true(
        finds((struct wg_ptx_containers){lined.bytes, lined.size, NULL, 0, 80}, "loops", false));
    assert_true(finds(
        (struct wg_ptx_containers){lined.bytes, lined.size, dialects_ptx, strlen(dialects_ptx), 80},
        "loops", true));
    free(bare.bytes);
    free(lined.bytes);
}

static void test_ptx_in_a_fatbin(void **state)
{
    (void)state;
    static const char *const modes[] = {"none", "speed", "size"}; /* Plain, LZ4 and zstd. */
    static char fatbin[1 << 16];
    for (size_t i = 0; i < WG_COUNT(modes); i++) {
        WG_AUTO_FREE char *path = wg_format("%s/%s.fatbin", WG_FATBINS, modes[i]);
        FILE *file = fopen(path, "rb");
        assert_non_null(file);
        size_t size = fread(fatbin, 1, sizeof fatbin, file);
        fclose(file);
        assert_true(finds((struct wg_ptx_containers){NULL, 0, fatbin, size, 90}, "loops", true));
        assert_false(finds((struct wg_ptx_containers){NULL, 0, fatbin, size, 75}, "loops", true));
        struct wg_error *error =
            wg_ptx_find(&(struct wg_ptx_containers){NULL, 0, fatbin, size / 2, 90}, "loops",
                        &(struct wg_ptx_module *){NULL});
        assert_string_equal(error ? error->message : "", "the fatbin is damaged");
        wg_error_destroy(error);
    }
}

static void test_options_carry_over(void **state)
{
    (void)state;
    struct wg_cubin_image cubin = assemble_printed("loops", "-maxrregcount=40");
    bool is_recorded = wg_cubin_section(cubin.bytes, cubin.size, ".note.nv.tkinfo", &(size_t){0});
    struct wg_assembler assembler =
        wg_assembler_for("ptxas", 90, "sm_90a", cubin.bytes, cubin.size);
    free(cubin.bytes);
    assert_string_equal(assembler.options[0], "-arch=sm_90a");
    assert_string_equal(assembler.options[1], is_recorded ? "-maxrregcount=40" : "");
}

static void test_later_ptx_is_taken_as_the_assemblers_own(void **state)
{
    (void)state;
    free(assemble("\n.version 99.0\n.target sm_80\n.entry k(){ ret; }", NULL).bytes);
}

static void assert_fails(const char *path, const char *ptx, double seconds, const char *words)
{
    struct wg_assembler assembler = wg_assembler_for(path, 80, "", NULL, 0);
    struct wg_error *error = wg_assemble(&assembler, ptx, seconds, &(struct wg_cubin_image){0});
    if (!error || !strstr(error->message, words))
        fail_msg("expected '%s', got '%s'", words, error ? error->message : "");
    wg_error_destroy(error);
}

static void test_failures_say_why(void **state)
{
    (void)state;
    assert_fails(WG_TOOLS "/ptxas", ".version 8.0\n.target sm_80\n.entry k(){ bra nowhere; }", 60,
                 "nowhere");
    assert_fails(WG_TOOLS "/ptxas", dialects_ptx, 0, "within the budget");
    assert_fails(WG_TOOLS "/no such program", dialects_ptx, 60, "cannot start");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_printed_code_compiles_to_the_same),
        cmocka_unit_test(test_ptx_in_a_cubin),
        cmocka_unit_test(test_ptx_in_a_fatbin),
        cmocka_unit_test(test_options_carry_over),
        cmocka_unit_test(test_later_ptx_is_taken_as_the_assemblers_own),
        cmocka_unit_test(test_failures_say_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
