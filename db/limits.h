/* The most that a profile may hold. The writer keeps within these, and the reader refuses more. */
#pragma once

enum {
    WG_PROFILE_FORMAT = 2,
    WG_PROFILE_APPLICATION_ID = 0x57475046, /* "WGPF" */

    WG_LIMIT_GPUS = 64,
    WG_LIMIT_PROCESSES = 65536,
    WG_LIMIT_CLASSES = 100000,
    WG_LIMIT_LAUNCHES = 50000000,
    WG_LIMIT_NOTES = 4 * WG_LIMIT_CLASSES,
    WG_LIMIT_NOTES_EACH = 64, /* Shown for one class, or for the profile. */
    WG_LIMIT_SOURCES = 4096,
    WG_LIMIT_OPERATIONS = 4000000,
    WG_LIMIT_CALL_SITES = 65536,
    WG_LIMIT_TRIALS = 65536,
    WG_LIMIT_TRIALS_EACH = 256, /* Of one class. */

    WG_LIMIT_TEXT_BYTES = 1 << 20, /* A name, path, note or command line. */
    WG_LIMIT_SOURCE_BYTES = 4 << 20,
    WG_LIMIT_ALL_SOURCE_BYTES = 32 << 20,
    WG_LIMIT_CUBIN_BYTES = 128 << 20,
    WG_LIMIT_ALL_CUBIN_BYTES = 384 << 20,
    WG_LIMIT_OPEN_BYTES = 768 << 20, /* All names, cubins, sources and packed traces together. */

    /* Of one class. */
    WG_LIMIT_UNPACKED_BYTES = 32 << 20,
    WG_LIMIT_COUNTS = 1 << 20,
    WG_LIMIT_SITES = 16384,
    WG_LIMIT_WARPS = 16384,
    WG_LIMIT_REQUESTS = 1 << 18,
    WG_LIMIT_LISTS = 1 << 15,
    WG_LIMIT_LINE_ACCESSES = 1 << 16,
    WG_LIMIT_REGIONS = 4096,
    WG_LIMIT_PREDECESSORS = 24,
    WG_LIMIT_ARGUMENTS = 256,
    WG_LIMIT_ARGUMENT_BYTES = 4096,
};
