/* What the tests of the PTX reader share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "isa/ptx/flow.h"

extern const char dialects_ptx[];

static inline void require(struct wg_error *error)
{
    if (error)
        fail_msg("%s", error->message);
}

struct parsed {
    struct wg_ptx_module *module;
    struct wg_ptx_code *code;
};

static inline struct parsed parse(const char *text, const char *kernel)
{
    struct parsed parsed = {0};
    require(wg_ptx_module_parse(text, strlen(text), &parsed.module));
    const struct wg_ptx_item *item = wg_ptx_module_find(parsed.module, kernel, strlen(kernel));
    assert_non_null(item);
    require(wg_ptx_code_parse(parsed.module, item, &parsed.code));
    return parsed;
}

static inline void release(struct parsed parsed)
{
    wg_ptx_code_destroy(parsed.code);
    wg_ptx_module_destroy(parsed.module);
}

static inline uint32_t first_with(const struct wg_ptx_code *code, const char *opcode)
{
    uint32_t at = 0;
    while (strncmp(code->statements[at].text, opcode, strlen(opcode)) != 0)
        assert_true(++at < code->count);
    return at;
}
