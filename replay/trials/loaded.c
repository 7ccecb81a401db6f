/* Loads a kernel and launches it, with its module's variables. */
#include <string.h>

#include "replay/trials/session.h"

static struct wg_error *take_launch(struct wg_trial_session *session,
                                    const struct wg_candidate *candidate, struct wg_loaded *loaded)
{
    uint64_t addresses[WG_TRIAL_LAYOUTS];
    WG_TRY(wg_moves_place(session, candidate, loaded, addresses));
    memcpy(loaded->grid, candidate->edit.grid, sizeof loaded->grid);
    memcpy(loaded->block, candidate->edit.block, sizeof loaded->block);
    loaded->arguments = wg_candidate_arguments(candidate, addresses);
    return NULL;
}

static struct wg_error *copy_variables(const struct wg_trial_session *session,
                                       const struct wg_loaded *loaded, bool constants, bool back)
{
    for (size_t i = 0; loaded->variables && i < session->variable_count; i++) {
        const struct wg_variable *variable = &session->variables[i];
        CUdeviceptr own = loaded->variables[i];
        if (own && !variable->holds_addresses && (constants || !variable->constant))
            WG_CUDA_TRY(cuMemcpyAsync, back ? variable->address : own,
                        back ? own : variable->address, variable->bytes, NULL);
    }
    return NULL;
}

static struct wg_error *load_module(const struct wg_trial_session *session,
                                    const struct wg_cubin_image *cubin, struct wg_loaded *loaded)
{
    static const CUfunction_attribute kept[] = {
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED};
    const struct wg_trial_launch *launch = session->launch;
    WG_CUDA_TRY(cuModuleLoadData, &loaded->module, cubin->bytes);
    WG_CUDA_TRY(cuModuleGetFunction, &loaded->function, loaded->module, launch->name);
    for (size_t i = 0; i < WG_COUNT(kept); i++) {
        int value;
        if (wg_cuda.cuFuncGetAttribute(&value, kept[i], launch->function) == CUDA_SUCCESS)
            wg_cuda.cuFuncSetAttribute(loaded->function, kept[i], value);
    }
    loaded->variables = wg_allocate(session->variable_count + 1, sizeof *loaded->variables);
    for (size_t i = 0; i < session->variable_count; i++) {
        size_t bytes;
        const struct wg_variable *variable = &session->variables[i];
        if (wg_cuda.cuModuleGetGlobal(&loaded->variables[i], &bytes, loaded->module,
                                      variable->name) != CUDA_SUCCESS ||
            bytes != variable->bytes)
            loaded->variables[i] = 0;
    }
    return copy_variables(session, loaded, true, false);
}

struct wg_error *wg_loaded_open(struct wg_trial_session *session,
                                const struct wg_cubin_image *cubin,
                                const struct wg_candidate *candidate, struct wg_loaded *loaded)
{
    const struct wg_trial_launch *launch = session->launch;
    *loaded = (struct wg_loaded){.function = launch->function};
    struct wg_candidate unchanged;
    if (!candidate)
        WG_TRY(wg_candidate_build(session->target, &(struct wg_recipe){0}, &unchanged));
    WG_TRY(take_launch(session, candidate ? candidate : &unchanged, loaded));
    if (cubin)
        WG_TRY(load_module(session, cubin, loaded));
    size_t offset, bytes;
    struct wg_cuda_kernel kernel = {launch->function, launch->name, launch->cubin,
                                    launch->cubin_bytes};
    for (size_t count = 0; wg_cuda_parameter(kernel, count, &offset, &bytes);) {
        if (offset + bytes > launch->argument_bytes)
            return wg_error_create("the launch has fewer arguments than the kernel takes");
        *WG_APPEND(loaded->parameters, count) = loaded->arguments + offset;
    }
    return NULL;
}

void wg_loaded_close(const struct wg_trial_session *session, struct wg_loaded *loaded)
{
    if (loaded->module && !session->bench.lost)
        wg_cuda.cuModuleUnload(loaded->module);
    free(loaded->arguments);
    free(loaded->parameters);
    free(loaded->variables);
    *loaded = (struct wg_loaded){0};
}

static struct wg_error *launch_kernel(struct wg_trial_session *session,
                                      const struct wg_loaded *loaded, int timer)
{
    const struct wg_trial_launch *launch = session->launch;
    const uint32_t *grid = loaded->grid, *block = loaded->block, *cluster = launch->cluster;
    CUlaunchAttribute attributes[2];
    CUlaunchConfig config = {
        grid[0], grid[1],    grid[2], block[0], block[1], block[2], launch->dynamic_shared_bytes,
        NULL,    attributes, 0};
    if (launch->cooperative)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    if (cluster[0] * cluster[1] * cluster[2] > 1)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                .value.clusterDim = {cluster[0], cluster[1], cluster[2]}};
    if (timer >= 0)
        WG_TRY(wg_bench_start_timer(&session->bench, (unsigned)timer));
    CUresult result = wg_cuda.cuLaunchKernelEx(&config, loaded->function, loaded->parameters, NULL);
    session->grid_was_refused = result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    WG_TRY(wg_cuda_error(result, "cuLaunchKernelEx"));
    return timer >= 0 ? wg_bench_stop_timer(&session->bench, (unsigned)timer) : NULL;
}

struct wg_error *wg_loaded_run(struct wg_trial_session *session, const struct wg_loaded *loaded,
                               double *us)
{
    WG_TRY(wg_moves_begin(session, loaded));
    struct wg_error *error = launch_kernel(session, loaded, 0);
    struct wg_error *loss = wg_bench_drain(&session->bench, wg_patience_s(session, 1));
    if (loss || error) {
        wg_error_destroy(loss ? error : wg_moves_end(session, loaded));
        return loss ? loss : error;
    }
    WG_TRY(wg_moves_end(session, loaded));
    WG_TRY(copy_variables(session, loaded, false, true));
    WG_TRY(wg_bench_read_timer(&session->bench, 0, us));
    return wg_memory_hash(&session->memory);
}

struct wg_error *wg_loaded_queue(struct wg_trial_session *session, const struct wg_loaded *loaded,
                                 int timer)
{
    struct wg_buffer *cold = &session->bench.cold;
    WG_TRY(wg_memory_restore(&session->memory, loaded->move_count ? &session->consumed_when_moved
                                                                  : &session->consumed));
    if (session->changes_variables)
        WG_TRY(copy_variables(session, loaded, false, false));
    if (timer >= 0)
        WG_TRY(wg_bench_launch(&session->bench, WG_HELPER_SWEEP,
                               cold->bytes / 16 / WG_HELPER_THREADS, (void *[]){&cold->address}));
    return launch_kernel(session, loaded, timer);
}
