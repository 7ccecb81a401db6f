/* What the fuzzers share. Each reads its input as a report would, and on into every format. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "db/blob.h"
#include "db/profile.h"

#define FUZZ_PROFILE WG_TESTS_DIR "/db/fixtures/format1.wgp"

/* The first byte of the trace fuzzer's input. The rest is that part, not compressed. */
enum fuzz_part { FUZZ_COUNTS, FUZZ_SAMPLES, FUZZ_CONTEXT, FUZZ_PARTS };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A real profile with one traced class and a calibration. It is opened once, and never closed. */
struct wg_profile *fuzz_profile(void);
struct wg_blob *fuzz_part(const struct wg_profile *profile, enum fuzz_part part);

/* Writes the report in every format, and aborts if the text could steer a terminal. */
void fuzz_report(const struct wg_profile *profile);

/* These abort on failure. */
void fuzz_require(struct wg_error *error);
void fuzz_write_file(const char *path, const void *bytes, size_t size);
