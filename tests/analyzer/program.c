#include "tests/analyzer/program.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "collector/spool/format.h"
#include "db/packing.h"
#include "db/trials.h"
#include "db/writer.h"
#include "model/calibration.h"

static void expect_success(struct wg_error *error)
{
    if (error)
        fail_msg("%s", error->message);
}

struct program *program_create(void)
{
    struct program *program = wg_allocate(1, sizeof *program);
    program->path = wg_format("%s/program-XXXXXX", P_tmpdir);
    close(mkstemp(program->path));
    program->writer = wg_writer_create(program->path, true);
    wg_write_run(program->writer, "./solver", true, 0);
    wg_write_process(program->writer, 1, -1);
    return program;
}

static void close_report(struct program *program)
{
    wg_report_destroy(program->report);
    wg_profile_close(program->profile);
}

void program_destroy(struct program **program)
{
    close_report(*program);
    unlink((*program)->path);
    free((*program)->path);
    free(*program);
}

/* The least that passes for a cubin: one function, with its name. */
static void write_cubin(struct program *program, const char *name, const struct run *run)
{
    enum { CODE = 1, SYMBOLS, NAMES, SECTIONS, NAME_BYTES = 128 };
    struct cubin {
        Elf64_Ehdr header;
        Elf64_Shdr sections[SECTIONS];
        Elf64_Sym symbol;
        char names[NAME_BYTES];
        unsigned char code[sizeof run->code];
    } cubin = {
        .header = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_machine = EM_CUDA,
                   .e_version = EV_CURRENT,
                   .e_flags = run->recorded.kernel.architecture,
                   .e_shoff = offsetof(struct cubin, sections),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = SECTIONS,
                   .e_shstrndx = NAMES},
        .sections = {[CODE] = {0, SHT_PROGBITS, .sh_offset = offsetof(struct cubin, code),
                               sizeof cubin.code},
                     [SYMBOLS] = {0, SHT_SYMTAB, .sh_offset = offsetof(struct cubin, symbol),
                                  sizeof cubin.symbol, NAMES},
                     [NAMES] = {0, SHT_STRTAB, .sh_offset = offsetof(struct cubin, names),
                                NAME_BYTES}},
        .symbol = {1, STT_FUNC, .st_shndx = CODE, .st_size = run->recorded.kernel.code_bytes},
    };
    snprintf(cubin.names + 1, NAME_BYTES - 1, "%s", name);
    memcpy(cubin.code, run->code, sizeof cubin.code);
    wg_write_cubin(program->writer, program->class_count, &cubin, sizeof cubin);
}

static void write_recording(struct program *program, struct run *run, uint32_t follows)
{
    struct wg_recording recording = run->recorded.recording;
    struct wg_predecessor before = {.arguments = recording.arguments};
    uint64_t traded[TRACER_ARRAYS] = {ARRAY(1), ARRAY(0), ARRAY(3), ARRAY(2)};
    if (program->trades_arrays)
        before.arguments.bytes = (void *)traded;
    recording.predecessors = &before;
    recording.predecessor_count = follows > 0;
    struct wg_blob samples, context, counts;
    expect_success(wg_counts_pack(&recording, &counts));
    expect_success(wg_trace_pack(&recording.trace, &run->class.geometry, &samples));
    expect_success(wg_context_pack(&recording, &follows, &context));
    wg_write_trace(program->writer, program->class_count, samples, context);
    wg_write_counts(program->writer, program->class_count, counts);
    free(counts.bytes);
    free(samples.bytes);
    free(context.bytes);
}

uint32_t program_add(struct program *program, const char *name, struct run *run, uint32_t follows)
{
    uint32_t id = ++program->class_count;
    assert_true(id <= PROGRAM_KERNELS);
    program->calibration = run->options.calibration;
    if (id == 1)
        wg_write_device(program->writer, &program->calibration->device);
    write_cubin(program, name, run);
    wg_write_code(program->writer, id, name, 1, id);
    struct wg_class_row row = {
        .code = id, .shape = id, .variant = -1, .geometry = run->class.geometry};
    row.geometry.cluster[0] = row.geometry.cluster[1] = row.geometry.cluster[2] = 1;
    wg_write_class(program->writer, &row);
    write_recording(program, run, follows);
    struct wg_prediction prediction;
    expect_success(wg_predict(&run->recorded.kernel, program->calibration, &prediction, NULL));
    program->durations_us[id] = prediction.time_us;
    run_destroy(run);
    return id;
}

void program_launch(struct program *program, uint32_t class_id, uint32_t times)
{
    for (uint32_t i = 0; i < times; i++) {
        bool is_repeat = program->is_launched[class_id] && !program->changes_arguments;
        program->is_launched[class_id] = true;
        uint64_t duration_ns = (uint64_t)(program->durations_us[class_id] * 1e3);
        wg_write_launch(program->writer,
                        &(struct wg_launch_row){class_id, 1,
                                                .flags = is_repeat ? WG_LAUNCH_REPEATED : 0,
                                                .start_ns = (uint64_t)(program->clock_us * 1e3),
                                                .duration_ns = duration_ns});
        program->clock_us += (double)duration_ns / 1e3;
    }
}

void program_operate(struct program *program, struct wg_operation operation, uint32_t line)
{
    operation.start_ns = (int64_t)(program->clock_us * 1e3);
    wg_write_operation(program->writer, 1, &operation,
                       &(struct wg_call_site){.file = "/src/main.cu", .line = line});
    program->clock_us += (double)operation.duration_ns / 1e3;
}

void program_wait(struct program *program, double us, uint32_t line)
{
    const double early_us = 1000; /* The host began to wait before the kernel started. */
    program->clock_us -= early_us;
    program_operate(
        program,
        (struct wg_operation){WG_WAIT, .duration_ns = (uint64_t)((early_us + us / 2) * 1e3)}, line);
    program->clock_us += us / 2;
}

uint32_t program_run(struct program *program, const char *name, struct launch launch,
                     uint32_t times)
{
    uint32_t id = program_add(program, name, record(launch), 0);
    program_launch(program, id, times);
    return id;
}

static void end_recording(struct program *program)
{
    if (!program->writer)
        return;
    wg_write_wall_time(program->writer, (uint64_t)(program->clock_us * 1e3));
    expect_success(wg_writer_publish(program->writer));
    program->writer = NULL;
}

const struct wg_report *program_report(struct program *program)
{
    end_recording(program);
    close_report(program);
    expect_success(wg_profile_open((const char *[]){program->path}, 1, &program->profile));
    expect_success(wg_report_create(program->profile, program->calibration, &program->report));
    return program->report;
}

void program_prove(struct program *program, uint32_t class_id, const struct wg_trial *trials,
                   size_t count)
{
    end_recording(program);
    expect_success(wg_profile_add_trials(program->path,
                                         &(struct wg_class_trials){class_id, trials, count}, 1));
}

const struct wg_kernel_report *kernel_named(const struct wg_report *report, const char *name)
{
    for (size_t i = 0; i < report->kernel_count; i++)
        if (strcmp(report->kernels[i].name, name) == 0)
            return &report->kernels[i];
    fail_msg("no kernel %s", name);
    abort();
}

void expect_actions(const struct wg_report *report, const char *cures)
{
    WG_AUTO_FREE char *found = wg_format("%s", "");
    for (size_t i = 0; i < report->action_count && report->actions[i].evidence != WG_BOUND; i++) {
        WG_AUTO_FREE char *before = found, *names = wg_cure_names(report->actions[i].cures, "+");
        found = wg_format("%s%s%s", before, i ? "; " : "", names);
    }
    assert_string_equal(found, cures);
}
