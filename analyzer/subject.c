#include "analyzer/subject.h"

#include "analyzer/accesses/counted.h"
#include "analyzer/warmth.h"
#include "base/memory.h"

struct wg_error *wg_subject_load(const struct wg_profile *profile, size_t class_index,
                                 const struct wg_image *image, struct wg_subject *subject)
{
    const struct wg_class *recorded = &profile->classes[class_index];
    const struct wg_function *function = image ? wg_image_function(image, recorded->name) : NULL;
    *subject = (struct wg_subject){.recorded = recorded, .image = image, .function = function};
    WG_TRY(wg_profile_load(profile, class_index, &subject->recording));
    subject->kernel = (struct wg_kernel){
        .geometry = recorded->geometry,
        .architecture =
            image ? image->architecture : profile->devices[recorded->device].architecture,
        .code = function ? function->code : NULL,
        .code_bytes = function ? function->code_bytes : 0,
        .counts = subject->recording.counts,
        .count_count = subject->recording.count_count,
        .trace = &subject->recording.trace,
    };
    if (recorded->traced)
        wg_add_counted_spills(&subject->kernel, &subject->recording.trace);
    subject->kernel.history = subject->history =
        wg_warmth_extents(profile, &subject->recording, &subject->kernel.history_count);
    return NULL;
}

void wg_subject_clear(struct wg_subject *subject)
{
    wg_recording_clear(&subject->recording);
    free(subject->history);
    *subject = (struct wg_subject){0};
}
