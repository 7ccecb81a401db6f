#include "tests/ptx/testing.h"

static void test_signature(void **state)
{
    (void)state;
    struct parsed parsed = parse(dialects_ptx, "scopes");
    const struct wg_ptx_code *code = parsed.code;
    assert_int_equal(code->parameter_count, 3);
    assert_int_equal(code->parameters[1].offset, 8);
    assert_int_equal(code->parameters[2].offset, 16);
    assert_true(code->parameters[2].aggregate);
    assert_int_equal(code->parameter_bytes, 40);
    assert_memory_equal(code->bounds.max_block, ((uint32_t[]){128, 2, 1}), 12);
    assert_int_equal(code->bounds.min_blocks, 3);
    assert_string_equal(wg_ptx_module_file(parsed.module, 1), "/home/zoë/my kernels/a.cu");
    assert_int_equal(code->statements[first_with(code, "ld.param")].line, 7);
    release(parsed);
}

static void test_operands(void **state)
{
    (void)state;
    struct parsed parsed = parse(dialects_ptx, "scopes");
    const struct wg_ptx_statement *statements = parsed.code->statements;
    const struct wg_ptx_statement *test = &statements[first_with(parsed.code, "setp.lt")];
    const struct wg_ptx_statement *load = &statements[first_with(parsed.code, "ld.global.L1")];
    const struct wg_ptx_statement *inner = &statements[first_with(parsed.code, "setp.gt")];
    struct wg_ptx_access access;
    assert_true(test->terms[0].written && test->terms[1].written && !test->terms[2].written);
    assert_int_equal(wg_ptx_operand(test, 2)->value, 32);
    assert_true(wg_ptx_decode_access(load, &access));
    assert_true(access.address->value == -4 && access.bytes == 4 && access.space == WG_PTX_GLOBAL);
    assert_int_equal(wg_ptx_operand(load, WG_PTX_GUARD)->id, test->terms[0].id);
    assert_int_not_equal(inner->terms[0].id, test->terms[0].id); /* Its scope has its own %p1. */
    release(parsed);
}

static char *reprint(const char *text, const char *kernel)
{
    struct parsed parsed = parse(text, kernel);
    char *printed = wg_ptx_code_print(parsed.code);
    release(parsed);
    return printed;
}

static void test_printing_keeps_what_is_used(void **state)
{
    (void)state;
    WG_AUTO_FREE char *printed = reprint(dialects_ptx, "scopes");
    assert_true(strstr(printed, "weights[2]") && strstr(printed, "shl.b32 %r2"));
    assert_false(strstr(printed, "unused_table") || strstr(printed, "indirect") ||
                 strstr(printed, ".loc"));
    WG_AUTO_FREE char *through_table = reprint(dialects_ptx, "indirect");
    assert_non_null(strstr(through_table, "shl.b32 %r2"));
}

static void test_line_ends_do_not_matter(void **state)
{
    (void)state;
    WG_AUTO_FREE char *crlf = wg_allocate(2, strlen(dialects_ptx) + 1);
    char *to = crlf;
    for (const char *from = dialects_ptx; *from; from++)
        to = *from == '\n' ? stpcpy(to, "\r\n") : mempcpy(to, from, 1);
    WG_AUTO_FREE char *plain = reprint(dialects_ptx, "loops");
    WG_AUTO_FREE char *other = reprint(crlf, "loops");
    assert_string_equal(plain, other);
}

static void assert_refused(const char *body, const char *message)
{
    WG_AUTO_FREE char *text = wg_format(".version 8.0\n.target sm_80\n.entry k%s", body);
    struct parsed parsed = {0};
    struct wg_error *error = wg_ptx_module_parse(text, strlen(text), &parsed.module);
    if (!error)
        error = wg_ptx_code_parse(parsed.module, parsed.module->items, &parsed.code);
    assert_string_equal(error ? error->message : "", message);
    wg_error_destroy(error);
    release(parsed);
}

static void test_errors_name_their_line(void **state)
{
    (void)state;
    assert_refused("()\n{\nret;", "line 5 of the PTX: expected '}', but the text ends");
    assert_refused("()\n{\n@%p bra x;}",
                   "line 5 of the PTX: expected a declared predicate, not '%p'");
    assert_refused("()\n{\nret\n}", "line 6 of the PTX: expected an operand or ';', not '}'");
    assert_refused("(.param .b8 p[40000])\n{}",
                   "line 3 of the PTX: expected parameters of at most 32 KiB, not ')'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_signature),
        cmocka_unit_test(test_operands),
        cmocka_unit_test(test_printing_keeps_what_is_used),
        cmocka_unit_test(test_line_ends_do_not_matter),
        cmocka_unit_test(test_errors_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
