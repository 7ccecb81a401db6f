/* write_sample SAMPLE FORMAT [TEXT] writes a sample for the Python tests. The sample `text` has
 * TEXT wherever a profile can carry the user's bytes. Any TEXT makes `mixed` move a line and change
 * a launch, as an edit would. With "diff-" before its name, a sample is compared with `cured`.
 * For `proven`, TEXT is the path of its source. The FORMAT `short` is the report that `profile`
 * ends with. */
#include <locale.h>
#include <string.h>

#include "analyzer/formats/reporter.h"
#include "analyzer/formats/text/short.h"
#include "base/memory.h"
#include "tests/formats/sample.h"

enum { MOST_KERNELS = 500, TOP = 30 };

static void add_stalls(struct sample *sample, struct wg_kernel_report *kernel)
{
    const struct wg_line_stall stalls[] = {
        {*kernel->findings->locations, WG_STALL_QUEUE, 0.6},
        {{.offset = 0x40}, WG_STALL_DRAM, 0.3},
    };
    kernel->stall_count = WG_COUNT(stalls);
    kernel->stalls = sample_own(sample, wg_duplicate(stalls, WG_COUNT(stalls), sizeof *stalls));
    kernel->prediction.stall_shares[WG_STALL_QUEUE] = 0.65;
    kernel->prediction.stall_shares[WG_STALL_DRAM] = 0.35;
}

static void fill_mixed(struct sample *sample, bool is_edited)
{
    static struct wg_rank_time ranks[] = {{0, 4, 2e6}, {1, 4, 6e6}};
    struct wg_kernel_report *kernel = sample_kernel(sample, "hidden", 3000);
    sample_forget(kernel);
    kernel = sample_kernel(sample, "all_fields", 2500);
    sample_finding(sample, kernel, "struct", WG_VERDICT_HARMLESS, 5);
    kernel = sample_kernel(sample, "gather", 1500);
    struct wg_finding *finding =
        sample_finding(sample, kernel, "irregular", WG_VERDICT_INHERENT, 900);
    finding->cures = WG_CURE(REORDER);
    finding->saving_is_bound = true;
    finding->locations->at = (struct wg_frame){0};
    kernel = sample_kernel(sample, "step_aos<float>", 1000);
    finding = sample_finding(sample, kernel, "struct", WG_VERDICT_FIX, 800);
    add_stalls(sample, kernel);
    sample_class(sample, kernel)->ranks = ranks;
    sample_class(sample, kernel)->rank_count = WG_COUNT(ranks);

    if (is_edited) {
        finding->locations->at =
            (struct wg_frame){sample->source.path, 30, "  out[i].f[q] = f;  // store"};
        sample_class(sample, kernel)->geometry.block[0] = 128;
    }
}

static void fill_cured(struct sample *sample)
{
    sample_kernel(sample, "all_fields", 2500);
    sample_kernel(sample, "step_soa<float>", 250)->sectors = 4e6;
}

/* One line with three arrays. */
static void fill_echoes(struct sample *sample)
{
    static char *const arrays[] = {"argument 0", "argument 1", "argument 2"};
    static char *const labels[] = {"'u'", "'v'", "'w'"};
    struct wg_kernel_report *kernel = sample_kernel(sample, "step", 1000);
    for (size_t i = 0; i < WG_COUNT(arrays); i++) {
        struct wg_finding *finding = sample_finding(sample, kernel, "struct", WG_VERDICT_FIX, 200);
        finding->array = arrays[i];
        finding->array_label = labels[i];
    }
}

static void fill_many(struct sample *sample)
{
    for (int i = 0; i < MOST_KERNELS; i++) {
        WG_AUTO_FREE char *name = wg_format("kernel_%d<%s>", i, i % 2 ? "float" : "double");
        struct wg_kernel_report *kernel = sample_kernel(sample, name, 5000 - 9 * i);
        if (i % 5 == 4)
            sample_forget(kernel);
        else if (i % 5 < 2)
            sample_finding(sample, kernel, i % 5 ? "strided" : "struct",
                           i % 5 ? WG_VERDICT_HARMLESS : WG_VERDICT_FIX, i % 5 ? 1 : 400);
    }
}

static void fill_text(struct sample *sample, char *text)
{
    char **items = sample_own(sample, wg_duplicate(&text, 1, sizeof text));
    struct wg_notes notes = {items, 1};
    sample->profile.command = sample->source.text = text;
    sample->source.size = strlen(text);
    sample->source.path = sample_own(sample, wg_format("/src/%s.cu", text));
    snprintf(sample->device.name, sizeof sample->device.name, "%s", text);
    struct wg_kernel_report *kernel = sample_kernel(sample, text, 100);
    struct wg_finding *finding = sample_finding(sample, kernel, "struct", WG_VERDICT_FIX, 50);
    finding->array = finding->array_label = text;
    finding->description = finding->advice = finding->locations->at.text = text;
    finding->locations->at.line = 1;
    finding->locations->callers = &finding->locations->at;
    finding->locations->caller_count = 1;
    sample->report.notes = kernel->notes = finding->notes = notes;
}

