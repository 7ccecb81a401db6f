#include "analyzer/actions/edits.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/kernel_analysis.h"
#include "analyzer/quantity.h"
#include "analyzer/sentences.h"
#include "analyzer/source/definition.h"
#include "base/memory.h"

static const char AXES[] = "xyz";

struct signature {
    const char *text; /* NULL if the kernel's definition was not found. */
    struct wg_kernel_source source;
};

static struct signature find_signature(const struct wg_profile *profile,
                                       const struct wg_kernel_report *kernel)
{
    const struct wg_source *file = wg_source_find(profile, kernel->definition.file);
    struct wg_kernel_source source;
    if (file && wg_kernel_source_find(file->text, kernel->name, kernel->definition.line, &source))
        return (struct signature){file->text, source};
    return (struct signature){0};
}

static void clear_signature(struct signature *signature)
{
    free(signature->source.parameters);
}

static char *name_parameter(const struct signature *signature, size_t index)
{
    if (signature->text && index < signature->source.parameter_count) {
        struct wg_span_of_text name = signature->source.parameters[index].name;
        if (name.end > name.begin)
            return wg_format("'%.*s'", (int)(name.end - name.begin), signature->text + name.begin);
    }
    return wg_format("argument %zu", index);
}

static void advise_restrict(const struct signature *signature, const struct wg_trial_edit *edit,
                            char **advice)
{
    WG_CLEANUP(wg_notes_clear) struct wg_notes plain = {0}, read_only = {0}, structs = {0};
    for (const struct wg_trial_pointer *pointer = edit->pointers;
         pointer < edit->pointers + edit->pointer_count; pointer++) {
        WG_AUTO_FREE char *name = name_parameter(signature, pointer->parameter);
        wg_notes_add(pointer->in_struct ? &structs : &plain, "%s", name);
        if (pointer->read_only && !pointer->in_struct)
            wg_notes_add(&read_only, "%s", name);
    }
    WG_AUTO_FREE char *all = wg_sentence_list(&plain), *constant = wg_sentence_list(&read_only);
    WG_AUTO_FREE char *holders = wg_sentence_list(&structs);
    if (plain.count > 0)
        wg_sentence_add(advice, "Declare %s as T *__restrict__%s%s%s.", all,
                        read_only.count ? "; " : "", constant,
                        read_only.count ? " can point to const" : "");
    if (structs.count > 0)
        wg_sentence_add(
            advice,
            "Copy each pointer in %s to a local, as in `T *__restrict__ p = s.p;`, and use "
            "only those: the compiler ignores the qualifier on members.",
            holders);
}

static void advise_registers(const struct wg_kernel_report *kernel,
                             const struct wg_trial_edit *edit, char **advice)
{
    const struct wg_geometry *now = &kernel->recorded->geometry;
    if (kernel->language != WG_CUDA)
        wg_sentence_add(advice, "Pass %s=%u to %s: it has %u registers now.",
                        kernel->language == WG_TRITON ? "maxnreg" : "max_registers",
                        edit->register_limit,
                        kernel->language == WG_TRITON ? "its launch" : "cuda.jit", now->registers);
    else if (edit->bound_threads)
        wg_sentence_add(advice, "Change the kernel's bounds to __launch_bounds__(%u, %u).",
                        edit->bound_threads, edit->bound_blocks);
    else
        wg_sentence_add(advice,
                        "Put __maxnreg__(%u) before the kernel's name: it has %u registers now. "
                        "Before CUDA 12.4, use __launch_bounds__.",
                        edit->register_limit, now->registers);
}

static void advise_swap(const struct wg_trial_edit *edit, char **advice)
{
    if (edit->swapped_axis)
        wg_sentence_add(
            advice,
            "Where the kernel computes its indices, trade .x for .%c and back, in threadIdx, "
            "blockIdx and blockDim.",
            AXES[edit->swapped_axis]);
    else
        wg_sentence_add(
            advice,
            "The kernel splits one index t into t / %u and t %% %u. Let the coordinate that is "
            "now the quotient be the remainder, by its own extent, and the other the "
            "quotient.",
            edit->split_extent, edit->split_extent);
}

