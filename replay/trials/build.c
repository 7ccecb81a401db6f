/* Compiles candidates, and looks into the machine code of a kernel. */
#include <omp.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "isa/ptx/containers.h"
#include "isa/sass.h"
#include "replay/trials/session.h"

static struct wg_error *compile_in_driver(struct wg_compilation *job)
{
    CUlinkState link;
    void *cubin = NULL;
    size_t size = 0;
    WG_CUDA_TRY(cuLinkCreate, 0, NULL, NULL, &link);
    struct wg_error *error = WG_CUDA_CALL(cuLinkAddData, link, CU_JIT_INPUT_PTX, job->text,
                                          strlen(job->text) + 1, "trial", 0, NULL, NULL);
    if (!error)
        error = WG_CUDA_CALL(cuLinkComplete, link, &cubin, &size);
    if (!error)
        job->cubin = (struct wg_cubin_image){wg_duplicate(cubin, size, 1), size};
    wg_cuda.cuLinkDestroy(link);
    return error;
}

static inline int assemblers_for(size_t count)
{
    return count < (size_t)omp_get_num_procs() ? (int)count : omp_get_num_procs();
}

void wg_compile_all(const struct wg_trial_session *session, struct wg_compilation *jobs,
                    size_t count)
{
    const struct wg_assembler *assembler = &session->assembler;
#pragma omp parallel for schedule(dynamic) num_threads(assembler->path ? assemblers_for(count) : 1)
    for (size_t i = 0; i < count; i++) {
        double left_s = session->deadline_s - wg_clock_s();
        if (!jobs[i].text)
            continue;
        if (left_s <= 0)
            jobs[i].error = wg_error_create("the time budget ran out");
        else if (assembler->path)
            jobs[i].error = wg_assemble(assembler, jobs[i].text, left_s, &jobs[i].cubin);
        else
            jobs[i].error = compile_in_driver(&jobs[i]);
    }
}

void wg_compilation_clear(struct wg_compilation *job)
{
    free(job->text);
    free(job->cubin.bytes);
    wg_error_destroy(job->error);
    *job = (struct wg_compilation){0};
}

static const unsigned char *code_of(const void *cubin, size_t size, const char *kernel,
                                    size_t *code_size)
{
    WG_AUTO_FREE char *name = wg_format(".text.%s", kernel);
    *code_size = 0;
    return wg_cubin_section(cubin, size, name, code_size);
}

uint64_t wg_code_hash(const void *cubin, size_t size, const char *kernel)
{
    size_t code_size;
    const unsigned char *code = code_of(cubin, size, kernel, &code_size);
    return code ? wg_hash(WG_HASH_START, code, code_size) : wg_hash(WG_HASH_START, cubin, size);
}

bool wg_code_cooperates(const void *cubin, size_t size, const char *kernel, uint32_t architecture)
{
    static const char *const warp_wide[] = {"MATCH", "REDUX", "CREDUX", "VOTE"};
    size_t code_size;
    const unsigned char *code = code_of(cubin, size, kernel, &code_size);
    for (size_t at = 0; code && at + WG_INSTRUCTION_BYTES <= code_size;
         at += WG_INSTRUCTION_BYTES) {
        struct wg_instruction instruction = wg_instruction_decode(code + at, architecture);
        enum wg_unit unit = instruction.unit;
        if (unit == WG_UNIT_SHARED || unit == WG_UNIT_BARRIER || unit == WG_UNIT_TENSOR ||
            unit == WG_UNIT_BULK || unit == WG_UNIT_UNKNOWN || instruction.calls_elsewhere)
            return true;
        for (size_t i = 0; i < WG_COUNT(warp_wide); i++)
            if (!strcmp(wg_instruction_name(code + at, architecture), warp_wide[i]))
                return true;
    }
    return !code;
}
