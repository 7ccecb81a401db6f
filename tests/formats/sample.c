#include "tests/formats/sample.h"

#include <math.h>
#include <string.h>

#include "analyzer/actions/actions.h"
#include "analyzer/actions/options.h"
#include "base/memory.h"

enum { LAUNCHES = 8, MOST_FINDINGS = 8, STRIDE_BYTES = 76 };

void *sample_own(struct sample *sample, void *memory)
{
    return *WG_APPEND(sample->owned, sample->owned_count) = memory;
}

struct sample *sample_create(size_t most_kernels)
{
    struct sample *sample = wg_allocate(1, sizeof *sample);
    sample->device = (struct wg_device){.name = "Sample GPU", .architecture = 90};
    sample->source.path = "/home/user/solver/lattice.cu";
    sample->source.text =
        "__global__ void step(cell *out)\r\n{\r\n\tout[i].f[q] = f; // store\r\n}";
    sample->source.size = strlen(sample->source.text);
    sample->profile = (struct wg_profile){
        .path = "my run.wgp",
        .command = "./solver --size 256",
        .complete = true,
        .classes = sample_own(sample, wg_allocate(most_kernels, sizeof(struct wg_class))),
        .sources = &sample->source,
        .source_count = 1,
    };
    sample->report = (struct wg_report){
        .profile = &sample->profile,
        .device = &sample->device,
        .time = {.wall_us = NAN, .copy_us = NAN, .idle_us = NAN},
        .kernels = sample_own(sample, wg_allocate(most_kernels, sizeof(struct wg_kernel_report))),
    };
    return sample;
}

void sample_destroy(struct sample **sample)
{
    struct wg_report *report = &(*sample)->report;
    for (size_t i = 0; i < report->kernel_count; i++)
        wg_options_destroy(report->kernels[i].options, report->kernels[i].option_count);
    for (size_t i = 0; i < report->action_count; i++)
        wg_action_clear(&report->actions[i]);
    free(report->actions);
    for (size_t i = 0; i < (*sample)->owned_count; i++)
        free((*sample)->owned[i]);
    free((*sample)->owned);
    free(*sample);
}

struct wg_kernel_report *sample_kernel(struct sample *sample, const char *name, double time_us)
{
    struct wg_class *recorded = &sample->profile.classes[sample->profile.class_count++];
    *recorded = (struct wg_class){
        .name = sample_own(sample, wg_format("%s", name)),
        .geometry = {.grid = {32768, 1, 1}, .block = {256, 1, 1}, .registers = 32},
        .launches = LAUNCHES,
    };
    struct wg_kernel_report *kernel = &sample->report.kernels[sample->report.kernel_count++];
    *kernel = (struct wg_kernel_report){
        .recorded = recorded,
        .name = recorded->name,
        .label = sample_own(sample, wg_format("%.60s", name)),
        .coverage = WG_COVERAGE_TRACED,
        .measured_us = time_us,
        .requests = 1e6,
        .sectors = 32e6,
        .ideal_sectors = 4e6,
        .is_predicted = true,
        .prediction =
            {.time_us = time_us,
             .resource_us = {[WG_RESOURCE_DRAM] = time_us / 4, [WG_RESOURCE_L2] = time_us},
             .bound = WG_RESOURCE_L2,
             .next_bound = WG_RESOURCE_DRAM,
             .traffic = {16e6, 15e6, 5e6, 14e6, 65e6, 64e6, 128e6},
             .resident_warps = 64,
             .waves = 31},
        .predicted_fixed_us = time_us,
        .is_model_trusted = true,
        .findings = sample_own(sample, wg_allocate(MOST_FINDINGS, sizeof(struct wg_finding))),
    };
    return kernel;
}

struct wg_class *sample_class(struct sample *sample, const struct wg_kernel_report *kernel)
{
    return &sample->profile.classes[kernel - sample->report.kernels];
}

void sample_forget(struct wg_kernel_report *kernel)
{
    kernel->coverage = WG_COVERAGE_TIMED;
    kernel->is_predicted = false;
    kernel->prediction = (struct wg_prediction){0};
    kernel->requests = kernel->sectors = kernel->ideal_sectors = kernel->predicted_fixed_us = NAN;
}

static struct wg_lanes lanes_at_stride(uint64_t stride_bytes)
{
    struct wg_lanes lanes = {.mask = UINT32_MAX, .width_bytes = 4};
    for (unsigned lane = 0; lane < WG_LANES; lane++)
        lanes.address[lane] = lane * stride_bytes;
    return lanes;
}

struct wg_finding *sample_finding(struct sample *sample, struct wg_kernel_report *kernel,
                                  const char *pattern, enum wg_verdict verdict, double saved_us)
{
    struct wg_location *location = sample_own(sample, wg_allocate(1, sizeof *location));
    *location = (struct wg_location){.at = {sample->source.path, 3, "\tout[i].f[q] = f; // store"},
                                     .offset = 0x1a0};
    struct wg_finding *finding = &kernel->findings[kernel->finding_count++];
    *finding = (struct wg_finding){
        .pattern = pattern,
        .summary = "Lanes touch places that lie apart.",
        .is_coalescing = true,
        .verdict = verdict,
        .access = WG_ACCESS_STORE,
        .array = "argument 0",
        .array_label = "argument 0",
        .description = "store to argument 0 has a stride of 76 bytes",
        .advice = "Store each of the 19 fields in an array of its own.",
        .element_bytes = 4,
        .stride_bytes = STRIDE_BYTES,
        .pitch_bytes = NAN,
        .requests = 1e6,
        .sectors = 32e6,
        .ideal_sectors = 4e6,
        .cures = WG_CURE(STRUCT_OF_ARRAYS),
        .saved_us = saved_us,
        .saved_share = saved_us / kernel->prediction.time_us,
        .predicted_share = saved_us / kernel->prediction.time_us,
        .locations = location,
        .location_count = 1,
        .lanes_now = lanes_at_stride(STRIDE_BYTES),
        .lanes_cured = lanes_at_stride(4),
    };
    if (verdict == WG_VERDICT_FIX)
        kernel->predicted_fixed_us -= saved_us;
    return finding;
}

const struct wg_report *sample_finish(struct sample *sample)
{
    struct wg_report *report = &sample->report;
    struct wg_kernel_report *end = report->kernels + report->kernel_count;
    for (struct wg_kernel_report *kernel = report->kernels; kernel < end; kernel++) {
        kernel->total_us = kernel->measured_us * kernel->recorded->launches;
        report->total_us += kernel->total_us;
    }
    for (struct wg_kernel_report *kernel = report->kernels; kernel < end; kernel++) {
        kernel->program_share = kernel->total_us / report->total_us;
        if (kernel->coverage == WG_COVERAGE_TRACED)
            report->traced_share += kernel->program_share;
        for (size_t i = 0; i < kernel->finding_count; i++)
            kernel->findings[i].saved_program_share =
                kernel->program_share * kernel->findings[i].saved_share;
        kernel->predicted_remapped_us = kernel->predicted_fixed_us;
        wg_add_finding_options(kernel, 0, kernel);
        wg_add_trial_options(report, kernel);
    }
    wg_plan_actions(report);
    return report;
}
