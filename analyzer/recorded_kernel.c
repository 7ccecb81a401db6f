#include "analyzer/recorded_kernel.h"

#include "analyzer/accesses/counted.h"
#include "analyzer/l2_history.h"
#include "base/memory.h"
#include "base/occupancy.h"

struct wg_error *wg_recorded_kernel_load(const struct wg_profile *profile, size_t class_index,
                                         const struct wg_image *image,
                                         struct wg_recorded_kernel *recorded)
{
    const struct wg_class *class = &profile->classes[class_index];
    const struct wg_function *function = image ? wg_image_function(image, class->name) : NULL;
    *recorded = (struct wg_recorded_kernel){.class = class, .image = image, .function = function};
    WG_TRY(wg_profile_load(profile, class_index, &recorded->recording));
    recorded->kernel = (struct wg_kernel){
        .geometry = class->geometry,
        .architecture = image ? image->architecture : profile->devices[class->device].architecture,
        .code = function ? function->code : NULL,
        .code_bytes = function ? function->code_bytes : 0,
        .counts = recorded->recording.counts,
        .count_count = recorded->recording.count_count,
        .trace = &recorded->recording.trace,
    };
    recorded->kernel.geometry.is_carveout_fixed =
        wg_carveout_was_chosen(&profile->devices[class->device], class->geometry);
    if (class->traced)
        wg_add_counted_spills(&recorded->kernel, &recorded->recording.trace);
    recorded->kernel.history = recorded->history = wg_l2_history_extents(
        profile, class, &recorded->recording, &recorded->kernel.history_count);
    return NULL;
}

void wg_recorded_kernel_clear(struct wg_recorded_kernel *recorded)
{
    wg_recording_clear(&recorded->recording);
    free(recorded->history);
    *recorded = (struct wg_recorded_kernel){0};
}
