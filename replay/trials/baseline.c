/* Prepares the trials of a launch: finds its PTX and memory, and learns what the original does. */
#include <string.h>

#include "base/clock.h"
#include "isa/ptx/containers.h"
#include "replay/cures/reach.h"
#include "replay/trials/session.h"

#define MAX_COMPARED_BYTES (UINT64_C(4) << 30)
#define CODE_CURES                                                                                 \
    (WG_TRIAL_BIT(WG_TRIAL_RESTRICT) | WG_TRIAL_BIT(WG_TRIAL_REGISTERS) |                          \
     WG_TRIAL_BIT(WG_TRIAL_SWAP_AXES) | WG_TRIAL_BIT(WG_TRIAL_COARSEN) |                           \
     WG_TRIAL_BIT(WG_TRIAL_LOAD_AHEAD))

static struct wg_error *create_target(struct wg_session *session)
{
    const struct wg_trial_launch *launch = session->launch;
    uint32_t architecture = session->bench.architecture;
    int registers, shared_bytes;
    WG_CUDA_TRY(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, launch->function);
    WG_CUDA_TRY(cuFuncGetAttribute, &shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                launch->function);
    session->allocations = wg_allocate(launch->allocation_count + 1, sizeof *session->allocations);
    for (size_t i = 0; i < launch->allocation_count; i++)
        session->allocations[i] = (struct wg_address_range){launch->allocations[i].address,
                                                            launch->allocations[i].address +
                                                                launch->allocations[i].bytes};
    struct wg_target_launch described = {
        .name = launch->name,
        .registers = (uint32_t)registers,
        .shared_bytes = (uint32_t)shared_bytes + launch->dynamic_shared_bytes,
        .fixed_grid =
            launch->cooperative || launch->cluster[0] * launch->cluster[1] * launch->cluster[2] > 1,
        .machine_code_cooperates =
            wg_code_cooperates(launch->cubin, launch->cubin_bytes, launch->name, architecture),
        .sm_count = session->bench.sm_count,
        .arguments = launch->arguments,
        .argument_bytes = launch->argument_bytes,
        .allocations = session->allocations,
        .allocation_count = launch->allocation_count,
        .plan = session->request->plan,
    };
    memcpy(described.grid, launch->grid, sizeof described.grid);
    memcpy(described.block, launch->block, sizeof described.block);
    struct wg_ptx_containers containers = {launch->cubin, launch->cubin_bytes, launch->image,
                                           launch->image_bytes, architecture};
    struct wg_error *error = wg_ptx_find(&containers, launch->name, &session->module);
    session->target = wg_target_create(
        &described, session->module,
        error ? error->message
              : "the program holds no PTX for it: build with -lineinfo, or with -arch=sm_NN");
    wg_error_destroy(error);
    session->assembler = wg_assembler_for(session->request->ptxas, architecture,
                                          session->module ? session->module->target : "",
                                          launch->cubin, launch->cubin_bytes);
    return NULL;
}

static void add_variable(struct wg_session *session, const char *name, bool constant)
{
    struct wg_variable variable = {.name = name, .constant = constant};
    if (wg_cuda.cuModuleGetGlobal(&variable.address, &variable.bytes, session->launch->module,
                                  name) == CUDA_SUCCESS)
        *WG_APPEND(session->variables, session->variable_count) = variable;
}

/* A variable that starts out holding addresses keeps those of its own module. */
static void find_variables(struct wg_session *session)
{
    const struct wg_ptx_code *code = session->target->code;
    for (size_t i = 0; !code && i < session->launch->variable_count; i++)
        add_variable(session, session->launch->variables[i], false);
    WG_AUTO_FREE bool *reached = code ? wg_ptx_module_reach(code->module, code->item) : NULL;
    for (size_t i = 0; code && i < code->module->item_count; i++) {
        const struct wg_ptx_item *item = &code->module->items[i];
        if (reached[i] && item->kind == WG_PTX_VARIABLE && !item->holds_addresses &&
            item->space != WG_PTX_SHARED)
            add_variable(session, item->name, item->space == WG_PTX_CONST);
    }
}

