/* load-ahead: a loop takes its steps in batches, and makes a batch's loads before any of its other
 * work. The steps keep their order, so this suits a recurrence. The old loop stays, for the steps
 * that do not fill a batch. */
#include <string.h>

#include "replay/cures/cure.h"
#include "replay/cures/early_loads.h"

struct batch {
    const struct wg_ptx_graph *graph;
    const struct wg_global_access **accesses;
    const struct wg_early_loop *early;
    struct wg_ptx_code *out;
    struct wg_arena **arena;
    uint32_t start, remainder; /* The labels of the batch, and of the old loop. */
    uint32_t *loaded;          /* The registers that hold the early loads, in order. */
    size_t loaded_count, used_count;
};

static struct wg_error *propose(const struct wg_target *target, const struct wg_recipe *base,
                                struct wg_recipes *recipes)
{
    WG_TRY(wg_target_needs_code(target));
    if (!target->flow->graph.loop_count)
        return wg_error_create("it has no loop");
    for (uint32_t steps = 4; steps <= 32; steps *= 2)
        wg_recipes_extend(recipes, base, WG_TRIAL_LOAD_AHEAD)->ahead_steps = steps;
    return NULL;
}

static uint32_t successor_within(const struct batch *batch, bool within)
{
    const struct wg_ptx_block *exit = &batch->graph->blocks[batch->early->exit];
    return exit->successors[(batch->graph->blocks[exit->successors[0]].loop ==
                             batch->early->loop) != within];
}

/* Copies of the registers that these statements write, so that those can run ahead. */
static uint32_t *emit_shadows(const struct batch *batch, const bool *chosen)
{
    const struct wg_ptx_code *code = batch->graph->code;
    uint32_t *shadows = wg_arena_allocate(batch->arena, code->register_count, sizeof *shadows);
    WG_EACH_IN_LOOP (at, batch->graph, batch->early) {
        WG_PTX_EACH_TERM (term, &code->statements[at]) {
            if (!chosen[at] || !term->written || term->kind != WG_PTX_REGISTER || shadows[term->id])
                continue;
            shadows[term->id] = wg_ptx_new_register_like(batch->out, term->id);
            wg_ptx_emit_copy(batch->out, shadows[term->id], term->id);
        }
    }
    return shadows;
}

/* Goes to the old loop unless all the passes of a batch will run. */
static void emit_test(const struct batch *batch)
{
    const struct wg_ptx_graph *graph = batch->graph;
    const struct wg_early_loop *early = batch->early;
    const struct wg_ptx_block *exit = &graph->blocks[early->exit];
    const struct wg_ptx_term *guard =
        wg_ptx_operand(wg_ptx_block_last(graph, early->exit), WG_PTX_GUARD);
    bool leaves_if_set = (exit->successors[0] == successor_within(batch, false)) == !*guard->before;
    uint32_t *shadows = emit_shadows(batch, early->leads_to_exit);
    uint32_t verdict = wg_ptx_new_register(batch->out, ".pred");
    wg_ptx_emit(batch->out, "mov.pred #%u, %d;", verdict, !leaves_if_set);
    for (uint32_t pass = early->exits_last; pass < early->passes; pass++) {
        WG_EACH_IN_LOOP (at, graph, early) {
            if (early->leads_to_exit[at])
                wg_ptx_append_renamed(batch->out, &graph->code->statements[at], shadows, NULL);
            if (at == exit->end - 1)
                wg_ptx_emit(batch->out, "%s.pred #%u, #%u, #%u;", leaves_if_set ? "or" : "and",
                            verdict, verdict, shadows[guard->id] ? shadows[guard->id] : guard->id);
        }
    }
    wg_ptx_emit(batch->out, "@%s#%u bra ^%u;", leaves_if_set ? "" : "!", verdict, batch->remainder);
}

/* Only what the loads need goes with them. The assembler keeps a division even if nothing uses it,
 * and the next load would wait for it. */
