/* Prints what the library reads of a profile and of a calibration store, with hashes of the values
 * that releases have stored. Fields are hashed one by one, so the structs are free to grow. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "db/calibration.h"
#include "db/profile.h"

static uint64_t hash = WG_HASH_START;

static void take_words(const uint64_t *words, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = wg_hash(hash, &(unsigned char){words[i / 8] >> i % 8 * 8}, 1);
}

#define TAKE(...) take_words((uint64_t[]){__VA_ARGS__}, sizeof(uint64_t[]){__VA_ARGS__})

static void take_bytes(const void *bytes, size_t size)
{
    hash = wg_hash(hash, bytes, size);
}

static void print(const char *what, size_t count)
{
    printf("  %zu %s %016" PRIx64 "\n", count, what, hash);
    hash = WG_HASH_START;
}

static void print_samples(const struct wg_trace *trace)
{
    for (const struct wg_site *s = trace->sites; s != trace->sites + trace->site_count; s++)
        TAKE(s->offset, s->space, s->access, s->width_bytes, s->requests, s->lanes, s->sectors,
             s->ideal_sectors, s->lines, s->lowest_address, s->highest_address);
    print("sites", trace->site_count);
    for (const struct wg_warp *w = trace->warps; w != trace->warps + trace->warp_count; w++)
        TAKE(w->block, w->warp, w->run, w->first_request, w->request_count, w->total_requests);
    TAKE(trace->longest_warp_requests);
    print("warps", trace->warp_count);
    for (size_t i = 0; i < trace->request_count; i++) {
        const struct wg_request *request = &trace->requests[i];
        TAKE(request->mask, request->site, request->order);
        for (unsigned lane = 0; lane < WG_LANES; lane++)
            TAKE(request->mask >> lane & 1 ? wg_request_address(trace, request, lane) : 0);
    }
    print("requests", trace->request_count);
    for (size_t i = 0; i < trace->line_access_count; i++) {
        const struct wg_line_access *access = &trace->line_accesses[i];
        TAKE(access->line, access->block, access->order, access->words, access->site,
             access->thread);
    }
    TAKE(trace->sample_level);
    print("line accesses", trace->line_access_count);
}

static void print_recording(const struct wg_recording *recording)
{
    for (size_t i = 0; i < recording->count_count; i++) {
        const struct wg_count *c = &recording->counts[i];
        TAKE(c->offset, c->warps, c->threads, c->sectors, c->ideal_sectors, c->tags, c->wavefronts,
             c->ideal_wavefronts, c->local_sectors);
    }
    print("counts", recording->count_count);
    print_samples(&recording->trace);
    take_bytes(recording->arguments.bytes, recording->arguments.size);
    print("arguments", recording->arguments.count);
    for (size_t i = 0; i < recording->region_count; i++)
        TAKE(recording->regions[i].address, recording->regions[i].size,
             recording->regions[i].ordinal);
    print("regions", recording->region_count);
    for (size_t i = 0; i < recording->predecessor_count; i++) {
        const struct wg_predecessor *before = &recording->predecessors[i];
        TAKE(before->launched != NULL, before->address, before->size);
        take_bytes(before->arguments.bytes, before->arguments.size);
    }
    print("predecessors", recording->predecessor_count);
}

static void print_calibration(const struct wg_calibration *calibration)
{
    const struct wg_device *device = &calibration->device;
    printf("calibration of %s, with %u SMs\n", device->name, device->sm_count);
    for (size_t i = 0; i < calibration->sample_count; i++) {
        const struct wg_sample *sample = &calibration->samples[i];
        take_bytes(sample->sweep, strlen(sample->sweep));
        take_bytes(&sample->time_us, sizeof sample->time_us);
        take_bytes(&sample->spread, sizeof sample->spread);
        TAKE(sample->probe.kind, sample->probe.loads, sample->probe.stores, sample->probe.work,
             sample->probe.load_stride_bytes, sample->probe.resident_blocks);
    }
    print("samples", calibration->sample_count);
}

static void take_text(const char *text)
{
    if (text)
        take_bytes(text, strlen(text));
}

static void take_call(const struct wg_call_site *call)
{
    take_text(call->api);
    take_text(call->file);
    take_text(call->nvtx_range);
    TAKE(call->line);
}

static void take_trial(const struct wg_trial *trial)
{
    const struct wg_trial_edit *edit = &trial->edit;
    TAKE(edit->cures, edit->pointer_count, edit->register_limit, edit->swapped_axis,
         edit->coarsen_factor, edit->ahead_steps, trial->result, trial->repeats, trial->registers);
    take_bytes(edit->grid, sizeof edit->grid);
    take_bytes(edit->block, sizeof edit->block);
    for (const struct wg_layout *l = edit->layouts; l != edit->layouts + edit->layout_count; l++)
        TAKE(l->cure, l->pointer_offset, l->record_bytes, l->field_bytes, l->pitch_bytes);
    take_bytes((double[]){trial->baseline_us, trial->us, trial->noise_us}, 3 * sizeof(double));
    take_text(trial->reason);
}

/* Prints nothing for a profile that was recorded in format 1. */
static void print_format_2(const struct wg_profile *profile)
{
    size_t words = 0, trials = 0;
    if (!profile->program.argv)
        return;
    for (; profile->program.argv[words]; words++)
        take_text(profile->program.argv[words]);
    TAKE(profile->runs, profile->wall_ns);
    print("words of the program", words);
    for (size_t i = 0; i < profile->operation_count; i++) {
        const struct wg_operation *o = &profile->operations[i].operation;
        TAKE(o->kind, o->stream, o->start_ns, o->duration_ns, o->bytes, o->device_address,
             o->host_address, o->is_pageable, o->is_unchanged);
        take_call(profile->operations[i].call);
    }
    print("operations", profile->operation_count);
    for (size_t i = 0; i < profile->class_count; i++)
        for (size_t j = 0; j < profile->classes[i].trial_count; j++, trials++)
            take_trial(&profile->classes[i].trials[j]);
    print("trials", trials);
}