static bool may_write(const struct wg_target *target, struct wg_address_range allocation)
{
    if (!target->code || target->flow->provenance.written.foreign || target->summary.writes_others)
        return true;
    uint64_t written = target->flow->provenance.written.pointers | target->flow->provenance.escaped;
    for (uint32_t i = 0; i < target->pointer_count; i++)
        if (written & WG_BIT(i) && wg_ranges_overlap(target->pointers[i].allocation, allocation))
            return true;
    return false;
}

/* Memory that the code cannot write is compared as well, as long as that is cheap. */
static struct wg_error *gather_memory(struct wg_session *session)
{
    const struct wg_trial_launch *launch = session->launch;
    uint64_t read_only_bytes = 0, variable_bytes = 0;
    for (size_t i = 0; i < launch->allocation_count; i++) {
        bool writable = may_write(session->target, session->allocations[i]);
        if (!writable && read_only_bytes + launch->allocations[i].bytes > MAX_COMPARED_BYTES)
            continue;
        read_only_bytes += writable ? 0 : launch->allocations[i].bytes;
        wg_memory_add(&session->memory, session->allocations[i], launch->allocations[i].saved);
    }
    find_variables(session);
    for (size_t i = 0; i < session->variable_count; i++)
        variable_bytes += session->variables[i].bytes / 16 * 16 + 16;
    WG_TRY(wg_buffer_reserve(&session->saved_variables, variable_bytes));
    CUdeviceptr saved = session->saved_variables.address;
    for (size_t i = 0; i < session->variable_count; i++) {
        const struct wg_variable *variable = &session->variables[i];
        if (variable->constant)
            continue;
        WG_CUDA_TRY(cuMemcpyAsync, saved, variable->address, variable->bytes, NULL);
        wg_memory_add(
            &session->memory,
            (struct wg_address_range){variable->address, variable->address + variable->bytes},
            saved);
        saved += variable->bytes / 16 * 16 + 16;
    }
    return wg_memory_settle(&session->memory);
}

static struct wg_error *measure_reach(struct wg_session *session,
                                      const struct wg_cubin_image *cubin, struct wg_loaded *probe)
{
    CUdeviceptr address;
    size_t bytes = wg_reach_bytes(session->target);
    WG_AUTO_FREE uint64_t *contents = wg_allocate(bytes, 1);
    WG_TRY(wg_loaded_open(session, cubin, NULL, probe));
    WG_CUDA_TRY(cuModuleGetGlobal, &address, &(size_t){0}, probe->module, WG_REACH_VARIABLE);
    WG_TRY(wg_loaded_run(session, probe, &(double){0}));
    WG_CUDA_TRY(cuMemcpyDtoH, contents, address, bytes);
    wg_reach_learn(session->target, contents);
    return NULL;
}

/* A step that the trials can do without. If it loses the context, the next process skips it. */
static struct wg_error *try_reach(struct wg_session *session, const struct wg_compilation *job)
{
    if (!job->cubin.bytes || wg_session_done(session, WG_KEY_REACH))
        return NULL;
    struct wg_loaded probe;
    wg_session_announce(session, WG_KEY_REACH, WG_TRIAL_BIT(WG_TRIAL_RESTRICT),
                        "the arrays within one allocation could not be told apart");
    wg_error_destroy(measure_reach(session, &job->cubin, &probe));
    wg_loaded_close(session, &probe);
    return session->bench.lost ? wg_error_create("a copy of it faulted")
                               : wg_memory_recover(&session->memory);
}

static struct wg_error *run_original(struct wg_session *session, bool *changes)
{
    struct wg_memory *memory = &session->memory;
    double start_s = wg_clock_s();
    WG_TRY(wg_loaded_run(session, &session->original, &session->baseline_us));
    session->check_s = wg_clock_s() - start_s;
    free(session->expected);
    session->expected = wg_duplicate(memory->now, memory->count + 1, sizeof *memory->now);
    *changes = memcmp(memory->now, memory->before, memory->count * sizeof *memory->now) != 0;
    return wg_memory_reset(memory);
}