static void advise_launch(const struct wg_geometry *now, const struct wg_trial_edit *edit,
                          char **advice)
{
    const uint32_t *block = edit->block, *grid = edit->grid;
    if (block[0] == 0 ||
        (memcmp(block, now->block, sizeof now->block) == 0 &&
         !(edit->cures & (WG_CURE(SWAP_AXES) | WG_CURE(COARSEN) | WG_CURE(BLOCK_SHAPE)) &&
           memcmp(grid, now->grid, sizeof now->grid) != 0)))
        return;
    wg_sentence_add(advice,
                    "Launch %u×%u×%u blocks of %u×%u×%u threads, instead of %u×%u×%u of %u×%u×%u.",
                    grid[0], grid[1], grid[2], block[0], block[1], block[2], now->grid[0],
                    now->grid[1], now->grid[2], now->block[0], now->block[1], now->block[2]);
    if (edit->rewrites_indices && edit->cures & WG_CURE(BLOCK_SHAPE))
        wg_sentence_add(advice,
                        "The kernel's indices assume the old block, so compute each as blockIdx * "
                        "blockDim + threadIdx.");
    if (edit->adds_guard)
        wg_sentence_add(advice, "The new grid overhangs the old one, so add a bounds check.");
}

static void advise_loading_ahead(const struct signature *signature,
                                 const struct wg_trial_edit *edit, char **advice)
{
    WG_CLEANUP(wg_notes_clear) struct wg_notes lines = {0}, arrays = {0};
    for (uint64_t left = edit->ahead_parameters; left; left &= left - 1) {
        WG_AUTO_FREE char *name = name_parameter(signature, (size_t)__builtin_ctzll(left));
        wg_notes_add(&arrays, "%s", name);
    }
    for (size_t i = 0; i < edit->loop_count; i++)
        if (edit->loops[i].line)
            wg_notes_add(&lines, "%u", edit->loops[i].line);
    if (lines.count > 0 && edit->has_more_loops)
        wg_notes_add(&lines, "the other innermost ones like them");
    WG_AUTO_FREE char *list = wg_sentence_list(&lines), *names = wg_sentence_list(&arrays);
    wg_sentence_add(
        advice,
        "Unroll the loop%s%s by %u: load the values of %u steps%s%s into local arrays first, "
        "and then compute and store. Do not load ahead what an earlier step stores, such as a sum "
        "or x[i - 1]: carry it in a variable.",
        lines.count > 1 ? "s at lines "
        : lines.count   ? " at line "
                        : "",
        list, edit->ahead_steps, edit->ahead_steps, *names ? " from " : "", names);
}

/* With no limit, the assembler aims at a full SM, and puts loads back behind the first arithmetic
 * to get there. Whether it does so differs between a trial and its edit. A limit of just the
 * trial's registers does not stop it. */
static void advise_room(const struct wg_kernel_report *kernel, const struct wg_trial *trial,
                        char **advice)
{
    enum { BLOCK_REGISTERS = 65536, LEAST = 64 };
    const uint32_t *block =
        trial->edit.block[0] ? trial->edit.block : kernel->recorded->geometry.block;
    uint32_t limit = LEAST;
    while (limit < WG_MOST_REGISTERS && limit < trial->registers)
        limit = MIN(2 * limit, WG_MOST_REGISTERS);
    if (trial->registers > 0 && (uint64_t)limit * block[0] * block[1] * block[2] <= BLOCK_REGISTERS)
        wg_sentence_add(advice,
                        "The trial took %u registers. If the edit gets fewer (see -Xptxas -v) and "
                        "gains less, give it room with __maxnreg__(%u).",
                        trial->registers, limit);
}

static void advise_tiles(const struct wg_trial_edit *edit, char **advice)
{
    if (edit->cures & WG_CURE(SWAP_AXES))
        wg_sentence_add(
            advice, "Let the tile's tl.arange run along the index that is contiguous in memory.");
    if (edit->cures & WG_CURE(COARSEN))
        wg_sentence_add(advice, "Use a tile %u times as large, for the same num_warps.",
                        edit->coarsen_factor);
    if (edit->cures & WG_CURE(LOAD_AHEAD))
        wg_sentence_add(advice, "Load ahead, with a loop over tl.range(..., num_stages=%u).",
                        edit->ahead_steps);
}

