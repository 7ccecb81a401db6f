/* Forwarding of stored and loaded values along straight code, and removal of dead stores. */
#include "replay/cures/accesses.h"
#include "replay/cures/no_alias.h"

enum { MAX_KNOWN = 256 };

struct fate {
    uint32_t source; /* For a load: the statement whose datum replaces it, or 0. */
    bool is_source, dead;
    uint32_t copy; /* The register that keeps a source's datum. */
};

/* The accesses whose datum is still what memory holds. */
struct known {
    uint32_t statements[MAX_KNOWN];
    bool unread[MAX_KNOWN]; /* A store that nothing may have seen. */
    uint32_t count;
};

struct scan {
    const struct wg_target *target;
    const struct wg_global_access **accesses;
    struct fate *fates;
    struct known known;
    bool found;
};

static void visit_load(struct scan *scan, uint32_t at, bool eligible)
{
    struct known *known = &scan->known;
    for (uint32_t i = 0; eligible && i < known->count; i++) {
        if (wg_accesses_coincide(scan->accesses[known->statements[i]], scan->accesses[at])) {
            scan->fates[at].source = known->statements[i];
            scan->fates[known->statements[i]].is_source = scan->found = true;
            return;
        }
    }
    for (uint32_t i = 0; i < known->count; i++)
        if (known->unread[i] && wg_accesses_may_overlap(scan->target, scan->accesses[at],
                                                        scan->accesses[known->statements[i]]))
            known->unread[i] = false;
}

static void visit_store(struct scan *scan, uint32_t at, bool eligible)
{
    struct known *known = &scan->known;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < known->count; i++) {
        const struct wg_global_access *earlier = scan->accesses[known->statements[i]];
        if (eligible && known->unread[i] && wg_accesses_coincide(earlier, scan->accesses[at]))
            scan->fates[known->statements[i]].dead = scan->found = true;
        if (!wg_accesses_may_overlap(scan->target, earlier, scan->accesses[at])) {
            known->statements[kept] = known->statements[i];
            known->unread[kept++] = known->unread[i];
        }
    }
    known->count = kept;
}

/* What is known carries into a block that is entered only from the one before it. */
static void enter_block(struct known *known, const struct wg_ptx_graph *graph, uint32_t b)
{
    const struct wg_ptx_block *block = &graph->blocks[b];
    if (block->predecessor_count != 1 || block->predecessors[0] != b - 1)
        known->count = 0;
    for (uint32_t i = 0; i < known->count; i++)
        known->unread[i] = false;
}

static void scan_code(struct scan *scan, const struct wg_ptx_flow *flow, uint64_t pointers)
{
    struct known *known = &scan->known;
    for (uint32_t at = 0; at < flow->code->count; at++) {
        const struct wg_ptx_statement *statement = &flow->code->statements[at];
        const struct wg_global_access *access = scan->accesses[at];
        if (statement->kind == WG_PTX_LABEL)
            enter_block(known, &flow->graph, flow->graph.block_of[at]);
        if (wg_is_memory_barrier(statement))
            known->count = 0;
        if (!access)
            continue;
        bool eligible = wg_scalar_datum(flow->code, statement, access) &&
                        wg_ptx_is_from_pointers(access->origin) &&
                        !(access->origin.pointers & ~pointers);
        if (access->decoded.reads)
            visit_load(scan, at, eligible);
        if (access->decoded.writes)
            visit_store(scan, at, eligible);
        if (eligible && !scan->fates[at].source && known->count < MAX_KNOWN) {
            known->statements[known->count] = at;
            known->unread[known->count++] = access->decoded.writes;
        }
    }
}

struct wg_error *wg_forward_accesses(struct wg_candidate *candidate, uint64_t pointers)
{
    struct wg_ptx_flow *flow;
    WG_TRY(wg_candidate_flow(candidate, &flow));
    const struct wg_ptx_code *code = flow->code;
    WG_AUTO_FREE struct fate *fates = wg_allocate(code->count, sizeof *fates);
    struct scan scan = {.target = candidate->target,
                        .accesses = wg_global_accesses(flow, &flow->values),
                        .fates = fates};
    scan_code(&scan, flow, pointers);
    if (!scan.found)
        return NULL;
    struct wg_ptx_code *out = wg_candidate_rewrite(candidate);
    for (uint32_t at = 0; at < code->count; at++) {
        const struct wg_ptx_statement *statement = &code->statements[at];
        if (fates[at].source)
            wg_ptx_emit_copy(out, statement->terms[0].id, fates[fates[at].source].copy);
        else if (!fates[at].dead)
            wg_ptx_append(out, statement);
        if (fates[at].is_source) {
            fates[at].copy = wg_ptx_new_bits(out, 8 * scan.accesses[at]->decoded.bytes);
            wg_ptx_emit_move(out, fates[at].copy,
                             wg_scalar_datum(code, statement, scan.accesses[at]));
        }
    }
    return NULL;
}
