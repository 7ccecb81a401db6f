#include "analyzer/program/languages.h"

#include <string.h>

#include "analyzer/findings/finding.h"
#include "base/memory.h"

/* Triton's compiler deals a tile's elements to threads, so its users think in tiles alone. */
static const struct translation {
    enum wg_language language;
    uint32_t cures;
    const char *pattern;     /* Or NULL for any. */
    const char *description; /* Follows the array's label; NULL to keep the finding's own. */
    const char *advice;
} translations[] = {
    {WG_TRITON, WG_CURE(SWAP_AXES), NULL, "is walked down its columns by each tile",
     "Let the tile's tl.arange run along the index that is contiguous in memory, and tl.program_id "
     "pick the other."},
    {WG_TRITON, WG_CURE(TILE), "transposed",
     "is walked down its columns, and another array along its rows",
     "Move two-dimensional tiles of at least 32 by 32, and turn them with tl.trans, so that both "
     "arrays are walked along rows."},
    {WG_TRITON, WG_CURE(TILE) | WG_CURE(INTERLEAVE), "per-thread-run",
     "is walked along its rows by the loop, one element at a time",
     "Make the tile two-dimensional, with at least 32 neighbouring elements of each row."},
    {WG_TRITON, WG_CURE(BLOCK_SHAPE) | WG_CURE(COARSEN), NULL, NULL,
     "Use a tile four times as large for the same num_warps, or tune both with triton.autotune."},
    {WG_TRITON, WG_CURE(SPLIT_LOOP), NULL, NULL,
     "Start more programs: use smaller tiles, or split the loop over another axis of the grid and "
     "combine the parts with tl.atomic_add."},
    {WG_TRITON, WG_CURE(LOAD_AHEAD) | WG_CURE(RESTRICT), NULL, NULL,
     "Load ahead, with a loop over tl.range(..., num_stages=4)."},
    {WG_TRITON, WG_CURE(REGISTERS), NULL, NULL,
     "Use a smaller tile or more num_warps, so that each thread holds less of it."},
    {WG_TRITON, WG_CURE(REDUCE_ATOMICS), NULL, NULL,
     "Reduce the tile first, as with tl.sum, and make one atomic for it."},
    {WG_TRITON, WG_CURE(FLOAT_MATH), NULL, NULL, "Keep every value of the tile in tl.float32."},
    {WG_TRITON, WG_CURE(PAD), "bank-conflict", NULL,
     "Try another shape of tile, since Triton lays out shared memory itself."},
    {WG_NUMBA, WG_CURE(RESTRICT), NULL, NULL,
     "Keep a running value in a local variable and store it once after the loop, or load several "
     "steps before storing any."},
    {WG_NUMBA, WG_CURE(FLOAT_MATH), NULL, NULL,
     "Wrap constants in numba.float32(...): Python's floats are doubles."},
    {WG_NUMBA, WG_CURE(GLOBAL_TABLE), NULL, NULL,
     "Pass the table as a device array instead of using cuda.const.array_like."},
    {WG_NUMBA, WG_CURE(DEVICE_MEMORY), NULL, NULL,
     "Move the array with cuda.to_device instead of mapping it."},
};

static void translate(const struct translation *translation, struct wg_finding *finding)
{
    char *advice = wg_format("%s", translation->advice);
    if (finding->cure_advice) {
        WG_AUTO_FREE char *old = finding->advice;
        finding->advice =
            wg_format("%.*s%s", (int)(strlen(old) - strlen(finding->cure_advice)), old, advice);
    }
    char **cure = finding->cure_advice ? &finding->cure_advice : &finding->advice;
    free(*cure);
    *cure = advice;
    if (translation->description && finding->array_label) {
        free(finding->description);
        finding->description = wg_format("%s %s", finding->array_label, translation->description);
    }
    if (finding->cures == WG_CURE(RESTRICT))
        finding->cures = WG_CURE(LOAD_AHEAD);
    if (finding->cures == WG_CURE(BLOCK_SHAPE))
        finding->cures = WG_CURE(COARSEN);
}

void wg_translate_findings(struct wg_kernel_report *kernel)
{
    for (struct wg_finding *finding = kernel->findings;
         finding < kernel->findings + kernel->finding_count; finding++) {
        const struct translation *at = translations, *end = at + WG_COUNT(translations);
        while (at < end && !(at->language == kernel->language && at->cures & finding->cures &&
                             (!at->pattern || strcmp(at->pattern, finding->pattern) == 0)))
            at++;
        if (at < end)
            translate(at, finding);
    }
}

uint32_t wg_unwritable_cures(enum wg_language language)
{
    return language == WG_TRITON  ? WG_CURE(RESTRICT) | WG_CURE(BLOCK_SHAPE)
           : language == WG_NUMBA ? WG_CURE(RESTRICT)
                                  : 0;
}
