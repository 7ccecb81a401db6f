/* The spools of both passes, one after the other, through import. Works in the current folder. */
#include <string.h>

#include "collector/spool/config.h"
#include "collector/spool/format.h"
#include "record/import.h"
#include "tests/fuzz/fuzzing.h"

static const char spool[] = WG_SPOOL_PREFIX "input", path[] = "imported.wgp";

static struct wg_error *import(const uint8_t *first, const uint8_t *second, const uint8_t *end)
{
    fuzz_write_file(spool, first, second - first);
    WG_TRY(wg_import_times(".", &(struct wg_import_options){path, true, "fuzz", .max_traced = 8},
                           &(struct wg_shortfall){0}));
    fuzz_write_file(spool, second, end - second);
    struct wg_plan plan;
    struct wg_error *error = wg_plan_read(path, &plan);
    if (!error)
        error = wg_import_traces(".", path, &plan, (struct wg_second_ending){0});
    wg_plan_clear(&plan);
    return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *second =
        size > 0 ? memmem(data + 1, size - 1, WG_SPOOL_MAGIC, sizeof WG_SPOOL_MAGIC) : NULL;
    wg_error_destroy(import(data, second ? second : data + size, data + size));
    return 0;
}
