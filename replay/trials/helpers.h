/* What the helper kernels of helpers.cu take and give. */
#pragma once

#include <stdint.h>

enum { WG_CHUNK_BYTES_MAX = 64 << 10, WG_HELPER_THREADS = 256 };

/* A piece of memory, which one block of a helper kernel handles. */
struct wg_chunk {
    uint64_t address;
    uint64_t source; /* What it is restored from or compared with; 0 to fill it. */
    uint32_t bytes;
    uint32_t fill; /* A byte. */
};

/* How a chunk differs from its source, read as floats ([0]) and as doubles ([1]). */
struct wg_difference {
    double largest[2];   /* Infinite where they differ and one is no number. */
    double magnitude[2]; /* Of the source's largest finite value. */
    uint64_t words;      /* 32-bit words that differ. */
    uint64_t nonzero;    /* Those of them that are not 0 in the chunk. */
};

/* An array and its copy in another layout, as in wg_array_move. */
struct wg_relayout {
    uint64_t begin, end, moved;
    uint64_t record_bytes, field_bytes, record_step, field_step;
    uint32_t unit; /* 4 if all of these are multiples of 4, or 1. */
    uint32_t back;
};
