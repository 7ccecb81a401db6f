#include "isa/ptx/flow.h"

#include <string.h>

struct wg_error *wg_ptx_flow_create(const struct wg_ptx_code *code, const bool *is_pointer,
                                    struct wg_ptx_flow **result)
{
    struct wg_ptx_flow *flow = wg_allocate(1, sizeof *flow);
    flow->code = code;
    struct wg_error *error = wg_ptx_graph_build(code, &flow->arena, &flow->graph);
    if (!error)
        error = wg_ptx_ssa_build(&flow->graph, &flow->arena, &flow->ssa);
    if (error) {
        wg_ptx_flow_destroy(flow);
        return error;
    }
    WG_ARENA_NEW(&flow->arena, flow->is_pointer, code->parameter_bytes / 8 + 1);
    for (uint32_t word = 0; word < code->parameter_bytes / 8; word++)
        flow->is_pointer[word] = !is_pointer || is_pointer[word];
    wg_ptx_values_build(&flow->ssa, NULL, &flow->arena, &flow->values);
    wg_ptx_provenance_build(&flow->values, flow->is_pointer, &flow->provenance);
    *result = flow;
    return NULL;
}

void wg_ptx_flow_destroy(struct wg_ptx_flow *flow)
{
    if (flow)
        wg_arena_clear(&flow->arena);
    free(flow);
}

static void note_unknown_callee(struct wg_ptx_summary *summary)
{
    summary->effects |= WG_PTX_ORDERS | WG_PTX_COOPERATES;
    summary->reads_indices = summary->reads_others = true;
    summary->writes_passed = summary->writes_others = true;
}

static void note_statement(struct wg_ptx_summary *summary, const struct wg_ptx_statement *statement,
                           bool in_callee)
{
    summary->effects |= statement->effects;
    summary->uses_shared |= strstr(statement->text, ".shared") != NULL;
    summary->has_atomics |= wg_ptx_is(statement, "atom") || wg_ptx_is(statement, "red");
    summary->uses_local |= strstr(statement->text, ".local") != NULL;
    WG_PTX_EACH_TERM (term, statement) {
        enum wg_ptx_index index;
        unsigned axis;
        summary->reads_indices |= in_callee && wg_ptx_decode_index(term, &index, &axis);
        /* An indirect call names a prototype, or a list of targets, by its label. */
        if (statement->effects & WG_PTX_CALLS && term->kind == WG_PTX_TARGET)
            note_unknown_callee(summary);
    }
}

static struct wg_error *note_callee(struct wg_ptx_summary *summary,
                                    const struct wg_ptx_module *module,
                                    const struct wg_ptx_item *item)
{
    if (!item->body) {
        if (strcmp(item->name, "vprintf") != 0 && strcmp(item->name, "__assertfail") != 0)
            note_unknown_callee(summary);
        return NULL;
    }
    struct wg_ptx_code *code;
    struct wg_ptx_flow *flow = NULL;
    WG_TRY(wg_ptx_code_parse(module, item, &code));
    struct wg_error *error = wg_ptx_flow_create(code, NULL, &flow);
    for (size_t i = 0; i < code->count; i++)
        note_statement(summary, &code->statements[i], true);
    if (flow) {
        summary->writes_passed |= flow->provenance.written.pointers != 0;
        summary->reads_others |= flow->provenance.read.foreign;
        summary->writes_others |= flow->provenance.written.foreign;
    }
    wg_ptx_flow_destroy(flow);
    wg_ptx_code_destroy(code);
    return error;
}

struct wg_error *wg_ptx_summarize(const struct wg_ptx_code *code, struct wg_ptx_summary *summary)
{
    *summary = (struct wg_ptx_summary){0};
    for (size_t i = 0; i < code->count; i++)
        note_statement(summary, &code->statements[i], false);
    const struct wg_ptx_module *module = code->module;
    WG_AUTO_FREE bool *reached = wg_ptx_module_reach(module, code->item);
    for (size_t i = 0; i < module->item_count; i++)
        if (reached[i] && module->items[i].kind == WG_PTX_FUNCTION)
            WG_TRY(note_callee(summary, module, &module->items[i]));
    return NULL;
}
