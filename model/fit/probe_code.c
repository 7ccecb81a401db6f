/* A probe kernel has one loop of rounds, its last, and in that at most one loop of work. */
#include "model/fit/probe_code.h"

#include <math.h>

#include "base/memory.h"
#include "isa/sass.h"

static struct wg_instruction instruction_of(const struct wg_kernel *kernel, size_t index)
{
    return wg_instruction_at(kernel->code, kernel->code_bytes, index * WG_INSTRUCTION_BYTES,
                             kernel->architecture);
}

static double work_trips(const struct wg_probe *probe)
{
    return ceil(probe->work / (double)(probe->kind == WG_PROBE_STAGED_STREAM
                                           ? WG_PROBE_STAGED_UNROLL
                                           : WG_PROBE_BUSY_UNROLL));
}

static bool is_last_exit(const struct wg_kernel *kernel, size_t index)
{
    struct wg_instruction instruction = instruction_of(kernel, index);
    return instruction.unit == WG_UNIT_EXIT && !instruction.is_conditional;
}

/* The rare cases of a division lie in a function, and the branch round its call is always taken. */
static size_t skipped_by(const struct wg_kernel *kernel, size_t branch)
{
    enum { LONGEST_CALL = 8 };
    struct wg_instruction instruction = instruction_of(kernel, branch);
    for (int64_t i = 1; i <= instruction.jump && instruction.jump <= LONGEST_CALL; i++)
        if (instruction_of(kernel, branch + i).unit == WG_UNIT_CALL)
            return instruction.jump;
    return 0;
}

/* Returns the end of the last function that is called, or `reached` if none is. */
static size_t count_callees(const struct wg_kernel *kernel, size_t reached, double *runs)
{
    size_t length = kernel->code_bytes / WG_INSTRUCTION_BYTES, end = reached;
    for (size_t call = 0; call < reached; call++) {
        size_t at = call + 1 + instruction_of(kernel, call).callee;
        for (bool is_inside = runs[call] > 0 && at >= reached && at > call + 1;
             is_inside && at < length; at++) {
            runs[at] += runs[call];
            is_inside = !instruction_of(kernel, at).is_indirect;
            end = at < end ? end : at + 1;
        }
    }
    return end;
}

/* How often a warp runs each instruction. Returns how many instructions it reaches. */
static size_t count_runs(const struct wg_probe *probe, const struct wg_kernel *kernel, double *runs)
{
    size_t length = kernel->code_bytes / WG_INSTRUCTION_BYTES, begin = 0, end = 0, reached = 0;
    for (size_t i = 0; i < length && !is_last_exit(kernel, i); i++) {
        int64_t jump = instruction_of(kernel, i).jump;
        if (jump < -1 && (uint64_t)-jump <= i + 1) {
            begin = i + 1 + jump;
            end = i + 1;
        }
    }
    double share = 1; /* Of the warps, those that are still there. */
    for (bool has_left = false; reached < length && !has_left; reached++) {
        struct wg_instruction instruction = instruction_of(kernel, reached);
        bool is_in_rounds = reached >= begin && reached < end;
        runs[reached] = share * (is_in_rounds ? probe->rounds : 1);
        if (probe->kind == WG_PROBE_LONE_WARP && instruction.unit == WG_UNIT_EXIT)
            share = (double)WG_LANES / probe->threads;
        if (is_in_rounds && reached + 1 < end && instruction.jump < -1)
            for (size_t i = reached + 1; i-- > begin && (int64_t)(reached - i) < -instruction.jump;)
                runs[i] *= work_trips(probe);
        if (instruction.unit == WG_UNIT_BARRIER && instruction.is_conditional)
            runs[reached] *= probe->barrier;
        has_left = reached >= end && instruction.unit == WG_UNIT_EXIT;
        reached += skipped_by(kernel, reached);
    }
    return count_callees(kernel, reached, runs);
}

static double wavefronts_of(const struct wg_probe *probe, const struct wg_instruction *instruction)
{
    bool is_staged = probe->kind == WG_PROBE_STAGED_STREAM;
    uint32_t words = (is_staged ? probe->load_near_bytes : probe->load_stride_bytes) / 4;
    if (instruction->access == WG_ACCESS_STORE || instruction->access_bytes == 0)
        return 1;
    if (probe->kind == WG_PROBE_SHARED_SWAP)
        return 2;
    if (words == 0) /* Wide loads pass half a warp at a time, and atomics a lane. */
        return instruction->access == WG_ACCESS_ATOMIC ? WG_LANES
                                                       : 1 + (instruction->access_bytes > 8);
    return fmin(words & -words, WG_LANES);
}

static bool suits(const struct wg_probe *probe, const struct wg_instruction *instruction,
                  const struct wg_site *site)
{
    return instruction->access == site->access &&
           (site->access != WG_ACCESS_ATOMIC || instruction->is_float_atomic == !probe->work);
}

/* Returns whether a site was left for it. */
static bool place_site(const struct wg_probe *probe, const struct wg_instruction *instruction,
                       size_t index, struct wg_trace *trace)
{
    for (struct wg_site *site = trace->sites; site < trace->sites + trace->site_count; site++) {
        if (site->offset < 0 && suits(probe, instruction, site)) {
            site->offset = (int64_t)index * WG_INSTRUCTION_BYTES;
            return true;
        }
    }
    return false;
}

struct wg_count *wg_probe_count(const struct wg_probe *probe, const struct wg_probe_code *code,
                                struct wg_trace *trace, struct wg_kernel *kernel)
{
    kernel->code = wg_probe_code_find(code, probe, &kernel->code_bytes);
    kernel->architecture = code->architecture;
    WG_AUTO_FREE double *runs =
        wg_allocate(kernel->code_bytes / WG_INSTRUCTION_BYTES, sizeof *runs);
    kernel->count_count = count_runs(probe, kernel, runs);
    struct wg_count *counts = wg_allocate(kernel->count_count, sizeof *counts);
    double warps = (double)probe->blocks * probe->repeats * probe->threads / WG_LANES;
    for (size_t i = 0; i < trace->site_count; i++)
        trace->sites[i].offset = -1;
    for (size_t i = 0; i < kernel->count_count; i++) {
        struct wg_instruction instruction = instruction_of(kernel, i);
        if (instruction.unit == WG_UNIT_MEMORY && !place_site(probe, &instruction, i, trace))
            runs[i] = 0;
        counts[i] = (struct wg_count){.offset = i * WG_INSTRUCTION_BYTES, .warps = warps * runs[i]};
        if (instruction.unit == WG_UNIT_SHARED) {
            counts[i].wavefronts = warps * runs[i] * wavefronts_of(probe, &instruction);
            counts[i].ideal_wavefronts = counts[i].warps;
        }
    }
    kernel->counts = counts;
    return counts;
}

struct wg_divergence *wg_probe_diverge(const struct wg_probe *probe, struct wg_kernel *kernel)
{
    struct wg_divergence *divergences = NULL;
    bool lanes_differ = (probe->kind == WG_PROBE_CONSTANT || probe->kind == WG_PROBE_MATCH) &&
                        probe->load_step_bytes > 0;
    for (size_t i = 0; lanes_differ && i < kernel->count_count; i++)
        if (instruction_of(kernel, i).address_passes &&
            kernel->counts[i].warps > kernel->counts[0].warps)
            *WG_APPEND(divergences, kernel->divergence_count) =
                (struct wg_divergence){kernel->counts[i].offset, WG_LANES};
    kernel->divergences = divergences;
    return divergences;
}
