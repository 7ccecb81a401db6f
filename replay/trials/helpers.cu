// The kernels that restore, compare and move a snapshot's memory for trials.
#include "replay/trials/helpers.h"

#define KERNEL extern "C" __global__ void __launch_bounds__(WG_HELPER_THREADS)

static __device__ bool is_aligned(const wg_chunk &chunk, unsigned bytes)
{
    return (chunk.address | chunk.source | chunk.bytes) % bytes == 0;
}

// The source is streamed, so that it pushes as little as possible out of L2.
KERNEL restore(const wg_chunk *chunks)
{
    wg_chunk chunk = chunks[blockIdx.x];
    if (is_aligned(chunk, sizeof(uint4))) {
        unsigned word = chunk.fill * 0x01010101U;
#pragma unroll 4
        for (unsigned i = threadIdx.x; i < chunk.bytes / sizeof(uint4); i += WG_HELPER_THREADS)
            ((uint4 *)chunk.address)[i] = chunk.source ? __ldcs((const uint4 *)chunk.source + i)
                                                       : make_uint4(word, word, word, word);
    } else {
        for (unsigned i = threadIdx.x; i < chunk.bytes; i += WG_HELPER_THREADS)
            ((uint8_t *)chunk.address)[i] =
                chunk.source ? ((uint8_t *)chunk.source)[i] : chunk.fill;
    }
}

// One to one in the word, so that a chunk with one wrong word never has the right hash.
static __device__ uint64_t scramble(uint64_t word, unsigned position)
{
    word += (position + 1) * 0x9e3779b97f4a7c15ULL;
    word = (word ^ word >> 32) * 0xbf58476d1ce4e5b9ULL;
    word = (word ^ word >> 29) * 0x94d049bb133111ebULL;
    return word ^ word >> 32;
}

KERNEL hash(const wg_chunk *chunks, unsigned long long *hashes)
{
    __shared__ unsigned long long total;
    wg_chunk chunk = chunks[blockIdx.x];
    unsigned long long sum = 0;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    if ((chunk.address | chunk.bytes) % sizeof(ulonglong2) == 0) {
#pragma unroll 4
        for (unsigned i = threadIdx.x; i < chunk.bytes / sizeof(ulonglong2);
             i += WG_HELPER_THREADS) {
            ulonglong2 words = ((const ulonglong2 *)chunk.address)[i];
            sum += scramble(words.x, 2 * i) + scramble(words.y, 2 * i + 1);
        }
    } else {
        for (unsigned i = threadIdx.x; i < chunk.bytes; i += WG_HELPER_THREADS)
            sum += scramble(((const uint8_t *)chunk.address)[i], i);
    }
    for (int lanes = 16; lanes; lanes /= 2)
        sum += __shfl_xor_sync(~0U, sum, lanes);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&total, sum);
    __syncthreads();
    if (threadIdx.x == 0)
        hashes[blockIdx.x] = total;
}

// The aligned 8 bytes at `offset` from a chunk's start, with 0 for those outside it.
static __device__ uint64_t word_at(uint64_t start, int offset, unsigned bytes)
{
    if (offset >= 0 && offset + 8U <= bytes && (start + offset) % 8 == 0)
        return *(const uint64_t *)(start + offset);
    uint64_t word = 0;
    for (int i = 0; i < 8; i++)
        if ((unsigned)(offset + i) < bytes)
            word |= (uint64_t)((const uint8_t *)start)[offset + i] << 8 * i;
    return word;
}

static __device__ void note(wg_difference &found, int type, double seen, double expected,
                            bool differ)
{
    double apart = fabs(seen - expected);
    if (isfinite(expected))
        found.magnitude[type] = fmax(found.magnitude[type], fabs(expected));
    if (differ)
        found.largest[type] = fmax(found.largest[type], isnan(apart) ? INFINITY : apart);
}

// Doubles that are not negative are ordered as their bits are.
static __device__ void raise_to(double *most, double value)
{
    atomicMax((unsigned long long *)most, (unsigned long long)__double_as_longlong(value));
}

KERNEL compare(const wg_chunk *chunks, wg_difference *differences)
{
    __shared__ wg_difference total;
    wg_chunk chunk = chunks[blockIdx.x];
    wg_difference found = {};
    if (threadIdx.x == 0)
        total = found;
    __syncthreads();
    for (int at = 8 * threadIdx.x - chunk.address % 8; at < (int)chunk.bytes;
         at += 8 * WG_HELPER_THREADS) {
        uint64_t seen = word_at(chunk.address, at, chunk.bytes);
        uint64_t expected = word_at(chunk.source, at, chunk.bytes);
        note(found, 1, __longlong_as_double(seen), __longlong_as_double(expected),
             seen != expected);
        for (int shift = 0; shift < 64; shift += 32) {
            unsigned a = seen >> shift, b = expected >> shift;
            note(found, 0, __uint_as_float(a), __uint_as_float(b), a != b);
            found.words += a != b;
            found.nonzero += a != b && a != 0;
        }
    }
    for (int type = 0; type < 2; type++) {
        raise_to(&total.largest[type], found.largest[type]);
        raise_to(&total.magnitude[type], found.magnitude[type]);
    }
    atomicAdd((unsigned long long *)&total.words, found.words);
    atomicAdd((unsigned long long *)&total.nonzero, found.nonzero);
    __syncthreads();
    if (threadIdx.x == 0)
        differences[blockIdx.x] = total;
}

template <class Unit>
static __device__ void move_range(const wg_relayout &move, uint64_t begin, uint64_t end)
{
    // Within a chunk, 32 bits are enough for the divisions.
    uint64_t first_record = (begin - move.begin) / move.record_bytes;
    uint64_t lead = begin - move.begin - first_record * move.record_bytes;
    for (uint64_t at = begin + threadIdx.x * sizeof(Unit); at < end;
         at += WG_HELPER_THREADS * sizeof(Unit)) {
        unsigned offset = lead + (at - begin), within = offset % (unsigned)move.record_bytes;
        Unit *moved =
            (Unit *)(move.moved +
                     (first_record + offset / (unsigned)move.record_bytes) * move.record_step +
                     within / (unsigned)move.field_bytes * move.field_step +
                     within % (unsigned)move.field_bytes);
        if (move.back)
            *(Unit *)at = *moved;
        else
            *moved = *(Unit *)at;
    }
}

KERNEL relayout(wg_relayout move)
{
    uint64_t begin = move.begin + (uint64_t)blockIdx.x * WG_CHUNK_BYTES_MAX;
    uint64_t end = min(begin + WG_CHUNK_BYTES_MAX, move.end);
    if (move.unit == 4 && (begin | end) % 4 == 0)
        move_range<uint32_t>(move, begin, end);
    else
        move_range<uint8_t>(move, begin, end);
}

// Reads a buffer, and so replaces what L2 holds.
KERNEL sweep(uint4 *buffer)
{
    uint4 words = buffer[blockIdx.x * (size_t)WG_HELPER_THREADS + threadIdx.x];
    if (words.x == 0x12345678 && words.y == ~words.x && words.z == words.w)
        buffer->x = 0; // Keeps the load.
}

// Keeps the GPU busy while the host queues a timed launch.
KERNEL delay(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}
