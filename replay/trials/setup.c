/* Finds what the trials of a launch work on: its PTX, its module's variables and its memory. */
#include <string.h>

#include "isa/ptx/containers.h"
#include "replay/trials/session.h"

#define MAX_COMPARED_BYTES (UINT64_C(4) << 30)

struct wg_error *wg_session_find_code(struct wg_trial_session *session)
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

static void add_variable(struct wg_trial_session *session, struct wg_variable variable)
{
    if (wg_cuda.cuModuleGetGlobal(&variable.address, &variable.bytes, session->launch->module,
                                  variable.name) == CUDA_SUCCESS)
        *WG_APPEND(session->variables, session->variable_count) = variable;
}

static void find_variables(struct wg_trial_session *session)
{
    const struct wg_ptx_code *code = session->target->code;
    for (size_t i = 0; !code && i < session->launch->variable_count; i++)
        add_variable(session, (struct wg_variable){.name = session->launch->variables[i]});
    WG_AUTO_FREE bool *reached = code ? wg_ptx_module_reach(code->module, code->item) : NULL;
    for (size_t i = 0; code && i < code->module->item_count; i++) {
        const struct wg_ptx_item *item = &code->module->items[i];
        if (reached[i] && item->kind == WG_PTX_VARIABLE && item->space != WG_PTX_SHARED)
            add_variable(session, (struct wg_variable){.name = item->name,
                                                       .constant = item->space == WG_PTX_CONST,
                                                       .holds_addresses = item->holds_addresses});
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
struct wg_error *wg_session_gather_memory(struct wg_trial_session *session)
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