static void take_launch(const struct wg_launch *launch, void *count)
{
    TAKE(launch->class_index, launch->start_ns, launch->duration_ns, launch->stream,
         launch->disturbed);
    ++*(size_t *)count;
}

static struct wg_error *print_profile(const struct wg_profile *profile)
{
    size_t launches = 0;
    printf("profile, %s\n", profile->complete ? "complete" : "incomplete");
    WG_TRY(wg_profile_each_launch(profile, take_launch, &launches));
    print("launches", launches);
    for (size_t i = 0; i < profile->source_count; i++)
        take_bytes(profile->sources[i].text, profile->sources[i].size);
    print("sources", profile->source_count);
    for (size_t i = 0; i < profile->class_count; i++) {
        const struct wg_class *class = &profile->classes[i];
        const struct wg_geometry *geometry = &class->geometry;
        printf("%s: %" PRIu64 " launches of %" PRIu64 " blocks of %u threads, %u registers\n",
               class->name, class->launches, wg_geometry_blocks(geometry),
               wg_geometry_threads(geometry), geometry->registers);
        take_bytes(class->cubin->bytes, class->cubin->size);
        print("bytes of cubin", class->cubin->size);
        struct wg_recording recording;
        WG_TRY(wg_profile_load(profile, i, &recording));
        print_recording(&recording);
        wg_recording_clear(&recording);
    }
    print_format_2(profile);
    print_calibration(profile->calibrations[0]);
    return NULL;
}

static struct wg_error *print_files(const char *profile_path, const char *store)
{
    struct wg_profile *profile;
    struct wg_calibration *calibration = NULL;
    WG_TRY(wg_profile_open(&profile_path, 1, &profile));
    struct wg_error *error = print_profile(profile);
    if (!error)
        error = wg_calibration_find(store, profile->devices, &calibration);
    if (calibration)
        print_calibration(calibration);
    wg_calibration_destroy(calibration);
    wg_profile_close(profile);
    return error;
}

int main(int argc, char **argv)
{
    struct wg_error *error = argc == 3 ? print_files(argv[1], argv[2])
                                       : wg_error_create("usage: %s PROFILE STORE", argv[0]);
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", error->message);
    wg_error_destroy(error);
    return 1;
}
