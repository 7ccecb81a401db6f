#include "analyzer/program/libraries.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analyzer/cubin/paths.h"
#include "analyzer/findings/finding.h"
#include "base/memory.h"

const char wg_library_cupy[] = "CuPy", wg_library_pytorch[] = "PyTorch";

static const struct {
    const char *pattern, *library;
} names[] = {
    {"cupy_*", wg_library_cupy},
    {"cupyx_*", wg_library_cupy},
    {"at::*", wg_library_pytorch},
    {"at_cuda_detail::*", wg_library_pytorch},
    {"c10*::*", wg_library_pytorch},
    {"pytorch_flash::*", wg_library_pytorch},
    {"fmha_cutlass*", wg_library_pytorch},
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

/* Its threads do not cooperate through shared memory, and it writes as many elements as it reads
 * from any one array: at least a byte for each 16, the widest element. */
static bool is_elementwise(const struct wg_kernel_report *kernel)
{
    enum { WIDEST_ELEMENT_BYTES = 16 };
    double read_bytes = 0, written_bytes = 0;
    for (const struct wg_array_use *use = kernel->uses; use < kernel->uses + kernel->use_count;
         use++) {
        read_bytes = fmax(read_bytes, use->is_read ? use->footprint_bytes : 0);
        written_bytes = fmax(written_bytes, use->is_written ? use->footprint_bytes : 0);
    }
    return kernel->library && kernel->recorded->geometry.shared_bytes == 0 &&
           !kernel->recorded->has_unseen_accesses &&
           WIDEST_ELEMENT_BYTES * written_bytes >= read_bytes;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* PyTorch's kernels are templates, with the operation in the name of a functor or of a launcher. */
static char *pytorch_operation(const char *name)
{
    static const char *const patterns[] = {"CUDAFunctor*_?*", "?*_kernel_cuda", "*_kernel_impl",
                                           "launch_?*",       "?*Functor",      "?*_kernel"};
    for (size_t i = 0; i < WG_COUNT(patterns); i++) {
        for (const char *at = name, *end; *at; at = end + (*end != '\0')) {
            for (end = at; is_in_name(*end);)
                end++;
            WG_AUTO_FREE char *word = wg_format("%.*s", (int)(end - at), at);
            if (fnmatch(patterns[i], word, 0) != 0 || strstr(word, "elementwise") ||
                strstr(word, "gpu_kernel") || strstr(word, "naryFunctor"))
                continue;
            char *start = word + (i == 0 ? strcspn(word, "_") + 1 : i == 3 ? strlen("launch_") : 0);
            char *suffix = strstr(start, i == 4 ? "Functor" : "_kernel");
            *start = (char)tolower(*start);
            return wg_format("%.*s", (int)(suffix ? (size_t)(suffix - start) : strlen(start)),
                             start);
        }
    }
    return wg_format("an operation");
}

char *wg_operation_of(const struct wg_kernel_report *kernel)
{
    if (kernel->library == wg_library_pytorch)
        return pytorch_operation(kernel->name);
    const char *start = kernel->name + strcspn(kernel->name, "_") + 1, *end = strstr(start, "__");
    return wg_format("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);
}

void wg_recognise_library(struct wg_kernel_report *kernel)
{
    kernel->library = library_of(kernel);
    kernel->is_elementwise = is_elementwise(kernel);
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
