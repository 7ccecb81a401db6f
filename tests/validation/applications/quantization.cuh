// Weights and activations in few bits.
#pragma once
#include "../arrays.cuh"
#include <cuda_fp16.h>

// A warp scales each group of 128 numbers by its largest.
KERNEL quantization_int8(char4 *out, float *scales, const float4 *in)
{
    size_t i = thread_index();
    float4 x = in[i];
    float most = fmaxf(fmaxf(fabsf(x.x), fabsf(x.y)), fmaxf(fabsf(x.z), fabsf(x.w)));
    for (int distance = 16; distance > 0; distance /= 2)
        most = fmaxf(most, __shfl_xor_sync(ALL_LANES, most, distance));
    float scale = 127 / fmaxf(most, 1e-8f);
    out[i] = make_char4(__float2int_rn(x.x * scale), __float2int_rn(x.y * scale),
                        __float2int_rn(x.z * scale), __float2int_rn(x.w * scale));
    if (threadIdx.x % 32 == 0)
        scales[i / 32] = most / 127;
}

// A word holds 4 bits for each of eight rows, and 128 rows share their scales.
KERNEL quantization_unpack(__half *out, const unsigned *packed, const __half *scales, int width)
{
    int column = thread_x(), row = 8 * blockIdx.y;
    unsigned word = packed[blockIdx.y * width + column];
    float scale = scales[row / 128 * width + column];
    for (int k = 0; k < 8; k++)
        out[(row + k) * width + column] = scale * ((int)(word >> 4 * k & 15) - 8);
}

inline void run_quantization()
{
    const int height = 4096, width = 14336, n = height * width;
    Array<float4> in(n / 4);
    Array<char4> bytes(n / 4);
    Array<float> scales(n / 128);
    Array<unsigned> packed(n / 8);
    Array<__half> weights(n), narrow_scales(n / 128);
    TIME(quantization_int8, n / 4 / 256, 256, bytes, scales, in);
    TIME(quantization_unpack, dim3(width / 128, height / 8), 128, weights, packed, narrow_scales,
         width);
}