static struct wg_error *list_consumed(struct wg_session *session)
{
    const struct wg_memory *memory = &session->memory;
    const struct wg_buffer *variables = &session->saved_variables;
    WG_AUTO_FREE struct wg_chunk *chunks = NULL;
    size_t count = 0;
    for (size_t i = 0; i < memory->count; i++) {
        if (session->expected[i] == memory->before[i] || !memory->chunks[i].source)
            continue;
        *WG_APPEND(chunks, count) = memory->chunks[i];
        session->changes_variables |=
            memory->chunks[i].source - variables->address < variables->bytes;
    }
    return wg_chunk_list_set(&session->consumed, chunks, count);
}

static struct wg_error *learn_original(struct wg_session *session)
{
    bool changes;
    wg_session_announce(session, WG_KEY_ORIGINAL, 0,
                        "the unchanged kernel faulted or hung in replay");
    wg_poison_outputs(session);
    WG_TRY(wg_memory_settle(&session->memory));
    WG_TRY(wg_loaded_open(session, NULL, NULL, &session->original));
    WG_TRY(run_original(session, &changes));
    if (!changes) {
        WG_TRY(wg_zero_outputs(session));
        WG_TRY(run_original(session, &changes));
    }
    if (!changes)
        return wg_error_create("this launch changes no memory, so no trial could be checked");
    WG_TRY(wg_spread_measure(session));
    WG_TRY(list_consumed(session));
    return wg_time_original(session);
}

static struct wg_error *check_recompiled(struct wg_session *session,
                                         const struct wg_cubin_image *cubin)
{
    struct wg_trial outcome = {0};
    WG_TRY(wg_loaded_open(session, cubin, NULL, &session->recompiled));
    WG_TRY(wg_loaded_run(session, &session->recompiled, &(double){0}));
    WG_TRY(wg_judge_memory(session, &outcome));
    return wg_trial_accepted(&outcome) ? NULL : wg_error_create("%s", outcome.reason);
}

/* The PTX must give the original's result before any cure, or it is of no use. */
static struct wg_error *try_recompiled(struct wg_session *session, const struct wg_compilation *job)
{
    static const char useless[] = "its PTX does not reproduce the program's kernel";
    const struct wg_trial_launch *launch = session->launch;
    session->original_code = wg_code_hash(launch->cubin, launch->cubin_bytes, launch->name);
    if (!job->text)
        return NULL;
    if (job->error || wg_session_done(session, WG_KEY_RECOMPILED)) {
        wg_target_drop_code(session->target, job->error ? job->error->message : useless);
        return NULL;
    }
    session->recompiled_code = wg_code_hash(job->cubin.bytes, job->cubin.size, launch->name);
    if (session->recompiled_code == session->original_code && !session->variable_count)
        return NULL;
    wg_session_announce(session, WG_KEY_RECOMPILED, CODE_CURES, useless);
    struct wg_error *error = wg_error_wrap(check_recompiled(session, &job->cubin), useless);
    if (session->bench.lost)
        return error;
    if (error)
        wg_target_drop_code(session->target, error->message);
    wg_error_destroy(error);
    return wg_memory_recover(&session->memory);
}

struct wg_error *wg_session_open(struct wg_session *session)
{
    WG_TRY(wg_bench_open(&session->bench));
    WG_TRY(create_target(session));
    WG_TRY(gather_memory(session));
    const struct wg_ptx_code *code = session->target->code;
    struct wg_compilation jobs[] = {{.text = wg_reach_module(session->target)},
                                    {.text = code ? wg_ptx_code_print(code) : NULL}};
    wg_compile_all(session, jobs, WG_COUNT(jobs));
    struct wg_error *error = try_reach(session, &jobs[0]);
    if (!error)
        error = learn_original(session);
    if (!error)
        error = try_recompiled(session, &jobs[1]);
    wg_compilation_clear(&jobs[0]);
    wg_compilation_clear(&jobs[1]);
    return error;
}

void wg_session_close(struct wg_session *session)
{
    wg_loaded_close(session, &session->original);
    wg_loaded_close(session, &session->recompiled);
    wg_spread_clear(session);
    wg_buffer_release(&session->bench, &session->consumed.table);
    wg_buffer_release(&session->bench, &session->saved_variables);
    wg_memory_clear(&session->memory);
    wg_bench_close(&session->bench);
    wg_target_destroy(session->target);
    wg_ptx_module_destroy(session->module);
    free(session->allocations);
    free(session->variables);
    free(session->expected);
}