char *wg_edit_advice(const struct wg_profile *profile, const struct wg_kernel_report *kernel,
                     const struct wg_trial *trial)
{
    const struct wg_trial_edit *edit = &trial->edit;
    const struct wg_geometry *now = &kernel->recorded->geometry;
    WG_CLEANUP(clear_signature) struct signature signature = {0};
    if (edit->cures & (WG_CURE(RESTRICT) | WG_CURE(LOAD_AHEAD)))
        signature = find_signature(profile, kernel);
    char *advice = NULL;
    if (edit->cures & WG_CURE(RESTRICT))
        advise_restrict(&signature, edit, &advice);
    if (edit->cures & WG_CURE(REGISTERS))
        advise_registers(kernel, edit, &advice);
    if (kernel->language == WG_TRITON) {
        advise_tiles(edit, &advice);
        return advice;
    }
    if (edit->cures & WG_CURE(SWAP_AXES))
        advise_swap(edit, &advice);
    if (edit->cures & WG_CURE(COARSEN))
        wg_sentence_add(&advice,
                        "Give each thread the work of %u, blockDim.%c apart, and make all their "
                        "loads before their stores. Test the bounds once for all of them. After a "
                        "__syncwarp(), run the old code in threads that failed the test, so that "
                        "they find their data in L1.",
                        edit->coarsen_factor, AXES[edit->coarsen_axis]);
    if (edit->cures & WG_CURE(LOAD_AHEAD))
        advise_loading_ahead(&signature, edit, &advice);
    advise_launch(now, edit, &advice);
    if (edit->cures & (WG_CURE(COARSEN) | WG_CURE(LOAD_AHEAD)) && kernel->language == WG_CUDA) {
        wg_sentence_add(&advice, "%s", wg_load_fence_advice);
        if (!(edit->cures & WG_CURE(REGISTERS)))
            advise_room(kernel, trial, &advice);
    }
    return advice;
}

static char *name_layouts(const struct wg_kernel_report *kernel, const struct wg_trial_edit *edit,
                          enum wg_cure cure)
{
    WG_CLEANUP(wg_notes_clear) struct wg_notes names = {0};
    for (size_t i = 0; i < edit->layout_count; i++)
        for (const struct wg_array_use *use = kernel->uses; use < kernel->uses + kernel->use_count;
             use++)
            if (edit->layouts[i].cure == cure &&
                use->argument_offset == edit->layouts[i].pointer_offset)
                wg_notes_add(&names, "%s", use->parameter ? use->parameter : use->name);
    WG_AUTO_FREE char *list = wg_sentence_list(&names);
    return wg_format("%s%s", *list ? " for " : "", list);
}

static char *name_setting(const struct wg_kernel_report *kernel, const struct wg_trial_edit *edit,
                          enum wg_cure cure)
{
    switch (cure) {
    case WG_CURE_REGISTERS:
        return wg_format(" %u", edit->register_limit);
    case WG_CURE_BLOCK_SHAPE:
        return wg_format(" %s", wg_quantity_shape(edit->block).text);
    case WG_CURE_COARSEN:
        return wg_format(" %u", edit->coarsen_factor);
    case WG_CURE_LOAD_AHEAD:
        return wg_format(" %u", edit->ahead_steps);
    default:
        return name_layouts(kernel, edit, cure);
    }
}

char *wg_trial_name(const struct wg_kernel_report *kernel, const struct wg_trial_edit *edit)
{
    char *name = NULL;
    for (int cure = 0; cure < WG_TRIAL_CURES; cure++) {
        if (edit->cures & WG_CURE_BIT(cure)) {
            WG_AUTO_FREE char *setting = name_setting(kernel, edit, cure);
            wg_sentence_add(&name, "%s%s%s", name ? "+ " : "", wg_cure_name(cure), setting);
        }
    }
    return name ? name : wg_format("no change");
}

