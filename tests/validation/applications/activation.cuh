// Element-wise layers of neural networks.
#pragma once
#include "../arrays.cuh"
#include <cuda_bf16.h>

KERNEL activation_bias_gelu(float *out, const float *in, const float *bias, int width, int n)
{
    int i = thread_x();
    if (i >= n)
        return;
    float x = in[i] + bias[i % width];
    out[i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

// A block for each token, whose row holds the gates and then the values.
KERNEL activation_swiglu(__nv_bfloat16 *__restrict__ out, const __nv_bfloat16 *__restrict__ in,
                         int width)
{
    size_t token = blockIdx.x;
    for (int c = threadIdx.x; c < width; c += blockDim.x) {
        float gate = in[token * 2 * width + c], value = in[(token * 2 + 1) * width + c];
        out[token * width + c] = __fdividef(gate, 1 + __expf(-gate)) * value;
    }
}

KERNEL activation_dropout(float4 *out, uchar4 *mask, const float4 *in, unsigned seed, size_t n)
{
    for (size_t i = thread_index(); i < n; i += grid_threads()) {
        unsigned bits = mix(i ^ seed);
        uchar4 keep = make_uchar4((bits & 255) > 25, (bits >> 8 & 255) > 25,
                                  (bits >> 16 & 255) > 25, bits >> 24 > 25);
        float4 x = in[i];
        const float scale = 256.0f / 230;
        out[i] = {x.x * keep.x * scale, x.y * keep.y * scale, x.z * keep.z * scale,
                  x.w * keep.w * scale};
        mask[i] = keep;
    }
}

inline void run_activation()
{
    const int n = 8192 * 3072, tokens = 4096, width = 11008;
    Array<float> in(n), out(n), bias(3072);
    Array<float4> wide_in(n / 4), wide_out(n / 4);
    Array<uchar4> mask(n / 4);
    Array<__nv_bfloat16> gated(2 * tokens * width), product(tokens * width);
    TIME(activation_bias_gelu, blocks_for(n, 256), 256, out, in, bias, 3072, n);
    TIME(activation_swiglu, tokens, 1024, product, gated, width);
    TIME(activation_dropout, 2048, 256, wide_out, mask, wide_in, 42, n / 4);
}
