#include "tests/fuzz/fuzzing.h"

#include <stdio.h>
#include <string.h>

#include "analyzer/formats/reporter.h"
#include "db/profile_files.h"
#include "model/calibration.h"

enum { FEW_SAMPLES = 8 };

void fuzz_require(struct wg_error *error)
{
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        abort();
    }
}

void fuzz_write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        fuzz_require(wg_error_from_errno("cannot write %s", path));
}

struct wg_profile *fuzz_profile(void)
{
    static struct wg_profile *profile;
    if (!profile) {
        fuzz_require(wg_profile_open(&(const char *){FUZZ_PROFILE}, 1, &profile));
        profile->calibrations[0]->sample_count = FEW_SAMPLES; /* Drawing all is slow. */
    }
    return profile;
}

struct wg_blob *fuzz_part(const struct wg_profile *profile, enum fuzz_part part)
{
    struct wg_stored_class *stored = &profile->files->classes[0];
    struct wg_blob *parts[] = {&stored->counts, &stored->samples, &stored->context};
    return parts[part];
}

static void write_report(const struct wg_reporter *reporter, const struct wg_report *report)
{
    WG_AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    wg_error_destroy(reporter->write_report(report, &(struct wg_write_options){.top = 30}, out));
    fclose(out);
    if (memchr(text, '\033', size))
        fuzz_require(wg_error_create("the %s report holds an escape", reporter->name));
}

void fuzz_report(const struct wg_profile *profile)
{
    struct wg_report *report = NULL;
    struct wg_error *error = wg_report_create(profile, NULL, &report);
    for (const struct wg_reporter *const *reporter = wg_reporters; !error && *reporter; reporter++)
        write_report(*reporter, report);
    wg_error_destroy(error);
    wg_report_destroy(report);
}