char *wg_edit_title(uint32_t cures, const struct wg_kernel_report *kernel)
{
    static const char *const deeds[WG_CURES] = {
        [WG_CURE_RESTRICT] = "add __restrict__",
        [WG_CURE_REGISTERS] = "change the register limit",
        [WG_CURE_BLOCK_SHAPE] = "change the block shape",
        [WG_CURE_SWAP_AXES] = "swap the thread axes",
        [WG_CURE_STRUCT_OF_ARRAYS] = "split the records",
        [WG_CURE_COMPACT] = "compact the data",
        [WG_CURE_PAD] = "pad or shift the data",
        [WG_CURE_COARSEN] = "give each thread more work",
        [WG_CURE_LOAD_AHEAD] = "load ahead",
        [WG_CURE_SPLIT_LOOP] = "split the loop over more threads",
        [WG_CURE_INTERLEAVE] = "give the loop's steps to lanes",
        [WG_CURE_TILE] = "keep a tile in shared memory",
        [WG_CURE_REDUCE_ATOMICS] = "reduce before the atomics",
        [WG_CURE_GRID_CONSTANT] = "mark the parameter __grid_constant__",
        [WG_CURE_FLOAT_MATH] = "compute in float",
        [WG_CURE_REORDER] = "reorder the data",
        [WG_CURE_GLOBAL_TABLE] = "move the table to global memory",
        [WG_CURE_DEVICE_MEMORY] = "keep the data in device memory",
    };
    const uint32_t of_tiles = WG_CURE(SWAP_AXES) | WG_CURE(COARSEN) | WG_CURE(SPLIT_LOOP) |
                              WG_CURE(INTERLEAVE) | WG_CURE(TILE);
    WG_CLEANUP(wg_notes_clear) struct wg_notes parts = {0};
    if (kernel->language == WG_TRITON && cures & of_tiles) {
        wg_notes_add(&parts, "change the tile");
        cures &= ~of_tiles;
    }
    for (int cure = 0; cure < WG_CURES; cure++)
        if (cures & WG_CURE_BIT(cure) && deeds[cure])
            wg_notes_add(&parts, "%s", deeds[cure]);
    WG_AUTO_FREE char *list = wg_sentence_list(&parts);
    *list = (char)toupper(*list);
    return wg_format("%s in %s", list, kernel->label);
}

char *wg_layout_title(const struct wg_program_layout *layout, const char *arrays, bool is_plural)
{
    if (layout->has_rows)
        return wg_format("Transpose %s", arrays);
    if (layout->layout.cure == WG_TRIAL_STRUCT_OF_ARRAYS)
        return wg_format("Make %s %s of arrays", arrays, is_plural ? "structs" : "a struct");
    return wg_format("%s %s", layout->layout.cure == WG_TRIAL_PAD ? "Pad" : "Compact", arrays);
}

char *wg_layout_advice(const struct wg_program_layout *program_layout, const char *arrays)
{
    const struct wg_layout *layout = &program_layout->layout;
    uint32_t fields = layout->field_bytes ? layout->record_bytes / layout->field_bytes : 0;
    if (program_layout->has_rows)
        return wg_format(
            "Store the rows of %s interleaved. Taken as elements of %u bytes, element k of row r "
            "goes from r * %u + k to k * rows + r.",
            arrays, layout->field_bytes, fields);
    if (layout->cure == WG_TRIAL_STRUCT_OF_ARRAYS)
        return wg_format(
            "Keep each of the %u fields (%u bytes) of %s in an array of its own: index "
            "field * records + record instead of record * %u + field.",
            fields, layout->field_bytes, arrays, fields);
    if (layout->cure == WG_TRIAL_COMPACT)
        return wg_format("Of every %u bytes of %s, keep the %u that are read in a compact array: "
                         "index i instead of %u * i.",
                         layout->record_bytes, arrays, layout->field_bytes, fields);
    char *advice = NULL;
    if (layout->pitch_bytes > layout->record_bytes)
        wg_sentence_add(&advice, "Pad the rows of %s from %u to %u bytes.", arrays,
                        layout->record_bytes, layout->pitch_bytes);
    if (layout->shift_bytes || !advice)
        wg_sentence_add(&advice, "Start %s %u bytes further into the allocation.", arrays,
                        layout->shift_bytes);
    return advice;
}