static void emit_loads(struct batch *batch)
{
    uint32_t *shadows = emit_shadows(batch, batch->early->leads_to_load);
    for (uint32_t pass = 0; pass < batch->early->passes; pass++) {
        WG_EACH_IN_LOOP (at, batch->graph, batch->early) {
            const struct wg_ptx_statement *statement = &batch->graph->code->statements[at];
            if (!batch->early->leads_to_load[at])
                continue;
            wg_ptx_append_renamed(batch->out, statement, shadows, NULL);
            WG_PTX_EACH_TERM (term, statement) {
                if (batch->accesses[at] && term->written && term->kind == WG_PTX_REGISTER) {
                    uint32_t kept = wg_ptx_new_register_like(batch->out, term->id);
                    wg_ptx_emit_copy(batch->out, kept, shadows[term->id]);
                    *WG_APPEND(batch->loaded, batch->loaded_count) = kept;
                }
            }
        }
    }
}

static void emit_late(struct batch *batch, uint32_t at, const uint32_t *labels)
{
    const struct wg_ptx_statement *statement = &batch->graph->code->statements[at];
    if (statement->kind == WG_PTX_VERBATIM)
        return;
    if (!batch->accesses[at] || batch->early->earliness[at] == WG_LATE) {
        wg_ptx_append_renamed(batch->out, statement, NULL, labels);
        return;
    }
    WG_PTX_EACH_TERM (term, statement)
        if (term->written && term->kind == WG_PTX_REGISTER &&
            batch->used_count < batch->loaded_count)
            wg_ptx_emit_copy(batch->out, term->id, batch->loaded[batch->used_count++]);
}

/* One pass of the loop, which goes on at `next`. */
static void emit_pass(struct batch *batch, uint32_t next, bool may_leave)
{
    const struct wg_ptx_graph *graph = batch->graph;
    const struct wg_early_loop *early = batch->early;
    uint32_t *labels = wg_arena_allocate(batch->arena, graph->code->label_count, sizeof *labels);
    for (uint32_t i = 0; i < early->block_count; i++)
        labels[wg_ptx_block_label(graph, early->blocks[i])] =
            i ? wg_ptx_new_label(batch->out) : next;
    for (uint32_t i = 0; i < early->block_count; i++) {
        uint32_t b = early->blocks[i],
                 onward = wg_ptx_falls_through(graph, b) ? b + 1 : WG_PTX_NONE;
        bool stays = b == early->exit && !may_leave;
        if (i)
            wg_ptx_emit(batch->out, "^%u:", labels[wg_ptx_block_label(graph, b)]);
        for (uint32_t at = graph->blocks[b].begin + 1; at < graph->blocks[b].end - stays; at++)
            emit_late(batch, at, labels);
        wg_ptx_emit(batch->out, "^%u:", wg_ptx_new_label(batch->out));
        onward = stays ? successor_within(batch, true) : onward;
        if (onward != WG_PTX_NONE) {
            uint32_t label = wg_ptx_block_label(graph, onward);
            wg_ptx_emit(batch->out, "bra ^%u;", labels[label] ? labels[label] : label);
        }
    }
}

/* The batch takes over the header's label, so that all ways into the loop lead to it. */
static void emit_batch(struct batch *batch)
{
    const struct wg_early_loop *early = batch->early;
    wg_ptx_emit(batch->out, "^%u:", batch->start);
    emit_test(batch);
    emit_loads(batch);
    for (uint32_t pass = 1; pass < early->passes; pass++) {
        uint32_t next = wg_ptx_new_label(batch->out);
        emit_pass(batch, next, false);
        wg_ptx_emit(batch->out, "^%u:", next);
    }
    emit_pass(batch, batch->start, early->exits_last);
    wg_ptx_emit(batch->out, "^%u:", batch->remainder);
    wg_ptx_emit_no_unroll(batch->out);
    free(batch->loaded);
}

static void rewrite(struct batch model, const struct wg_early_loop *loops)
{
    const struct wg_ptx_graph *graph = model.graph;
    uint32_t *labels = wg_arena_allocate(model.arena, graph->code->label_count, sizeof *labels);
    for (uint32_t b = 0; b < graph->block_count; b++) {
        const struct wg_ptx_block *block = &graph->blocks[b];
        struct batch batch = model;
        batch.early = block->loop != WG_PTX_NONE && loops[block->loop].load_count
                          ? &loops[block->loop]
                          : NULL;
        uint32_t header = batch.early ? batch.early->blocks[0] : WG_PTX_NONE;
        if (batch.early) {
            batch.start = wg_ptx_block_label(graph, header);
            labels[batch.start] = batch.remainder = model.remainder + block->loop;
        }
        if (b == header)
            emit_batch(&batch);
        for (uint32_t at = block->begin + (b == header); at < block->end; at++)
            wg_ptx_append_renamed(model.out, &graph->code->statements[at], NULL, labels);
        if (b + 1 == header && wg_ptx_falls_through(graph, b))
            wg_ptx_emit(model.out, "^%u: bra ^%u;", wg_ptx_new_label(model.out), batch.remainder);
        labels[batch.start] = 0;
    }
}

