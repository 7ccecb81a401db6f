// Around the attention of a transformer, with heads of 128 halves.
#pragma once
#include "../arrays.cuh"
#include <cuda_fp16.h>

// Rotary position embedding in place, with a block for each token.
KERNEL attention_rotary(__half *query, const float *cosines, const float *sines, int heads,
                        int length)
{
    int position = blockIdx.x % length;
    for (int i = threadIdx.x; i < heads * 64; i += blockDim.x) {
        int pair = i % 64;
        __half *head = query + (blockIdx.x * (size_t)heads + i / 64) * 128;
        float c = cosines[position * 64 + pair], s = sines[position * 64 + pair];
        float x = head[pair], y = head[pair + 64];
        head[pair] = x * c - y * s;
        head[pair + 64] = y * c + x * s;
    }
}

// One new token against the cached keys: a block for each head, and a warp for each key in turn.
KERNEL attention_scores(float *scores, const __half2 *query, const __half2 *keys, int length)
{
    size_t head = blockIdx.x;
    int lane = threadIdx.x % 32;
    float2 low = __half22float2(query[head * 64 + lane]);
    float2 high = __half22float2(query[head * 64 + 32 + lane]);
    for (int t = threadIdx.x / 32; t < length; t += blockDim.x / 32) {
        const __half2 *key = keys + (head * length + t) * 64;
        float2 a = __half22float2(key[lane]), b = __half22float2(key[32 + lane]);
        float dot = warp_sum(low.x * a.x + low.y * a.y + high.x * b.x + high.y * b.y);
        if (lane == 0)
            scores[head * length + t] = dot * 0.0883883f;
    }
}

inline void run_attention()
{
    const int heads = 32, length = 2048, prompts = 4, sequences = 16;
    Array<__half> query(prompts * length * heads * 128);
    Array<float> cosines(length * 64), sines(length * 64), scores(sequences * heads * length);
    Array<__half2> newest(sequences * heads * 64), keys(sequences * heads * length * 64);
    TIME(attention_rotary, prompts * length, 512, query, cosines, sines, heads, length);
    TIME(attention_scores, sequences * heads, 256, scores, newest, keys, length);
}
