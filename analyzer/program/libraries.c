#include "analyzer/program/libraries.h"

#include <fnmatch.h>

#include "analyzer/cubin/paths.h"
#include "analyzer/findings/finding.h"
#include "base/memory.h"

static const struct {
    const char *pattern, *library;
} names[] = {
    {"cupy_*", "CuPy"},
    {"cupyx_*", "CuPy"},
    {"at::*", "PyTorch"},
    {"at_cuda_detail::*", "PyTorch"},
    {"c10*::*", "PyTorch"},
    {"pytorch_flash::*", "PyTorch"},
    {"fmha_cutlass*", "PyTorch"},
    {"triton_[pr][oe][idr]_fused*", "PyTorch's compiler"},
    {"cub::*", "CUB"},
    {"thrust::*", "Thrust"},
    {"cutlass*::*", "CUTLASS"},
    {"nccl*Kernel*", "NCCL"},
    {"*cudnn*", "cuDNN"},
    {"*cublas*", "cuBLAS"},
    {"nvjet_*", "cuBLAS"},
    {"sm[0-9]*_xmma_*", "cuBLAS or cuDNN"},
    {"ampere_*gemm_*", "cuBLAS"},
    {"turing_*gemm_*", "cuBLAS"},
    {"volta_*gemm_*", "cuBLAS"},
    {"*internal::gemvx::*", "cuBLAS"},
    {"gemv2[NT]_kernel*", "cuBLAS"},
    {"cusparse::*", "cuSPARSE"},
    {"regular_fft*<*", "cuFFT"},
    {"vector_fft*<*", "cuFFT"},
    {"gen_sequenced<curand*", "cuRAND"},
    {"generate_seed_pseudo*", "cuRAND"},
};

/* As in a functor that a library's kernel calls. */
static bool is_in_users_code(const struct wg_finding *finding)
{
    const char *file = finding->location_count ? finding->locations->at.file : NULL;
    return file && !wg_path_is_toolkit(file) && fnmatch("*/torchinductor_*", file, 0) != 0 &&
           fnmatch("*.cubin.cu", file, 0) != 0;
}

static const char *library_of(const struct wg_kernel_report *kernel)
{
    for (size_t i = 0; i < WG_COUNT(names); i++)
        if (fnmatch(names[i].pattern, kernel->name, 0) == 0)
            return names[i].library;
    return kernel->definition.file && wg_path_is_toolkit(kernel->definition.file) ? "a library"
                                                                                  : NULL;
}

void wg_recognise_library(struct wg_kernel_report *kernel)
{
    kernel->library = library_of(kernel);
    if (!kernel->library)
        return;
    for (struct wg_finding *finding = kernel->findings;
         finding < kernel->findings + kernel->finding_count; finding++) {
        if (wg_finding_changes_layout(finding) && is_in_users_code(finding))
            continue;
        free(finding->advice);
        free(finding->cure_advice);
        finding->advice = wg_format(
            "This kernel belongs to %s, so leave its code. %s", kernel->library,
            finding->is_coalescing
                ? "Pass it contiguous arrays where you can, with the axis that is walked last."
                : "Call it less often, on more data at a time, or fuse it with its neighbours.");
        finding->cure_advice = NULL;
        finding->cures = 0;
        finding->wants_layout = false;
        finding->saving_is_bound = !isnan(finding->saved_us);
        if (finding->verdict == WG_VERDICT_FIX)
            finding->verdict = WG_VERDICT_INHERENT;
    }
}
