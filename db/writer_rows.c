/* The rows of a profile. */
#include "db/calibration.h"
#include "db/limits.h"
#include "db/writer_file.h"

void wg_write_run(struct wg_writer *writer, const char *command, bool complete, uint64_t origin_ns)
{
    wg_sql_run(&writer->sql,
               "INSERT INTO run (command, complete, origin_ns, warpgauge_version) VALUES "
               "(substr(?, 1, 65536), ?, ?, ?)",
               "tuit", command, complete, origin_ns, WG_VERSION);
}

void wg_write_process(struct wg_writer *writer, uint32_t pid, int rank)
{
    wg_sql_run(&writer->sql, "INSERT INTO process VALUES (NULL, ?, nullif(?, -1))", "ui", pid,
               (int64_t)rank);
}

void wg_write_device(struct wg_writer *writer, const struct wg_device *device)
{
    wg_sql_run(&writer->sql,
               "INSERT INTO gpu VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               "ttiuuuuuuuuuuuu", device->name, device->uuid, device->memory_bytes,
               device->architecture, device->sm_count, device->warps_per_sm, device->blocks_per_sm,
               device->registers_per_sm, device->shared_bytes_per_sm,
               device->reserved_shared_bytes_per_block, device->l2_bytes, device->clock_khz,
               device->memory_clock_khz, device->memory_bus_bits, device->driver_version);
}

void wg_write_class(struct wg_writer *writer, const struct wg_class_row *class)
{
    const struct wg_geometry *g = &class->geometry;
    int64_t call_site = class->call ? wg_writer_call_site(writer, class->call) : 0;
    wg_sql_run(
        &writer->sql,
        "INSERT INTO class VALUES (NULL, ?, ?, nullif(?, -1), ?, nullif(?, ''), "
        "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0), NULL, nullif(?, 0))",
        "iiiutuuuuuuuuuuuuuiii", class->code, class->shape, class->variant,
        class->has_unseen_accesses, class->nvtx_range, g->grid[0], g->grid[1], g->grid[2],
        g->block[0], g->block[1], g->block[2], g->cluster[0], g->cluster[1], g->cluster[2],
        g->registers, g->shared_bytes, g->local_bytes, g->carveout_bytes, class->least_blocks,
        class->most_blocks, call_site);
}

bool wg_write_cubin(struct wg_writer *writer, uint64_t key, const void *bytes, size_t size)
{
    if (size > WG_LIMIT_CUBIN_BYTES || writer->cubin_bytes + size > WG_LIMIT_ALL_CUBIN_BYTES)
        return false;
    writer->cubin_bytes += size;
    struct wg_blob packed = wg_blob_compress(bytes, size);
    wg_sql_run(&writer->sql, "INSERT INTO cubin VALUES (?, ?)", "ib", key, packed.bytes,
               packed.size);
    free(packed.bytes);
    return true;
}

void wg_write_code(struct wg_writer *writer, uint64_t key, const char *name, uint32_t device_id,
                   uint64_t cubin_key)
{
    wg_sql_run(&writer->sql,
               "INSERT INTO code VALUES (?, ?, ?, (SELECT id FROM cubin WHERE id = ?))", "itui",
               key, name, device_id, cubin_key);
}

void wg_write_source(struct wg_writer *writer, const char *path, const char *text, size_t size)
{
    if (writer->source_count++ >= WG_LIMIT_SOURCES)
        return;
    struct wg_blob packed = {0};
    if (text && size <= WG_LIMIT_SOURCE_BYTES &&
        writer->source_bytes + size <= WG_LIMIT_ALL_SOURCE_BYTES) {
        packed = wg_blob_compress(text, size);
        writer->source_bytes += size;
    }
    wg_sql_run(&writer->sql, "INSERT INTO source VALUES (?, ?)", "tb", path, packed.bytes,
               packed.size);
    free(packed.bytes);
}

void wg_write_target(struct wg_writer *writer, const struct wg_target_row *target)
{
    wg_sql_run(&writer->sql, "INSERT INTO target VALUES (?, ?, ?, ?, ?, ?)", "uiuuui",
               target->class_id, (int64_t)target->rank, target->ordinal, target->variant,
               target->flags, target->expected_line_accesses);
}

void wg_write_counts(struct wg_writer *writer, uint32_t class_id, struct wg_blob counts)
{
    wg_sql_run(&writer->sql, "INSERT INTO counts VALUES (?, ?)", "ub", class_id, counts.bytes,
               counts.size);
}

void wg_write_incomplete(struct wg_writer *writer)
{
    wg_sql_script(&writer->sql, "UPDATE run SET complete = 0");
}

void wg_write_trace(struct wg_writer *writer, uint32_t class_id, struct wg_blob samples,
                    struct wg_blob context)
{
    wg_sql_run(&writer->sql, "INSERT OR REPLACE INTO trace VALUES (?, ?, ?)", "ubb", class_id,
               samples.bytes, samples.size, context.bytes, context.size);
}

void wg_write_traced_grid_share(struct wg_writer *writer, uint32_t class_id, double share)
{
    wg_sql_run(&writer->sql, "UPDATE class SET traced_grid_share = nullif(?, 1) WHERE id = ?", "du",
               share, class_id);
}

void wg_write_calibration(struct wg_writer *writer, const struct wg_calibration *calibration)
{
    /* It brings its own transaction. */
    wg_sql_script(&writer->sql, "COMMIT");
    if (!writer->sql.error)
        wg_sql_fail(&writer->sql, wg_calibration_write(writer->sql.db, calibration));
    wg_sql_script(&writer->sql, "BEGIN");
}

void wg_write_note(struct wg_writer *writer, uint32_t class_id, enum wg_pass pass,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WG_AUTO_FREE char *text = wg_vformat(format, arguments);
    va_end(arguments);
    wg_sql_run(&writer->sql, "INSERT INTO note VALUES (nullif(?, 0), ?, ?)", "uut", class_id, pass,
               text);
}

void wg_write_forget_trace_notes(struct wg_writer *writer)
{
    wg_sql_run(&writer->sql,
               "DELETE FROM note WHERE pass = ? AND "
               "(class IS NULL OR class NOT IN (SELECT class FROM trace))",
               "u", WG_PASS_TRACE);
}
