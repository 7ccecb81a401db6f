#include "microbench/machine_code.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "isa/ptx/containers.h"
#include "isa/ptx/fatbin.h"

struct search {
    uint32_t architecture;
    const struct wg_sample *samples;
    size_t sample_count;
    struct wg_probe_code *code;
};

static struct wg_error *take_kernels(const struct search *search,
                                     const struct wg_fatbin_entry *entry)
{
    WG_AUTO_FREE char *cubin = NULL;
    size_t size, bytes;
    WG_TRY(wg_fatbin_unpack(entry, &cubin, &size));
    for (size_t i = 0; i < search->sample_count; i++) {
        const struct wg_probe *probe = &search->samples[i].probe;
        if (wg_probe_code_find(search->code, probe, &bytes))
            continue;
        char name[WG_PROBE_NAME_BYTES];
        wg_probe_kernel_name(probe, name);
        WG_AUTO_FREE char *section = wg_format(".text.%s", name);
        const void *instructions = wg_cubin_section(cubin, size, section, &bytes);
        if (instructions) {
            wg_probe_code_add(search->code, probe, instructions, bytes);
            search->code->architecture = entry->architecture;
        }
    }
    return NULL;
}

/* As the driver does, it takes the latest cubin of the GPU's own generation that can run there. */
static struct wg_error *search_fatbins(const struct search *search, const char *bytes, size_t size)
{
    for (struct wg_fatbin fatbin; wg_fatbin_open(bytes, size, &fatbin) && fatbin.size > 0;
         bytes += fatbin.size, size -= fatbin.size) {
        struct wg_fatbin_entry best = {0};
        for (struct wg_fatbin_entry entry; wg_fatbin_next(&fatbin, &entry);)
            if (entry.kind == WG_FATBIN_CUBIN && entry.architecture > best.architecture &&
                entry.architecture <= search->architecture &&
                entry.architecture / 10 == search->architecture / 10)
                best = entry;
        if (best.bytes)
            WG_TRY(take_kernels(search, &best));
    }
    return NULL;
}

struct wg_error *wg_find_machine_code(uint32_t architecture, const struct wg_sample *samples,
                                      size_t sample_count, struct wg_probe_code *code)
{
    *code = (struct wg_probe_code){0};
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    size_t size = lseek(file, 0, SEEK_END), fatbin_bytes = 0;
    void *program = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    struct wg_error *error =
        program == MAP_FAILED
            ? wg_error_create("cannot read the probes' machine code: %s", strerror(errno))
            : NULL;
    close(file);
    if (error)
        return error;
    const char *fatbins = wg_cubin_section(program, size, ".nv_fatbin", &fatbin_bytes);
    error = search_fatbins(&(struct search){architecture, samples, sample_count, code}, fatbins,
                           fatbin_bytes);
    munmap(program, size);
    return error;
}