static char *read_text(struct sample *sample, const char *path, size_t *size)
{
    enum { ROOM = 1 << 16 };
    char *text = sample_own(sample, wg_allocate(ROOM + 1, 1));
    FILE *file = fopen(path, "r");
    if (!file)
        abort();
    *size = fread(text, 1, ROOM, file);
    fclose(file);
    return text;
}

/* A trial halves the time of ns::solve<float>, whose first two parameters are pointers. Its line is
 * the one that says HERE. The word BOUNDS says that it has launch bounds, and MEMBER that its first
 * pointer is in a struct. */
static void fill_proven(struct sample *sample, char *path)
{
    static struct wg_trial trials[] = {
        {.edit = {WG_CURE(RESTRICT) | WG_CURE(REGISTERS),
                  .pointers = {{0, .read_only = true}, {1, .offset = 8}}, .pointer_count = 2,
                  .register_limit = 64},
         .baseline_us = 1000,
         .us = 500},
        {.edit = {WG_CURE(REGISTERS), .register_limit = 64}, .baseline_us = 1000, .us = 800},
        {.edit = {WG_CURE(COARSEN), .coarsen_factor = 4},
         .result = WG_TRIAL_DIFFERS,
         .reason = "12 bytes differ"},
        {.edit = {.cures = WG_CURE(SWAP_AXES)},
         .result = WG_TRIAL_UNTRIED,
         .reason = "it has one axis"},
    };
    struct wg_source *source = &sample->source;
    source->path = path;
    source->text = read_text(sample, path, &source->size);
    struct wg_kernel_report *kernel = sample_kernel(sample, "ns::solve<float>", 1000);
    kernel->definition = (struct wg_frame){path, 1, NULL};
    for (const char *at = source->text; at < strstr(source->text, "HERE"); at++)
        kernel->definition.line += *at == '\n';
    for (size_t i = 0; i < 2 && strstr(source->text, "BOUNDS"); i++) {
        trials[i].edit.bound_threads = 256;
        trials[i].edit.bound_blocks = 4;
    }
    trials->edit.pointers->in_struct = strstr(source->text, "MEMBER") != NULL;
    sample_class(sample, kernel)->trials = trials;
    sample_class(sample, kernel)->trial_count = WG_COUNT(trials);
    sample->report.time = (struct wg_run_time){.wall_us = 10000, .copy_us = 1500, .idle_us = 500};
}

static void fill(struct sample *sample, const char *name, char *text)
{
    if (!strcmp(name, "mixed"))
        fill_mixed(sample, text != NULL);
    else if (!strcmp(name, "many"))
        fill_many(sample);
    else if (!strcmp(name, "echoes"))
        fill_echoes(sample);
    else if (!strcmp(name, "text"))
        fill_text(sample, text);
    else if (!strcmp(name, "unseen"))
        sample_forget(sample_kernel(sample, "hidden", 10));
    else if (!strcmp(name, "unmodelled"))
        sample_kernel(sample, "gemm", 10)->prediction.unmodelled = "tensor cores";
    else if (!strcmp(name, "mispredicted"))
        sample_kernel(sample, "walk", 10)->is_model_trusted = false;
    else if (!strcmp(name, "proven"))
        fill_proven(sample, text);
    else if (!strcmp(name, "cured"))
        fill_cured(sample);
}

static struct wg_error *write_diff(const struct wg_reporter *reporter,
                                   const struct wg_report *before,
                                   const struct wg_write_options *options)
{
    WG_CLEANUP(sample_destroy) struct sample *after = sample_create(MOST_KERNELS);
    fill_cured(after);
    WG_CLEANUP(wg_diff_clear) struct wg_diff diff = {0};
    WG_TRY(wg_diff_make(before, sample_finish(after), &(struct wg_diff_options){.tolerance = 0.05},
                        &diff));
    reporter->write_diff(&diff, options, stdout);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    setlocale(LC_CTYPE, "C.UTF-8");
    bool is_diff = !strncmp(argv[1], "diff-", strlen("diff-"));
    WG_CLEANUP(sample_destroy) struct sample *sample = sample_create(MOST_KERNELS);
    fill(sample, argv[1] + (is_diff ? strlen("diff-") : 0), argv[3]);
    const struct wg_reporter *reporter = wg_reporter_named(argv[2]);
    struct wg_write_options options = {.top = TOP};
    if (!strcmp(argv[2], "short")) {
        wg_text_write_short(sample_finish(sample), &options, stdout);
        return EXIT_SUCCESS;
    }
    return (is_diff ? write_diff(reporter, sample_finish(sample), &options)
                    : reporter->write_report(sample_finish(sample), &options, stdout)) != NULL;
}
