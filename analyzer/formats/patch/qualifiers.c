#include "analyzer/formats/patch/qualifiers.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/source/definition.h"
#include "base/memory.h"

struct editor {
    const struct wg_source *source;
    struct wg_kernel_source definition;
    struct wg_replacements *list;
};

/* Takes `text` over. */
static void replace(const struct editor *editor, size_t begin, size_t end, char *text)
{
    struct wg_replacement *replacement = WG_APPEND(editor->list->items, editor->list->count);
    *replacement = (struct wg_replacement){editor->source, begin, end, NULL};
    replacement->text = text;
}

static void restrict_parameter(const struct editor *editor,
                               const struct wg_declared_parameter *parameter)
{
    const char *text = editor->source->text;
    size_t mark = parameter->mark_end;
    struct wg_span_of_text name = parameter->name;
    if (parameter->declarator == WG_DECLARED_ARRAY) {
        replace(
            editor, name.begin, mark,
            wg_format(parameter->has_more_extents ? "(*__restrict__ %.*s)" : "*__restrict__ %.*s",
                      (int)(name.end - name.begin), text + name.begin));
        return;
    }
    bool is_spaced = isspace((unsigned char)text[mark]);
    replace(editor, mark, mark, wg_format(is_spaced ? " __restrict__" : "__restrict__ "));
}

static const char *add_restrict(const struct editor *editor, const struct wg_trial_edit *edit)
{
    const struct wg_kernel_source *definition = &editor->definition;
    WG_AUTO_FREE bool *is_done = wg_allocate(definition->parameter_count, sizeof *is_done);
    for (const struct wg_trial_pointer *pointer = edit->pointers;
         pointer < edit->pointers + edit->pointer_count; pointer++) {
        if (pointer->in_struct)
            return "some of its pointers are members of a struct, where __restrict__ does nothing";
        if (definition->has_pack || pointer->parameter >= definition->parameter_count)
            return "its parameters are not those that were compiled";
        const struct wg_declared_parameter *parameter = &definition->parameters[pointer->parameter];
        if (parameter->is_restrict || is_done[pointer->parameter])
            continue;
        if (parameter->declarator == WG_DECLARED_OTHERWISE)
            return "a typedef or a macro declares one of its pointers";
        restrict_parameter(editor, parameter);
        is_done[pointer->parameter] = true;
    }
    return NULL;
}

static const char *limit_registers(const struct editor *editor, const struct wg_trial_edit *edit)
{
    const struct wg_kernel_source *definition = &editor->definition;
    struct wg_span_of_text bounds = definition->bounds_rest, limit = definition->register_limit;
    if ((edit->bound_threads > 0) != (bounds.end > 0) || definition->has_conditional_head)
        return "its launch bounds are not plain in its definition";
    if (bounds.end)
        replace(editor, bounds.begin, bounds.end, wg_format(", %u", edit->bound_blocks));
    else if (limit.end)
        replace(editor, limit.begin, limit.end, wg_format("%u", edit->register_limit));
    else
        replace(editor, definition->name_begin, definition->name_begin,
                wg_format("__maxnreg__(%u) ", edit->register_limit));
    return NULL;
}

static const char *check(const struct wg_replacement *replacement)
{
    if (memchr(replacement->source->text + replacement->begin, '\n',
               replacement->end - replacement->begin))
        return "what would change runs over several lines";
    return wg_unified_can_show(replacement) ? NULL : "the lines around it hold control characters";
}

const char *wg_patch_definition(const struct wg_profile *profile,
                                const struct wg_kernel_report *kernel,
                                const struct wg_trial_edit *edit, struct wg_replacements *list)
{
    struct editor editor = {wg_source_find(profile, kernel->definition.file), {0}, list};
    if (kernel->language != WG_CUDA)
        return "it is written in Python";
    if (!kernel->definition.file)
        return "it has no line information; compile it with -lineinfo";
    if (!editor.source)
        return "its source is not in the profile";
    if (!wg_kernel_source_find(editor.source->text, kernel->name, kernel->definition.line,
                               &editor.definition))
        return "its definition is not plain in the source, as where a macro makes it";
    size_t first = list->count;
    const char *problem = edit->cures & WG_CURE(REGISTERS) ? limit_registers(&editor, edit) : NULL;
    if (!problem && edit->cures & WG_CURE(RESTRICT))
        problem = add_restrict(&editor, edit);
    for (size_t i = first; i < list->count && !problem; i++)
        problem = check(&list->items[i]);
    if (!problem && list->count == first)
        problem = "its pointers have __restrict__ already";
    while (problem && list->count > first) {
        free(list->items[--list->count].text);
        list->items[list->count] = (struct wg_replacement){0};
    }
    free(editor.definition.parameters);
    return problem;
}
