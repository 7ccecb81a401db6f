/* The fake GPU's memory is the host's. Processes share $FAKE_GPU_MIB of it, and each keeps what it
 * holds in a locked file in the folder $FAKE_GPU. Trouble: the GPU is "exclusive" to one process.
 */
#include <cupti.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/collector/fake/fake.h"

enum { CONTEXT_BYTES = 500 << 20 };

static int ledger = -1;
static int64_t held_bytes;

static int64_t total_bytes(void)
{
    const char *mib = getenv("FAKE_GPU_MIB");
    return (mib ? strtoll(mib, NULL, 10) : 80 << 10) << 20;
}

static int64_t held_by_all(void)
{
    const char *named = getenv("FAKE_GPU");
    DIR *folder = named ? opendir(named) : NULL;
    int64_t sum = 0, bytes;
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int file = openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (flock(file, LOCK_SH | LOCK_NB) && read(file, &bytes, sizeof bytes) == sizeof bytes)
            sum += bytes;
        close(file);
    }
    if (folder)
        closedir(folder);
    return sum;
}

static CUresult take(int64_t bytes)
{
    char path[4096];
    if (bytes > 0 && held_by_all() + bytes > total_bytes())
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (ledger < 0 && getenv("FAKE_GPU")) {
        snprintf(path, sizeof path, "%s/%d", getenv("FAKE_GPU"), getpid());
        ledger = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
        flock(ledger, LOCK_EX);
    }
    held_bytes += bytes;
    return ledger < 0 || pwrite(ledger, &held_bytes, sizeof held_bytes, 0) > 0 ? CUDA_SUCCESS
                                                                               : CUDA_ERROR_UNKNOWN;
}

CUresult fake_take_context(void)
{
    if (held_bytes > 0)
        return CUDA_SUCCESS;
    return fake_has_trouble("exclusive") && held_by_all() > 0 ? CUDA_ERROR_DEVICE_UNAVAILABLE
                                                              : take(CONTEXT_BYTES);
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *all_bytes)
{
    struct fake_call call = fake_enter(CUPTI_DRIVER_TRACE_CBID_cuMemGetInfo_v2, NULL);
    *all_bytes = total_bytes();
    *free_bytes = *all_bytes - held_by_all();
    return fake_leave(call, CUDA_SUCCESS);
}

static CUresult allocate(uint32_t id, CUdeviceptr *address, size_t bytes)
{
    cuMemAlloc_v2_params parameters = {address, bytes};
    struct fake_call call = fake_enter(id, &parameters);
    CUresult result = take((int64_t)bytes);
    if (!result)
        *address = (uintptr_t)mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return fake_leave(call, result);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    return allocate(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, address, bytes);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags)
{
    CUresult result = allocate(CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged, address, bytes);
    fake_unmigrated_address = *address;
    return result;
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags)
{
    *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *memory, size_t size,
                     const CUmemAllocationProp *kind, unsigned long long flags)
{
    struct rlimit limit; /* A file past it would end the process. */
    if (getrlimit(RLIMIT_FSIZE, &limit) || size > limit.rlim_cur || take((int64_t)size))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *memory = memfd_create("gpu", MFD_CLOEXEC);
    return ftruncate((int)*memory, (off_t)size) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle memory)
{
    struct stat status;
    if (fstat((int)memory, &status) == 0 && !(fcntl((int)memory, F_GETFL) & O_APPEND))
        take(-status.st_size);
    close((int)memory);
    return CUDA_SUCCESS;
}

CUresult cuMemExportToShareableHandle(void *file, CUmemGenericAllocationHandle memory,
                                      CUmemAllocationHandleType type, unsigned long long flags)
{
    *(int *)file = fcntl((int)memory, F_DUPFD_CLOEXEC, 0);
    return CUDA_SUCCESS;
}

/* O_APPEND marks memory that another process pays for. */
CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *memory, void *file,
                                        CUmemAllocationHandleType type)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", (int)(intptr_t)file);
    *memory = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment,
                             CUdeviceptr wanted, unsigned long long flags)
{
    *address = (uintptr_t)mmap((void *)wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size)
{
    return munmap((void *)address, size) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle memory, unsigned long long flags)
{
    void *at =
        mmap((void *)address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, (int)memory, 0);
    return at == MAP_FAILED ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    if (attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
        *(unsigned *)value = CU_MEMORYTYPE_HOST;
        return fake_is_pinned(address) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    }
    *(unsigned *)value = attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED
                             ? 0
                             : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    memcpy((void *)to, (const void *)from, size);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size)
{
    return cuMemcpyAsync((uintptr_t)to, from, size, NULL);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size)
{
    cuMemcpyHtoD_v2_params parameters = {to, from, size};
    struct fake_call call = fake_enter(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, &parameters);
    return fake_leave(call, cuMemcpyAsync(to, (uintptr_t)from, size, NULL));
}