static void describe(struct wg_trial_edit *edit, const struct wg_ptx_graph *graph,
                     const struct wg_early_loop *early)
{
    /* The test that ends a loop has the line of its `for`. */
    const struct wg_ptx_statement *test = wg_ptx_block_last(graph, early->exit);
    const char *file = wg_ptx_module_file(graph->code->module, test->file);
    for (uint32_t i = 0; file && i < edit->loop_count; i++)
        if (edit->loops[i].line == test->line && !strcmp(edit->loops[i].file, file))
            return;
    edit->has_more_loops = edit->loop_count == WG_TRIAL_LOOPS;
    if (edit->has_more_loops)
        return;
    struct wg_trial_line *line = &edit->loops[edit->loop_count++];
    if (file && strlen(file) < sizeof line->file) {
        memcpy(line->file, file, strlen(file));
        line->line = test->line;
    }
}

static uint64_t find_parameters(const struct wg_target *target, const struct batch *batch,
                                const struct wg_early_loop *loops)
{
    uint64_t pointers = 0, parameters = 0;
    for (const struct wg_early_loop *early = loops; early < loops + batch->graph->loop_count;
         early++) {
        if (!early->load_count)
            continue;
        WG_EACH_IN_LOOP (at, batch->graph, early) {
            if (!batch->accesses[at] || early->earliness[at] == WG_LATE)
                continue;
            if (!wg_ptx_is_from_pointers(batch->accesses[at]->origin))
                return 0;
            pointers |= batch->accesses[at]->origin.pointers;
        }
    }
    for (; pointers; pointers &= pointers - 1) {
        uint32_t parameter = wg_target_parameter_of(target, (uint32_t)__builtin_ctzll(pointers));
        if (parameter >= 64)
            return 0;
        parameters |= WG_BIT(parameter);
    }
    return parameters;
}

static struct wg_error *apply(struct wg_candidate *candidate)
{
    struct wg_ptx_flow *flow;
    WG_TRY(wg_candidate_flow(candidate, &flow));
    const struct wg_ptx_graph *graph = &flow->graph;
    WG_CLEANUP(wg_arena_clear) struct wg_arena *arena = NULL;
    struct wg_ptx_values values;
    wg_candidate_values(candidate, flow, &arena, &values);
    struct batch batch = {
        .graph = graph, .accesses = wg_global_accesses(flow, &values), .arena = &arena};
    struct wg_early_loop *loops = wg_arena_allocate(&arena, graph->loop_count, sizeof *loops);
    bool any = false, any_unrolled = false;
    for (uint32_t i = 0; i < graph->loop_count; i++) {
        if (!wg_early_loop_find(candidate->target, &values, batch.accesses, i,
                                candidate->recipe.ahead_steps, &loops[i]))
            loops[i].load_count = 0;
        any_unrolled |= loops[i].unrolled > 1;
    }
    for (uint32_t i = graph->loop_count; i-- > 0;) {
        /* The compiler's own loops for leftover steps run too few to batch. */
        if (any_unrolled && loops[i].is_remainder)
            loops[i].load_count = 0;
        if (loops[i].load_count)
            describe(&candidate->edit, graph, &loops[i]);
        any |= loops[i].load_count > 0;
    }
    if (!any || graph->irreducible)
        return wg_error_create("no loop has loads that can be made early: they may depend on "
                               "its stores, or it has barriers or an end that is not known ahead");
    candidate->edit.ahead_parameters = find_parameters(candidate->target, &batch, loops);
    batch.out = wg_candidate_rewrite(candidate);
    batch.remainder = batch.out->label_count; /* One label for each loop. */
    batch.out->label_count += graph->loop_count;
    rewrite(batch, loops);
    candidate->edit.ahead_steps = candidate->recipe.ahead_steps;
    return NULL;
}

const struct wg_rewrite wg_rewrite_load_ahead = {WG_TRIAL_LOAD_AHEAD, propose, apply};
