#include "collector/spool/reader.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "collector/spool/host_format.h"

static const size_t head_sizes[WG_RECORD_TYPE_COUNT] = {
    [WG_RECORD_NOTE] = sizeof(struct wg_spool_note),
    [WG_RECORD_DEVICE] = sizeof(struct wg_spool_device),
    [WG_RECORD_CUBIN] = sizeof(uint64_t),
    [WG_RECORD_CODE] = sizeof(struct wg_spool_code),
    [WG_RECORD_SHAPE] = sizeof(struct wg_spool_shape),
    [WG_RECORD_CALL] = sizeof(struct wg_spool_call),
    [WG_RECORD_TIMING] = sizeof(struct wg_spool_timing),
    [WG_RECORD_NODE] = sizeof(struct wg_spool_node),
    [WG_RECORD_COUNTS] = sizeof(struct wg_spool_counts),
    [WG_RECORD_MIGRATION] = sizeof(struct wg_spool_interval),
    [WG_RECORD_REGION] = sizeof(struct wg_spool_region),
    [WG_RECORD_WORK] = sizeof(struct wg_spool_work),
    [WG_RECORD_SNAPSHOT] = sizeof(struct wg_spool_snapshot),
    [WG_RECORD_LATER_HISTORY] = sizeof(uint64_t),
    [WG_RECORD_UNREPLAYED] = sizeof(struct wg_spool_note),
    [WG_RECORD_VERDICT] = sizeof(struct wg_spool_verdict),
    [WG_RECORD_SYMBOLS] = sizeof(uint64_t),
    [WG_RECORD_PAUSE] = sizeof(struct wg_spool_interval),
    [WG_RECORD_TRACE] = sizeof(struct wg_spool_trace),
    [WG_RECORD_LABEL] = sizeof(uint64_t),
    [WG_RECORD_OBJECT] = sizeof(struct wg_spool_object),
    [WG_RECORD_STACK] = sizeof(uint64_t),
    [WG_RECORD_HOST_CALL] = sizeof(struct wg_spool_host_call),
    [WG_RECORD_TRANSFER] = sizeof(struct wg_spool_transfer),
    [WG_RECORD_WAIT] = sizeof(struct wg_spool_wait),
    [WG_RECORD_BREAK] = sizeof(uint64_t),
    [WG_RECORD_LOAD] = sizeof(uint64_t),
    [WG_RECORD_NARROWING] = sizeof(uint64_t),
};

struct wg_error *wg_spool_reader_open(struct wg_span file, struct wg_spool_reader *reader)
{
    struct wg_spool_header *header = &reader->header;
    *reader = (struct wg_spool_reader){.header.rank = -1};
    if (file.size < sizeof *header)
        return NULL;
    memcpy(header, file.bytes, sizeof *header);
    if (memcmp(header->magic, WG_SPOOL_MAGIC, sizeof header->magic) != 0)
        return wg_error_create("a spool file does not start like one");
    if (header->version != WG_SPOOL_VERSION)
        return wg_error_create("a spool file has format %u, but this warpgauge reads format %d",
                               header->version, WG_SPOOL_VERSION);
    reader->rest = (struct wg_span){file.bytes + sizeof *header, file.size - sizeof *header};
    return NULL;
}

bool wg_spool_reader_next(struct wg_spool_reader *reader, struct wg_record *record)
{
    struct wg_spool_frame frame;
    if (reader->rest.size < sizeof frame)
        return false;
    memcpy(&frame, reader->rest.bytes, sizeof frame);
    size_t whole = sizeof frame + roundup((size_t)frame.size, WG_SPOOL_ALIGNMENT);
    if (frame.type >= WG_RECORD_TYPE_COUNT || frame.size < head_sizes[frame.type] ||
        whole > reader->rest.size)
        return false;
    const unsigned char *body = reader->rest.bytes + sizeof frame;
    size_t head_size = head_sizes[frame.type];
    *record = (struct wg_record){frame.type, body, {body + head_size, frame.size - head_size}};
    reader->rest = (struct wg_span){reader->rest.bytes + whole, reader->rest.size - whole};
    return true;
}

char *wg_record_text(const struct wg_record *record)
{
    return memcpy(wg_allocate(record->tail.size + 1, 1), record->tail.bytes, record->tail.size);
}

static struct wg_error *map_file(const char *path, struct wg_span *span)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return wg_error_from_errno("cannot open %s", path);
    struct stat status;
    void *bytes = fstat(file, &status) ? MAP_FAILED : NULL;
    if (!bytes && status.st_size > 0)
        bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    struct wg_error *error =
        bytes == MAP_FAILED ? wg_error_from_errno("cannot read %s", path) : NULL;
    if (!error)
        *span = (struct wg_span){bytes, status.st_size};
    close(file);
    return error;
}

struct wg_error *wg_spool_files_open(const char *folder, const char *prefix,
                                     struct wg_spool_files *spool)
{
    *spool = (struct wg_spool_files){0};
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return wg_error_from_errno("cannot list %s", folder);
    struct wg_error *error = NULL;
    for (int i = 0; i < count; i++) {
        WG_AUTO_FREE char *path = wg_format("%s/%s", folder, entries[i]->d_name);
        if (!error && strncmp(entries[i]->d_name, prefix, strlen(prefix)) == 0)
            error = map_file(path, WG_APPEND(spool->files, spool->count));
        free(entries[i]);
    }
    free(entries);
    return error;
}

void wg_spool_files_close(struct wg_spool_files *spool)
{
    for (size_t i = 0; i < spool->count; i++)
        if (spool->files[i].bytes)
            munmap((void *)spool->files[i].bytes, spool->files[i].size);
    free(spool->files);
    *spool = (struct wg_spool_files){0};
}
